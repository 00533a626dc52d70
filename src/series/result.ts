import { isAlarm, type Outcome, type Verdict } from "../check/outcome.js";
import type { Stage } from "../nir/tree/types.js";
import type { Cause, Origin } from "./provenance.js";

/** An outcome, or the account of why there was nothing to check. */
export interface Finding extends Outcome {
  gap?: Gap;
  cause?: Cause;
}

/** Why no comparison was made. The verdict is then `unknown`. */
export type Gap =
  /** A transform threw, a build broke, a dump was torn. */
  | "failed"
  | "unmodelled"
  | "appeared"
  | "vanished"
  /** The NIR is malformed; the reason gives file, line and cause. */
  | "malformed"
  /** A fault in nirvet itself, or a solver that cannot start. */
  | "crashed";

/** What a verdict amounts to, once the step's declaration is taken into account. */
export type Status =
  | "preserved"
  | "as-declared"
  | "unexpected"
  | "undecided"
  /** Unexpected or undecided, but listed in the baseline. */
  | "accepted";

/** One shader at one step, or one pair. Plain JSON: `--json` prints it as it is. */
export interface Result extends Finding {
  shader: string;
  stage: Stage;
  step?: StepRef;
  status: Status;
  /** Set when the verdict covers several steps, from this one to `step`, that could not be told apart. */
  firstStep?: StepRef;
  /** Where the newer side was read. */
  file?: string;
  line?: number;
  /** Present when the step declares that it changes or fixes this shader. */
  declared?: Declared;
  /** For a commit that changed the shader: where its pass log parts from its parent's. */
  pass?: DivergingPass;
  /** The trailer that cites the commit, for the one that will mend it. */
  fixes?: string;
}

export interface DivergingPass extends Partial<Origin> {
  /** Absent when the two first dumps already differ in behaviour. */
  name?: string;
  /** Set when the passes from this one to `name` could not be told apart. */
  firstName?: string;
  /** Set when the pass made progress in the parent's log alone. The place is then in that log. */
  onlyBefore?: true;
}

export interface StepRef {
  /** Counted from 1. */
  index: number;
  name: string;
  commit?: string;
}

export interface Declared {
  kind: "changes" | "fixes";
  reason: string;
  /** One sentence on whether the declaration held. */
  judgement: string;
  /** For a fix: the revisions before and after it, each checked against the unlowered source. */
  before?: Finding;
  after?: Finding;
  /** Set for a pass that bakes in the API's state. */
  isApiState?: true;
  /** For such a pass: the step, tested with that state at its neutral value. */
  neutral?: Finding;
}

export function gap(kind: Gap, reason: string): Finding {
  return { verdict: "unknown", reason, obstacle: "could-not-run", gap: kind };
}

/** The status of a verdict about which nothing is declared. */
export function statusOf(verdict: Verdict): Status {
  if (isAlarm(verdict)) return "unexpected";
  return verdict === "unknown" ? "undecided" : "preserved";
}

export function stepRef(series: { steps: Omit<StepRef, "index">[] }, index: number): StepRef {
  const { name, commit } = series.steps[index - 1];
  return commit === undefined ? { index, name } : { index, name, commit };
}
