import type { Pair } from "../../../machine/lower/index.js";
import type { Pins } from "../../../machine/world.js";
import type { Analysis, Encoding } from "../analyse.js";
import type { Goal } from "../goals.js";
import { Splitter } from "../split.js";
import type { Side } from "../symbolic/arithmetic.js";
import { and, or } from "../terms/logic.js";
import { Attempt } from "./attempt.js";

/** A candidate is only a suggestion. It shows a difference if the executor reproduces one. */
export type Solution = { kind: "proved" } | { kind: "candidates"; pins: Pins[] } | { kind: "undecided" };

const MAX_CANDIDATES = 6;
const MAX_GUESSES = 2;
const MAX_GOALS = 400;
/** In steps of the graph. */
const SPLITTING = 100_000;

/** Takes up the goals that `analyse` left open. */
export async function solve(pair: Pair, { proved, encoding }: Analysis): Promise<Solution> {
  if (proved) return { kind: "proved" };
  if (!encoding?.open) return { kind: "undecided" };
  const { graph, open } = encoding;
  const [attempt, splitter] = [new Attempt(pair, encoding), new Splitter(graph)];
  const [guessed, found]: Pins[][] = [[], []];
  let [shown, splitting] = [0, SPLITTING];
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
    else found.push(...finding);
  }
  if (shown === open.length) return { kind: "proved" };
  const pins = [...found, ...guessed.slice(0, MAX_GUESSES)];
  return pins.length ? { kind: "candidates", pins } : { kind: "undecided" };
}

/** All the questions about one pair's blocks share a budget. */
const reachers = new WeakMap<Encoding, Attempt>();

/** Shows that no input on which *before* is defined enters a block, or suggests one that does. */
export async function reach(
  pair: Pair,
  { encoding, unreachable }: Analysis,
  side: Side,
  block: number,
): Promise<"unreachable" | Pins | undefined> {
  if (unreachable[side].has(block)) return "unreachable";
  const paths = encoding?.traces[side].blocks.get(block);
  if (!encoding || !paths) return undefined;
  const { graph: g, traces, premise } = encoding;
  const entered = paths.reduce((a, b) => or(g, a, b));
  // The two programs' loops are not known to be in step, so what one requires in them says nothing about the other.
  const isComparable = side === "before" || traces.before.loops.length === 0;
  const goal: Goal = { given: isComparable ? and(g, entered, premise) : entered, left: g.true, right: g.false };

  if (!reachers.has(encoding)) reachers.set(encoding, new Attempt(pair, encoding));
  const attempt = reachers.get(encoding) as Attempt;
  const guess = attempt.guess(goal);
  if (guess) return guess;
  if (new Splitter(g).proves(goal, SPLITTING / 10)) return "unreachable";
  const finding = await attempt.decide(goal);
  return finding === "holds" ? "unreachable" : finding[0];
}
