import type { Shader } from "../ir/types.js";
import type { Assumptions } from "../machine/assumptions.js";
import type { NamedInput } from "../machine/show.js";

export type { NamedInput };

export const VERDICTS = ["identical", "proved", "tested", "inexact", "differs", "invalid", "unknown"] as const;
export type Verdict = (typeof VERDICTS)[number];

/** Why a verdict is `unknown`. The docs say what to do about each. */
export type Obstacle =
  | "unsupported"
  | "interface-changed"
  | "budget-spent"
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
  /** With `inputs`, fixes the whole run. */
  seed: number;
  /** Everything the shaders read. */
  inputs: NamedInput[];
  /** What differs, such as `output FRAG_RESULT_DATA0.y of pixel 2`. */
  observable: string;
  /** Hex with a reading, such as `0x3f800000 (1)`, or a word such as `undefined` or `discarded`. */
  before: string;
  after: string;
}

export interface CheckOptions {
  seed?: number;
  /** False leaves the solver out. */
  solver?: boolean;
  assume?: Assumptions;
  /** Linking, which prints nothing, may have moved code between this stage and its neighbours. */
  linked?: boolean;
  /** All the stages of the program that the shader was linked in, in order, each as before and after. */
  program?(): [before: Shader, after: Shader][];
}

export function isAlarm(verdict: Verdict): boolean {
  return verdict === "differs" || verdict === "invalid";
}
