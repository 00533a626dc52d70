/**
 * A claim that only compares its inputs and picks among them cannot tell apart two inputs that are ordered alike,
 * against each other and against its constants. A few values between each two constants then stand for all.
 */
import { floatBits } from "../core/primitives/float-format.js";
import { wrapBits } from "../core/primitives/integer.js";
import type { Bits } from "../core/program.js";
import { range } from "../nir/spec/alu/idioms.js";
import { isFloatOp } from "../prove/terms/float-heads.js";
import { canonicalized } from "../prove/terms/float.js";
import { bigValue, cone, isConstant, type Op, type Term } from "../prove/terms/graph.js";
import type { Claim } from "./claim.js";
import { Evaluator, type Assignment } from "./evaluate.js";

const EITHER = new Set<Op>(["const", "unknown", "branch", "select", "cases", "ieq"]);
const ORDER_FLOATS = new Set<Op>(["feq", "flt", "fge", "fmin", "fmax", "fneg", "fabs"]);
const ORDER_INTEGERS = new Set<Op>(["ilt", "ult"]);

/** The bounds, and up to `count` values above each but the last. */
function withGaps(bounds: bigint[], count: number): bigint[] {
  const sorted = [...new Set(bounds)].sort((a, b) => (a < b ? -1 : 1));
  return sorted.flatMap((low, i) => {
    const step = ((sorted[i + 1] ?? low) - low) / BigInt(count + 1) || 1n;
    const above = range(count).map((n) => low + step * BigInt(n + 1));
    return [low, ...above.filter((value) => value < (sorted[i + 1] ?? low))];
  });
}

function floatValues(constants: bigint[], width: number, count: number): bigint[] {
  const [sign, infinity, nan] = [-0, Infinity, NaN].map((value) => BigInt(floatBits(value, width)));
  const isNan = (bits: bigint): boolean => (bits & ~sign) > infinity;
  const magnitudes = withGaps([0n, infinity, ...constants.filter((it) => !isNan(it)).map((it) => it & ~sign)], count);
  const nans = [nan, ...constants.filter(isNan), ...range(count).map((n) => nan + BigInt(n + 1))];
  return [...magnitudes.flatMap((magnitude) => [magnitude, magnitude | sign]), ...new Set(nans)];
}

function integerValues(constants: bigint[], width: number, count: number): bigint[] {
  const sign = 1n << BigInt(width - 1);
  return withGaps([0n, sign - 1n, sign, 2n * sign - 1n, ...constants], count);
}

/** The values that stand for all of an input's, or undefined if the claim computes with them. */
function standIns(terms: Term[]): ((input: Term) => bigint[]) | undefined {
  const floatWidths = new Set(terms.filter(({ op }) => isFloatOp(op)).map(({ args }) => args[0].width));
  const onlyOrders = (term: Term): boolean => {
    const { op, args, name } = term;
    if (EITHER.has(op)) return true;
    if (ORDER_INTEGERS.has(op)) return !floatWidths.has(args[0].width);
    return name === "" && (ORDER_FLOATS.has(op) || canonicalized(term) !== undefined);
  };
  if (!terms.every(onlyOrders)) return undefined;
  return ({ width }) => {
    if (width === 1) return [0n, 1n];
    const peers = terms.filter((term) => term.width === width);
    const count = peers.filter(({ op }) => op === "unknown").length;
    return (floatWidths.has(width) ? floatValues : integerValues)(peers.filter(isConstant).map(bigValue), width, count);
  };
}

function* combinations(choices: [Term, Bits[]][], count: number): Generator<Assignment> {
  const sample = new Map<Term, Bits>();
  for (let n = 0; n < count; n++) {
    let rest = n;
    for (const [term, values] of choices) {
      sample.set(term, values[rest % values.length]);
      rest = Math.floor(rest / values.length);
    }
    yield sample;
  }
}

/** Inputs that between them decide the claim, unless it would take more than `limit`. The map is reused. */
export function decisiveInputs({ premises, holds }: Claim, limit: number): Iterable<Assignment> | undefined {
  const terms = cone([...premises, holds]);
  const inputs = terms.filter(({ op }) => op === "unknown");
  const few = standIns(terms);
  if (!few && inputs.reduce((product, { width }) => product * 2 ** width, 1) > limit) return undefined;
  const choices = inputs.map((input): [Term, Bits[]] => {
    if (!few) return [input, range(2 ** input.width)];
    const own = premisesOn(input, premises);
    const run = new Evaluator(own);
    const values = few(input).map((value) => wrapBits(value, input.width));
    return [input, values.filter((value) => run.run(new Map([[input, value]])).allHold(own))];
  });
  const count = choices.reduce((product, [, values]) => product * values.length, 1);
  return count <= limit ? combinations(choices, count) : undefined;
}

/** Those that speak of no other input. */
export function premisesOn(input: Term, premises: Term[]): Term[] {
  return premises.filter((premise) => cone([premise]).every((part) => part.op !== "unknown" || part === input));
}
