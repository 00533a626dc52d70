import type { Pair, Code } from "../../core/program.js";
import { GiveUp, type Graph } from "../terms/graph.js";
import { Arithmetic, FloatChoices, type Side } from "./arithmetic.js";
import { splitClasses, type Equality } from "./induction.js";
import { Subject, type Feed } from "./subject.js";
import type { Trace } from "./trace.js";
import { Walk, type LoopTreatment } from "./walk.js";

export interface Traces extends Record<Side, Trace> {
  /** Whether the trace of *before* is of a regrouping of its float arithmetic. */
  isRegrouped: boolean;
}

const MAX_ROUNDS = 24;

/** Evaluates both programs into one graph, again and again until the guesses about their loops hold. */
export function tracePair(
  g: Graph,
  pair: Pair<Code>,
  treatment: LoopTreatment,
  equality: Equality,
  feeds?: Record<Side, Feed>,
): Traces {
  const subjects = {
    before: new Subject(g, pair.before, feeds?.before),
    after: new Subject(g, pair.after, feeds?.after),
  };
  let classes = 0;
  for (let round = 1; round <= MAX_ROUNDS; round++) {
    const choices = new FloatChoices();
    const [after, before] = (["after", "before"] as const).map((side) => {
      const arithmetic = new Arithmetic(g, side, choices);
      return new Walk(g, subjects[side], { arithmetic, equality, side, round, treatment }).trace();
    });
    let settled = before.settled && after.settled;
    for (let i = 0; i < Math.max(before.loops.length, after.loops.length); i++) {
      const twins = [before.loops[i], after.loops[i]].filter(Boolean);
      if (splitClasses(g, twins, equality, () => ++classes)) settled = false;
    }
    if (settled) return { before, after, isRegrouped: choices.hasRegrouped };
  }
  throw new GiveUp("the loops' variables could not be matched");
}
