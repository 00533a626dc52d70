import type { Pair, Code } from "../core/program.js";
import { loopDepths } from "../core/statements.js";
import { goalsOf, type Goal } from "./goals.js";
import { Splitter } from "./split.js";
import type { Side } from "./symbolic/arithmetic.js";
import { tracePair, type Traces } from "./symbolic/index.js";
import type { Equality } from "./symbolic/induction.js";
import type { Feed } from "./symbolic/subject.js";
import { DEEP_NEST, type LoopTreatment } from "./symbolic/walk.js";
import { GiveUp, Graph, type Term } from "./terms/graph.js";
import { all, and } from "./terms/logic.js";

/** What the normaliser leaves for the solver. */
export interface Encoding {
  graph: Graph;
  traces: Traces;
  /** Where the behaviour of *before* is defined. */
  premise: Term;
  /** What is still to be shown, each goal with the premise in it. Absent if showing goals would prove nothing. */
  open?: Goal[];
  /** Whether the open goals have been tried by cases already. */
  wasSplit: boolean;
}

/** In steps of the graph, of which a million take about a second. */
const BUDGET = { tracing: 400_000, perRegister: 20, splitting: 300_000, loopVariable: 2_000, inDeepNest: 200 };
const STEERED_GOALS = 3;

export const hasDeepNest = ({ before }: Pair<Code>): boolean =>
  loopDepths(before.body).some((depth) => depth >= DEEP_NEST);

export function launchedAlike({ before, after }: Pair<Code>): boolean {
  const [a, b] = [before.dispatch, after.dispatch];
  const seesSubgroups = a.crossLane === "subgroup" || b.crossLane === "subgroup";
  return (
    before.stage === after.stage &&
    a.perSample === b.perSample &&
    a.groupSize === b.groupSize &&
    a.emitsPoints === b.emitsPoints &&
    (!seesSubgroups || b.subgroupSizes.every((size) => a.subgroupSizes.includes(size)))
  );
}

/** A pair as one stage of a pipeline, all of whose terms are in one graph. */
export interface Setting {
  graph: Graph;
  feeds?: Record<Side, Feed>;
  /** Whether its lanes' own outputs are left to the next stage's proof. */
  handsOn?: boolean;
}

/** What `use` makes of a pair's traces. Undefined if the budget runs out, or the programs hold something that has no encoding. */
export function traced<T>(
  pair: Pair<Code>,
  treatment: LoopTreatment,
  use: (graph: Graph, traces: Traces, splitter: Splitter) => T,
  setting?: Setting,
): T | undefined {
  const { graph = new Graph(), feeds } = setting ?? {};
  const splitter = new Splitter(graph);
  const isDeep = hasDeepNest(pair);
  graph.limit =
    graph.work + BUDGET.tracing + BUDGET.perRegister * (pair.before.widths.length + pair.after.widths.length);
  try {
    const equality: Equality = (given, left, right) =>
      isDeep
        ? splitter.provesQuickly({ given, left, right }, BUDGET.inDeepNest)
        : splitter.proves({ given, left, right }, BUDGET.loopVariable);
    const traces = tracePair(graph, pair, treatment, equality, feeds);
    return use(graph, traces, splitter);
  } catch (error) {
    if (error instanceof GiveUp) return undefined;
    throw error;
  }
}

export function encode(pair: Pair<Code>, treatment: LoopTreatment, setting?: Setting): Encoding | undefined {
  const withGoals = (graph: Graph, traces: Traces, splitter: Splitter): Encoding => {
    const finishes = treatment === "cut" ? [traces.before.end.path, traces.after.end.path] : [];
    const premise = all(graph, [...traces.before.requirements, ...finishes]);
    // Anything refines a shader that is never defined, but to call that proved would mislead.
    const granted = premise === graph.false ? graph.true : premise;
    const goals = launchedAlike(pair) ? goalsOf(graph, traces, pair.before.stage, !setting?.handsOn) : undefined;
    const open = goals?.map((goal) => ({ ...goal, given: and(graph, goal.given, granted) }));

    graph.limit = Infinity;
    const deadline = graph.work + BUDGET.splitting;
    // One goal that is false settles the matter, and the others then need no proof.
    const isHopeless = open?.some((goal, i) => (i < STEERED_GOALS ? splitter.isFalse(goal) : splitter.isRefuted(goal)));
    const left = isHopeless ? open : open?.filter((goal) => !splitter.proves(goal, deadline - graph.work));
    return { graph, traces, premise: granted, open: left, wasSplit: !isHopeless };
  };
  return traced(pair, treatment, withGoals, setting);
}
