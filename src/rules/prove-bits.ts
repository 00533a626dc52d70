/** Decides a claim in bit-vector and IEEE arithmetic, by the cheapest means that can. */
import { ask, type Query } from "../prove/solver/query.js";
import { Splitter } from "../prove/split.js";
import { isFloatOp } from "../prove/terms/float-heads.js";
import { cone, isConstant, type Term } from "../prove/terms/graph.js";
import { all, and, implies } from "../prove/terms/logic.js";
import type { Claim } from "./claim.js";
import type { Assignment } from "./evaluate.js";
import { decisiveInputs } from "./exhaustion.js";
import { abstractFloats } from "./float-facts.js";
import { testBits } from "./refute.js";

export type Method = "normal forms" | "exhaustion" | "the solver" | "the solver, over the reals";

export type Decision = { proof: Method } | { failure: Assignment } | undefined;

/** In Z3's units, of which a million take most of a second. */
const QUERY_LIMIT = 1_000_000;
const SPLIT_BUDGET = 10_000;
/** How many inputs are quicker to run than to ask about, and the most that are run at all. */
const EXHAUSTION = { atOnce: 20_000, atLast: 2 ** 17 };

export function holdsAtSight({ g, premises, holds }: Claim): boolean {
  return holds === g.true || implies(g, all(g, premises), holds) === g.true;
}

function holdsByCases({ g, premises, search, replace }: Claim): boolean {
  const splitter = new Splitter(g);
  return search.every((x, i) => {
    const given = and(g, all(g, premises), x.defined);
    const goals = [
      { given, left: replace[i].defined, right: g.true },
      { given, left: x.bits, right: replace[i].bits },
    ];
    return goals.every((goal) => splitter.proves(goal, SPLIT_BUDGET));
  });
}

function exhaust(claim: Claim, inputs: Iterable<Assignment>): Decision {
  const { failure } = testBits(claim, inputs);
  return failure ? { failure } : { proof: "exhaustion" };
}

/** Whether the IEEE theory makes too many gates of the operation to get anywhere. */
function isHopeless({ op, width, args }: Term): boolean {
  return op === "ffma" || op === "fdiv" || (op === "fmul" && width > 16 && !isConstant(args[1]));
}

function* queriesFor({ g, premises, holds }: Claim, canExhaust: boolean): Generator<Omit<Query, "limit">> {
  const goal = { given: all(g, premises), left: holds, right: g.true };
  const floats = cone([goal.given, holds]).filter((term) => isFloatOp(term.op));
  const abstract = abstractFloats(g, goal);
  if (abstract) yield { ...abstract, floats: "ieee" };
  if (!abstract || !(canExhaust || floats.some(isHopeless))) yield { goal, cut: new Set(), floats: "ieee" };
}

export async function proveBits(claim: Claim, usesSolver: boolean): Promise<Decision> {
  if (holdsByCases(claim)) return { proof: "normal forms" };
  const few = decisiveInputs(claim, EXHAUSTION.atOnce);
  if (few) return exhaust(claim, few);
  const many = decisiveInputs(claim, EXHAUSTION.atLast);
  for (const query of usesSolver ? queriesFor(claim, many !== undefined) : []) {
    const { result } = await ask({ ...query, limit: QUERY_LIMIT });
    if (result === "holds") return { proof: "the solver" };
    const failure = result === "undecided" ? undefined : testBits(claim, [result]).failure;
    if (failure) return { failure };
  }
  return many && exhaust(claim, many);
}
