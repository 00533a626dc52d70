import type { IntrinsicFlags } from "../nir/spec/intrinsics/flags.js";
import type { Shader } from "../nir/tree/types.js";
import type { Assumptions } from "../core/assumptions.js";
import type { Replay } from "../explain/given.js";
import type { NamedInput } from "../execute/show.js";
import type { TraceStep } from "../explain/trace-steps.js";

export type { NamedInput, TraceStep };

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
  counterexample?: Counterexample;
}

export interface Counterexample {
  format: 1;
  /** Of the world that it was found in. The contents of textures come from it. */
  seed: number;
  /** The inputs that matter, made as plain as the difference allows. */
  inputs: NamedInput[];
  /** What differs, such as `output FRAG_RESULT_DATA0.y of pixel 2`. */
  observable: string;
  /** Hex with a reading, such as `0x3f800000 (1)`, or a word such as `undefined` or `discarded`. */
  before: string;
  after: string;
  /** Who sees it, such as `pixel 2 of the quad, sample 1 of 4`. Absent where one plain invocation runs. */
  lane?: string;
  /** The blocks that it ran, such as `b0 (b1 b3)x4 b1 b2 b5`. Absent where neither side branches. */
  path?: { before: string; after: string };
  parting?: Parting;
  /** What `run --input` needs besides the seed and the inputs. Not for reading. */
  replay?: Replay;
}

/** Where the two sides part, found by following the differing value back. */
export interface Parting {
  /** A phrase to head it, such as `the sides part at`. */
  how: string;
  /** A side is absent when it has nothing in that place, as when a store is gone. */
  before?: TraceStep;
  after?: TraceStep;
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
  /** All the stages of the program that the shader was linked in, in order, each as before and after. */
  program?(): [before: Shader, after: Shader][];
}

export function isAlarm(verdict: Verdict): boolean {
  return verdict === "differs" || verdict === "invalid";
}
