import type { IntrinsicFlags } from "../nir/spec/intrinsics/flags.js";
import type { Shader } from "../nir/tree/types.js";
import type { Assumptions } from "../core/assumptions.js";
import type { NeutralState } from "../core/neutral.js";
import type { Counterexample, Parting } from "../explain/types.js";
import type { NamedInput } from "../execute/show.js";
import type { TraceStep } from "../explain/trace-steps.js";

export type { Counterexample, NamedInput, Parting, TraceStep };

export const VERDICTS = ["identical", "proved", "tested", "inexact", "differs", "invalid", "unknown"] as const;
export type Verdict = (typeof VERDICTS)[number];

/** Why a verdict is `unknown`. The docs say what to do about each. */
export type Obstacle =
  | "unsupported"
  | "interface-changed"
  | "budget-spent"
  | "new-hazard"
  | "nothing-defined"
  | "not-reached"
  | "float-latitude"
  | "invalid-before"
  | "could-not-run";

/** Plain JSON, so that it crosses to a worker and into a report unchanged. */
export interface Outcome {
  verdict: Verdict;
  /** One plain sentence. */
  reason: string;
  obstacle?: Obstacle;
  /** What a passing verdict takes for granted where the text omits a layout. */
  assumption?: string;
  /** With `proved`, if floats may round differently, as after fusing or reassociation. */
  regrouped?: true;
  /** With `differs`, and with `unknown` if *after* outlasted its budget on this input. */
  counterexample?: Counterexample;
  /** Set, if it was asked for, when the step may be one stage's part of linking. */
  mayLink?: true;
}

export interface CheckOptions {
  seed?: number;
  /** False leaves the solver out. */
  solver?: boolean;
  assume?: Assumptions;
  /** What Mesa's flags say of the intrinsics that have no model. Any that is not listed is taken to be an effect. */
  intrinsics?: IntrinsicFlags;
  /** Linking, which prints nothing, may have moved code between this stage and its neighbours. */
  linked?: boolean;
  /** Dumps that both were compiled from, the earliest first. A difference counts only where that is defined. */
  sources?(): Shader[];
  /** All the stages of the program that the shader was linked in, in order, each as before and after. */
  program?(): [before: Shader, after: Shader][];
  /**
   * Judges `program` as a whole, in place of the pair. `quickly` gives a difference no counterexample, and `until-failure`
   * also stops at an undecided stage.
   */
  together?: "until-failure" | "quickly" | "fully";
  /** Asks for `Outcome.mayLink`. */
  findsLinking?: boolean;
  /** Whether any shader may come next, so that every output counts. */
  isSeparable?: boolean;
  /** Whether it is one of a log's many steps, which cannot each have a run or a solver query that takes many seconds. */
  isOneOfMany?: boolean;
  /** Gives up, with `unknown`, where the normaliser does not prove the pair. */
  onlyProves?: boolean;
  /** Only tests the pair, and only at this state. */
  neutral?: NeutralState;
}

export function isAlarm(verdict: Verdict): boolean {
  return verdict === "differs" || verdict === "invalid";
}

export function passes({ verdict }: Pick<Outcome, "verdict">): boolean {
  return !isAlarm(verdict) && verdict !== "unknown";
}

/** Whether it passes with nothing learned, so that the step cannot have chosen a layout. */
export function passesPlainly(outcome: Outcome): boolean {
  return passes(outcome) && outcome.assumption === undefined;
}

/** Whether *after* was still running, long after *before* had ended. Nothing that excuses an `unknown` excuses this. */
export function isSuspectedHang({ verdict, counterexample }: Partial<Outcome>): boolean {
  return verdict === "unknown" && counterexample !== undefined;
}
