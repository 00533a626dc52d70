/** Running a claim on inputs. Every refutation is found or confirmed here. */
import { doubtOfFloat, LOOSE } from "../core/primitives/doubt.js";
import { FORMATS } from "../core/primitives/float-format.js";
import type { Claim } from "./claim.js";
import { Evaluator, type Assignment } from "./evaluate.js";

export interface Failure {
  claim: Claim;
  input: Assignment;
  /** Set if it takes a shader that flushes denormals. */
  flushes?: true;
}

export interface Trial {
  /** How many inputs met the conditions and gave results that could be compared. */
  compared: number;
  failure?: Assignment;
}

/** How many times the two sides' error bounds a difference must be to count. */
const MARGIN = 4;

export function evaluatorFor({ premises, holds, search, replace }: Claim): Evaluator {
  return new Evaluator([
    ...premises,
    holds,
    ...[...search, ...replace].flatMap(({ bits, defined }) => [bits, defined]),
  ]);
}

export function isReplacementUndefined({ claim, input }: Failure): boolean {
  return !evaluatorFor(claim)
    .run(input)
    .allHold(claim.replace.map(({ defined }) => defined));
}

/** `agrees` is undefined where it cannot tell. */
function tryEach(claim: Claim, inputs: Iterable<Assignment>, agrees: (run: Evaluator) => boolean | undefined): Trial {
  const run = evaluatorFor(claim);
  let compared = 0;
  for (const input of inputs) {
    if (!run.run(input).allHold(claim.premises)) continue;
    const outcome = claim.search.some(({ defined }) => run.valueOf(defined)) ? agrees(run) : undefined;
    if (outcome === false) return { compared, failure: input };
    if (outcome) compared++;
  }
  return { compared };
}

export function testBits(claim: Claim, inputs: Iterable<Assignment>): Trial {
  return tryEach(claim, inputs, (run) => run.valueOf(claim.holds) === 1);
}

/** Counts only differences that rounding cannot explain, where the search meets no NaN, infinity or denormal. */
export function testReals(claim: Claim, inputs: Iterable<Assignment>): Trial {
  return tryEach(claim, inputs, (run) => {
    const doubts = run.doubts();
    const outcomes = claim.search.map((x, i) => {
      const y = claim.replace[i];
      if (!run.valueOf(x.defined)) return true;
      if ([x.defined, y.defined, x.bits].some((term) => doubts.get(term) === LOOSE)) return undefined;
      if (!run.valueOf(y.defined)) return false;
      const [a, b] = [run.valueOf(x.bits), run.valueOf(y.bits)];
      const [da, db] = [doubts.get(x.bits)!, doubts.get(y.bits)!];
      if (a === b) return true;
      if (!claim.isFloat) return da + db > 0 ? undefined : claim.isPackedFloat && Math.abs(Number(a) - Number(b)) === 1;
      const [p, q] = [a, b].map((bits) => FORMATS[x.bits.width].decode(bits));
      if (!Number.isFinite(p) || db === LOOSE) return undefined;
      return Math.abs(p - q) <= MARGIN * (doubtOfFloat(da) + doubtOfFloat(db));
    });
    return outcomes.includes(false) ? false : outcomes.includes(undefined) ? undefined : true;
  });
}
