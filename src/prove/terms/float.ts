/** Float operations are uninterpreted, but for identities that hold on every input and lose none of their flags. */
import { floatBits } from "../../core/primitives/float-format.js";
import { givesFloat, isCommutative, SIGNATURES, takesFloats } from "../../core/primitives/signatures.js";
import { floatHead, flushes, isUnrestricted, preservesAsMuch, unroundedHead } from "./float-heads.js";
import { fold } from "./fold.js";
import { bigValue, byId, isConstant, type Graph, type Head, type Op, type Term } from "./graph.js";
import { all } from "./logic.js";

const MAX_SUMMANDS = 8;

/** Gives the simpler term, or nothing if the rule does not apply. */
type Rewrite = (g: Graph, head: Head, args: readonly Term[]) => Term | undefined;

const is = (term: Term, value: number): boolean => isConstant(term) && term.value === floatBits(value, term.width);
const constantsLast = (a: Term, b: Term): number => Number(isConstant(a)) - Number(isConstant(b)) || byId(a, b);

function signOperation(g: Graph, op: "fneg" | "fabs", { rules }: Head, a: Term): Term {
  const head = unroundedHead(op, a.width, rules);
  return fold(g, head, [a]) ?? simplifyFloat(g, head, [a]);
}

/** `x * 1`, which changes at most a NaN's bits or a denormal. A float result that preserves no more is its own. */
function canonicalize(g: Graph, head: Head, x: Term): Term {
  if (givesFloat(x.op) && x.op !== "feither" && preservesAsMuch(head, x)) return x;
  return g.node(unroundedHead("fmul", x.width, head.rules), [x, g.constant(floatBits(1, x.width), x.width)]);
}

/** `x`, if the term is `x * 1`. */
export function canonicalized(term: Term): Term | undefined {
  return term.op === "fmul" && is(term.args[1], 1) ? term.args[0] : undefined;
}

function negatedConstant(g: Graph, term: Term): Term {
  return g.constant(bigValue(term) ^ (1n << BigInt(term.width - 1)), term.width);
}

/** `|c|` for a constant, and `x` for a negation `-x` that preserves what its user does. */
function withoutSign(g: Graph, user: Head, term: Term): Term {
  if (term.op === "fneg" && preservesAsMuch(term, user)) return term.args[0];
  const { value, width } = term;
  if (typeof value === "bigint") return g.constant(BigInt.asUintN(63, value), width);
  return value === undefined || value >>> (width - 1) === 0 ? term : g.constant(value ^ (1 << (width - 1)), width);
}

// -x * y = -(x * y), and -x * -y = x * y
const productOfNegation: Rewrite = (g, head, [a, b]) => {
  const [x, y] = [withoutSign(g, head, a), withoutSign(g, head, b)];
  if (x === a && y === b) return undefined;
  const product = simplifyFloat(g, head, [x, y]);
  return (x !== a) === (y !== b) ? product : signOperation(g, "fneg", head, product);
};

// x * 1 = canonicalize(x)
const timesOne: Rewrite = (g, head, [a, b]) => (is(b, 1) ? canonicalize(g, head, a) : undefined);

// x + -0 = canonicalize(x)
const plusNegativeZero: Rewrite = (g, head, [a, b]) => (is(b, -0) ? canonicalize(g, head, a) : undefined);

// -(-x) = canonicalize(x)
const doubleNegation: Rewrite = (g, head, [a]) =>
  a.op === "fneg" && preservesAsMuch(a, head) ? canonicalize(g, head, a.args[0]) : undefined;

// |-x| = |x|, and ||x|| = |x|
const magnitudeOfSign: Rewrite = (g, head, [a]) =>
  (a.op === "fneg" || a.op === "fabs") && preservesAsMuch(a, head)
    ? signOperation(g, "fabs", head, a.args[0])
    : undefined;

// min(-x, -y) = -max(x, y), and the reverse. Any constant is a negation.
const extremeOfNegations: Rewrite = (g, head, [a, b]) => {
  const isNegation = (term: Term): boolean => term.op === "fneg" && preservesAsMuch(term, head);
  if (!isNegation(a) || !(isNegation(b) || isConstant(b))) return undefined;
  const opposite = floatHead(head.op === "fmin" ? "fmax" : "fmin", head.width, head.rules);
  const extreme = simplifyFloat(g, opposite, [a.args[0], isConstant(b) ? negatedConstant(g, b) : b.args[0]]);
  return signOperation(g, "fneg", head, extreme);
};

const TO_INTEGRAL = new Set<Op>(["ffloor", "fceil", "ftrunc", "fround_even"]);

// floor(ceil(x)) = ceil(x), for any two ways of rounding to an integer
const roundingTwice: Rewrite = (_, head, [a]) => (TO_INTEGRAL.has(a.op) && preservesAsMuch(head, a) ? a : undefined);

// f2i(trunc(x)) = f2i(x)
const conversionOfTruncation: Rewrite = (g, head, [a]) => (a.op === "ftrunc" ? g.node(head, a.args) : undefined);

/** Whether it is a magnitude or a sum of magnitudes, in which no term can cancel another. */
const isMagnitude = (term: Term, depth = 0): boolean =>
  isUnrestricted(term) &&
  (term.op === "fabs" ||
    (term.op === "fadd" && depth < MAX_SUMMANDS && term.args.every((arg) => isMagnitude(arg, depth + 1))));

// (|x| == 0) = (x == 0), and (|x| + |y| == 0) = (|x| == -|y|) = (x == 0 && y == 0)
const magnitudeIsZero: Rewrite = (g, head, [a, b]) => {
  if (!isUnrestricted(head)) return undefined;
  const cancels = (x: Term, y: Term): Term[] | undefined =>
    y.op === "fneg" && isUnrestricted(y) && isMagnitude(x) && isMagnitude(y.args[0]) ? [x, y.args[0]] : undefined;
  const zeros = is(b, 0) && isMagnitude(a) ? a.args : (cancels(a, b) ?? cancels(b, a));
  const isZero = (part: Term): Term => simplifyFloat(g, head, [part, g.constant(0, part.width)]);
  return zeros && all(g, zeros.map(isZero));
};

const REWRITES: Partial<Record<Op, Rewrite[]>> = {
  fmul: [productOfNegation, timesOne],
  fadd: [plusNegativeZero],
  fneg: [doubleNegation],
  fabs: [magnitudeOfSign],
  feq: [magnitudeIsZero],
  fmin: [extremeOfNegations],
  fmax: [extremeOfNegations],
  ffloor: [roundingTwice],
  fceil: [roundingTwice],
  ftrunc: [roundingTwice],
  fround_even: [roundingTwice],
  f2i: [conversionOfTruncation],
  f2u: [conversionOfTruncation],
  f2i_fits: [conversionOfTruncation],
  f2u_fits: [conversionOfTruncation],
};

function readsFloat(op: Op, index: number): boolean {
  if (op === "f2i_fits" || op === "f2u_fits") return true;
  return takesFloats(op) && SIGNATURES[op as keyof typeof SIGNATURES].operands[index] === "float";
}

// op(canonicalize(x)) = op(x): the operation ignores a NaN's bits, and flushes whatever its operand would have.
function withoutCanonicalization(user: Head, operand: Term): Term {
  const x = canonicalized(operand);
  const flushesAlike = flushes(user, operand.width) || !flushes(operand, operand.width);
  return x && flushesAlike && preservesAsMuch(operand, user) ? x : operand;
}

/** The normal form of a float operation whose operands are not all constant. */
export function simplifyFloat(g: Graph, head: Head, operands: readonly Term[]): Term {
  const args = operands.map((arg, i) => (readsFloat(head.op, i) ? withoutCanonicalization(head, arg) : arg));
  // x op y = y op x
  if (isCommutative(head.op) && constantsLast(args[0], args[1]) > 0) [args[0], args[1]] = [args[1], args[0]];
  for (const rewrite of REWRITES[head.op] ?? []) {
    const simpler = rewrite(g, head, args);
    if (simpler) return simpler;
  }
  return g.node(head, args);
}
