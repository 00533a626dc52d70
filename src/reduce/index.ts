import { renumber } from "../nir/tree/renumber.js";
import type { Shader } from "../nir/tree/types.js";
import { savedPins } from "../explain/given.js";
import { numberedLike } from "../nir/diff/diff.js";
import { parseShader } from "../nir/syntax/parse.js";
import { printShader } from "../nir/syntax/print.js";
import { check } from "../check/check.js";
import type { CheckOptions, Counterexample, Outcome } from "../check/outcome.js";
import { Candidate, type Setup } from "./candidate.js";
import { tagged } from "./edits.js";
import type { Shaders } from "./moves.js";
import { Reducer } from "./reducer.js";

export interface Reduction {
  /** As read back from their printed text, so that the counterexample's lines are that text's. */
  before: Shader;
  after: Shader;
  /** The check of the reduced pair. Unless it is `differs`, the pair is the original. */
  outcome: Outcome;
  /** False if the budget ran out, or if a check did not find the difference again in a smaller pair. */
  complete: boolean;
}

function reducerFor(shaders: Shaders, counterexample: Counterexample, options: CheckOptions): Reducer | undefined {
  const { seed, parting } = counterexample;
  const cause = [parting?.before?.line, parting?.after?.line].flatMap((tag) => tag ?? []);
  for (const isMatched of [false, true]) {
    const setup: Setup = {
      options,
      seed,
      pins: savedPins(counterexample),
      isMatched,
    };
    const candidate = Candidate.of(shaders, setup);
    const difference = candidate?.onWitness();
    if (candidate && difference) return new Reducer(candidate, difference, setup, cause);
  }
  return undefined;
}

function asPrinted([before, after]: Shaders): Shaders {
  const older = renumber(before);
  return [parseShader(printShader(older)), parseShader(printShader(numberedLike(older, after)))];
}

/** Cuts a differing pair down to a small valid pair that `check` finds to differ in the same observable. */
export async function reduce(before: Shader, after: Shader, settings: CheckOptions = {}): Promise<Reduction> {
  // The other stages of a program stay behind, so the pair must differ without them.
  const options = { ...settings, program: undefined };
  const original = tagged([before, after]) as Shaders;
  const { verdict, counterexample } = await check(...original, options);
  const reducer = verdict === "differs" ? reducerFor(original, counterexample!, options)?.reduce() : undefined;

  // The reducer knows the witness and a later check does not, so the smallest pair on which it finds one again wins.
  for (const [i, shaders] of reducer?.history.toReversed().entries() ?? []) {
    const pair = asPrinted(shaders);
    const outcome = await check(...pair, options);
    if (outcome.verdict === "differs" && reducer?.isKeptBy(pair, outcome.counterexample!))
      return { before: pair[0], after: pair[1], outcome, complete: i === 0 && !reducer.isExhausted };
  }
  const [older, newer] = asPrinted([before, after]);
  return { before: older, after: newer, outcome: await check(older, newer, options), complete: false };
}
