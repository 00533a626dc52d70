import type { Pair } from "../../core/program.js";
import type { Pins } from "../../execute/world.js";
import type { Analysis } from "../analyse.js";
import { encode, type Encoding } from "../encode.js";
import type { Goal } from "../goals.js";
import { Splitter } from "../split.js";
import type { Side } from "../symbolic/arithmetic.js";
import { and, or } from "../terms/logic.js";
import { Attempt, type Finding } from "./attempt.js";

/** A candidate is only a suggestion. It shows a difference if the executor reproduces one. */
export type Solution = { kind: "proved" } | { kind: "candidates"; pins: Pins[] } | { kind: "undecided" };

const MAX_CANDIDATES = 6;
const MAX_GUESSES = 2;
const MAX_GOALS = 400;
/** In steps of the graph. */
const SPLITTING = { goals: 100_000, block: 10_000 };

const hasLoops = ({ traces }: Encoding): boolean => traces.before.loops.length + traces.after.loops.length > 0;

function remembered<Key extends object, T>(known: WeakMap<Key, T>, key: Key, make: () => T): T {
  if (!known.has(key)) known.set(key, make());
  return known.get(key) as T;
}

const shortRuns = new WeakMap<Pair, Encoding | undefined>();

/** A model of an arbitrary iteration says nothing of the inputs that lead to it. A model of the first few does. */
const withLoopsCut = (pair: Pair): Encoding | undefined => remembered(shortRuns, pair, () => encode(pair, "cut"));

async function decideGoals(pair: Pair, encoding: Encoding | undefined): Promise<Finding> {
  if (!encoding?.open) return [];
  const { graph, open } = encoding;
  const [attempt, splitter] = [new Attempt(pair, encoding), new Splitter(graph)];
  const [guessed, found]: Pins[][] = [[], []];
  let [shown, splitting] = [0, SPLITTING.goals];
  for (const goal of open.slice(0, MAX_GOALS)) {
    if (attempt.isSpent || found.length >= MAX_CANDIDATES) break;
    const guess = attempt.guess(goal);
    if (guess) {
      guessed.push(guess);
      continue;
    }
    const work = graph.work;
    const isSplit = !encoding.wasSplit && splitter.proves(goal, splitting);
    splitting -= graph.work - work;
    const finding = isSplit ? "holds" : await attempt.decide(goal);
    if (finding === "holds") shown++;
    else found.push(...(finding.length ? await attempt.usualInputs(goal) : []), ...finding);
  }
  return shown === open.length ? "holds" : [...found, ...guessed.slice(0, MAX_GUESSES)];
}

/** Suggests inputs for a difference in the first trips of a loop, or in a later trip that a small input leads to. */
async function throughLoops(pair: Pair, encoding: Encoding): Promise<Pins[]> {
  const early = await decideGoals(pair, withLoopsCut(pair));
  const late = encoding.open?.length ? await new Attempt(pair, encoding).smallInputs(encoding.open[0]) : [];
  return early === "holds" ? late : [...early, ...late];
}

/** Takes up the goals that `analyse` left open. */
export async function solve(pair: Pair, { encoding }: Analysis): Promise<Solution> {
  const finding = await decideGoals(pair, encoding);
  if (finding === "holds") return { kind: "proved" };
  const pins = encoding && hasLoops(encoding) ? [...(await throughLoops(pair, encoding)), ...finding] : finding;
  return pins.length ? { kind: "candidates", pins } : { kind: "undecided" };
}

/** All the questions about one pair's blocks share a budget. */
const attempts = new WeakMap<Encoding, Attempt>();

/** `holds` if the block is not entered. */
async function decideBlock(pair: Pair, encoding: Encoding | undefined, side: Side, block: number): Promise<Finding> {
  const paths = encoding?.traces[side].blocks.flatMap(([entered, path]) => (entered === block ? [path] : []));
  if (!encoding || !paths?.length) return [];
  const { graph: g, traces, premise } = encoding;
  const entered = paths.reduce((a, b) => or(g, a, b));
  // The two programs' loops are not known to be in step, so what one requires in them says nothing about the other.
  const isComparable = side === "before" || traces.before.loops.length === 0;
  const goal: Goal = { given: isComparable ? and(g, entered, premise) : entered, left: g.true, right: g.false };

  const attempt = remembered(attempts, encoding, () => new Attempt(pair, encoding));
  const guess = attempt.guess(goal);
  if (guess) return [guess];
  return new Splitter(g).proves(goal, SPLITTING.block) ? "holds" : attempt.decide(goal);
}

/** Shows that no input on which *before* is defined enters a block, or suggests one that does. */
export async function reach(
  pair: Pair,
  { encoding, unreachable }: Analysis,
  side: Side,
  block: number,
): Promise<"unreachable" | Pins | undefined> {
  const finding = unreachable[side].has(block) ? "holds" : await decideBlock(pair, encoding, side, block);
  if (finding === "holds") return "unreachable";
  const early = encoding && hasLoops(encoding) ? await decideBlock(pair, withLoopsCut(pair), side, block) : [];
  return (early === "holds" ? undefined : early[0]) ?? finding[0];
}
