import type { FloatPrimitive } from "../../nir/spec/alu/op.js";
import { LOOSE } from "./doubt.js";
import {
  decompose,
  exponentOf,
  fusedMultiplyAdd,
  isNegative,
  roundExact,
  roundHalfEven,
  roundTo,
  scale,
  type FloatFormat,
  type Rounding,
} from "./float-format.js";

/** One operation's operands, their error bounds, and the format of its result. */
export interface FloatOperands {
  a: number;
  b: number;
  c: number;
  da: number;
  db: number;
  dc: number;
  format: FloatFormat;
  rounding: Rounding;
}

export interface FloatRule {
  /** Already rounded to the format, or else safe to round once more. */
  value(x: FloatOperands): number;
  /** How far the operands' errors can move the result `r`. Asked only when there are any. */
  spread(x: FloatOperands, r: number): number;
  /** The magnitude that the operation's own error is relative to. Absent if it makes none. */
  magnitude?(x: FloatOperands, r: number): number;
  /** Whether `exact` pins the result; otherwise hardware and lowerings approximate it anyway. */
  pinned?(x: FloatOperands, r: number): boolean;
  /** Whether every rewriting of it is exact on short operands. */
  exactOnShort?(x: FloatOperands): boolean;
  /** The result is a boolean or an integer. */
  discrete?: boolean;
  /** It only compares its operands, or picks one by comparing them. */
  orders?: boolean;
  /** Mesa's lowerings of it do not give IEEE's results for NaN and infinity. */
  lacksSpecials?: boolean;
  /** The rounding that it uses whatever the header says. */
  rounding?: Rounding;
}

/** The float primitives but for the conversions to and from integers, which are in `float-evaluation.ts`. */
export type FloatArithmetic = Exclude<FloatPrimitive, "f2i" | "f2u" | "i2f" | "u2f">;

const { abs, max, min } = Math;
const always = (): boolean => true;

/** For a monotonic function. Leaving its domain gives NaN, which the caller takes as unbounded. */
function acrossInterval(f: (a: number) => number): FloatRule["spread"] {
  return ({ a, da }) => max(abs(f(a - da) - f(a)), abs(f(a + da) - f(a)));
}

function step(f: (a: number) => number): FloatRule {
  return { value: ({ a }) => f(a), spread: ({ a, da }) => (f(a - da) === f(a + da) ? 0 : LOOSE) };
}

function comparison(test: (a: number, b: number) => boolean): FloatRule {
  return {
    value: ({ a, b }) => (test(a, b) ? 1 : 0),
    spread: ({ a, b, da, db }) => (abs(a - b) <= da + db ? LOOSE : 0),
    discrete: true,
    orders: true,
  };
}

/** Prefers the operand that is a number, and orders -0 below +0. */
function extreme(pick: (a: number, b: number) => number): FloatRule {
  return {
    value: ({ a, b }) => (Number.isNaN(a) ? b : Number.isNaN(b) ? a : pick(a, b)),
    spread: ({ a, b, da, db }, r) => (abs(a - b) > da + db ? (r === a ? da : db) : max(da, db)),
    orders: true,
  };
}

/** APIs bound these functions by an absolute error, far above one rounding. Mesa's polynomial is off by 0.0011. */
function trigonometric(f: (a: number) => number): FloatRule {
  return {
    value: ({ a }) => f(a),
    spread: ({ da }) => min(da, 2),
    magnitude: ({ a, format }) => 4 * abs(a) + (format.precision > 11 ? 5000 : 4),
  };
}

/** The magnitude that makes up for underflow, where a relative error says nothing: the value may be kept or flushed. */
function underflow(value: number, { smallestNormal, precision }: FloatFormat): number {
  return value !== 0 && abs(value) < smallestNormal ? smallestNormal * 2 ** precision : 0;
}

const product = ({ a, b, da, db }: FloatOperands): number => abs(a) * db + abs(b) * da + da * db;
const frexpExponent = (a: number): number => (a === 0 || !Number.isFinite(a) ? 0 : exponentOf(a) + 1);
const inverseRoot = (a: number): number => 1 / Math.sqrt(a);

function ldexp({ a, b, format, rounding }: FloatOperands): number {
  if (a === 0 || !Number.isFinite(a)) return a;
  const [mantissa, exponent] = decompose(a);
  return roundExact(format, mantissa, exponent + max(-2200, min(2200, b)), rounding);
}

const conversion: FloatRule = {
  value: ({ a, format, rounding }) => roundTo(format, a, rounding),
  spread: ({ da }) => da,
  magnitude: ({ a, da, format }, r) => (r === a && da === 0 ? 0 : abs(a) + format.smallestNormal),
  pinned: always,
  exactOnShort: always,
};

export const FLOAT_RULES: Record<FloatArithmetic, FloatRule> = {
  fadd: {
    value: ({ a, b, format, rounding }) => (rounding === "rte" ? a + b : fusedMultiplyAdd(format, a, 1, b, rounding)),
    spread: ({ da, db }) => da + db,
    magnitude: ({ a, b, format }) => abs(a) + abs(b) + underflow(a + b, format),
    pinned: always,
    exactOnShort: always,
  },
  fmul: {
    value: ({ a, b, format, rounding }) => (rounding === "rte" ? a * b : fusedMultiplyAdd(format, a, b, -0, rounding)),
    spread: product,
    magnitude: ({ a, b, format }, r) => abs(r) + underflow(a * b, format),
    pinned: always,
    exactOnShort: always,
  },
  ffma: {
    value: ({ a, b, c, format, rounding }) => fusedMultiplyAdd(format, a, b, c, rounding),
    spread: (x) => product(x) + x.dc,
    // A product that overflows on its own makes the split form infinite.
    magnitude: ({ a, b, c, format }) => abs(format.round(a * b)) + abs(c) + underflow(a * b, format),
    // Mesa splits even an exact ffma.
    pinned: ({ a, b, format }) => fusedMultiplyAdd(format, a, b, -format.round(a * b), "rte") === 0,
    exactOnShort: always,
  },
  fdiv: {
    value: ({ a, b }) => a / b,
    spread: ({ b, da, db }, r) => (abs(b) <= db ? LOOSE : (da + abs(r) * db) / (abs(b) - db)),
    // Mesa multiplies by the reciprocal, which may itself underflow or overflow.
    magnitude: ({ a, b, format }, r) =>
      abs(b) * format.smallestNormal > 1 || abs(b) * format.largest < 1 ? LOOSE : 2 * abs(r) + underflow(a / b, format),
    exactOnShort: ({ b }) => b !== 0 && abs(b) === 2 ** exponentOf(b),
  },
  fneg: { value: ({ a }) => -a, spread: ({ da }) => da },
  fabs: { value: ({ a }) => abs(a), spread: ({ da }) => da },
  fmin: extreme(min),
  fmax: extreme(max),
  feither: { value: ({ a }) => a, spread: ({ a, b, da, db }) => max(da, abs(a - b) * 1.001 + db) },

  ffloor: step(Math.floor),
  fceil: step(Math.ceil),
  ftrunc: step(Math.trunc),
  fround_even: step(roundHalfEven),

  fsqrt: { value: ({ a }) => Math.sqrt(a), spread: acrossInterval(Math.sqrt), magnitude: (_, r) => 4 * r },
  frsq: { value: ({ a }) => inverseRoot(a), spread: acrossInterval(inverseRoot), magnitude: (_, r) => 4 * r },
  fexp2: {
    value: ({ a }) => 2 ** a,
    spread: acrossInterval((a) => 2 ** a),
    magnitude: ({ a, format }, r) =>
      a === -Infinity ? 0 : r * (4 + abs(a)) + underflow(r || Number.MIN_VALUE, format),
  },
  flog2: { value: ({ a }) => Math.log2(a), spread: acrossInterval(Math.log2), magnitude: (_, r) => 4 * (abs(r) + 1) },
  fpow: {
    value: ({ a, b }) => (a === 1 || (a === -1 && abs(b) === Infinity) ? 1 : a ** b),
    spread({ a, b, da, db }, r) {
      const corners = [(a - da) ** (b - db), (a - da) ** (b + db), (a + da) ** (b - db), (a + da) ** (b + db)];
      return a < da ? LOOSE : max(...corners.map((corner) => abs(corner - r)));
    },
    // Where exp2(log2(a) * b) has no value, neither has the power.
    magnitude({ a, b, format }, r) {
      if (isNegative(a) || (a === 0 && b <= 0)) return LOOSE;
      return a && 4 * r * (1 + abs(b) * (1 + abs(Math.log2(a)))) + underflow(r || Number.MIN_VALUE, format);
    },
    lacksSpecials: true,
  },
  fsin: trigonometric(Math.sin),
  fcos: trigonometric(Math.cos),

  ldexp: {
    value: ldexp,
    spread: ({ b, da }) => scale(da, b),
    // GLSL leaves an exponent beyond the format's own undefined.
    magnitude: ({ b, format }) => (abs(b) > -format.minExponent ? LOOSE : 0),
    lacksSpecials: true,
  },
  frexp_sig: {
    value: ({ a }) => scale(a, -frexpExponent(a)),
    spread: ({ a, da }) =>
      frexpExponent(a - da) === frexpExponent(a + da) && abs(a) > da ? scale(da, -frexpExponent(a)) : LOOSE,
    magnitude: ({ a }) => (Number.isFinite(a) ? 0 : LOOSE),
    lacksSpecials: true,
  },
  frexp_exp: {
    value: ({ a }) => frexpExponent(a),
    spread: ({ a, da }) => (frexpExponent(a - da) === frexpExponent(a + da) && abs(a) > da ? 0 : LOOSE),
    magnitude: ({ a }) => (Number.isFinite(a) ? 0 : LOOSE),
    discrete: true,
  },

  feq: comparison((a, b) => a === b),
  flt: comparison((a, b) => a < b),
  fge: comparison((a, b) => a >= b),

  // Only a rounding mode pins a conversion that loses bits.
  f2f: { ...conversion, pinned: ({ a, format }, r) => r === a || format.precision > 11 },
  f2f_rtne: { ...conversion, rounding: "rte" },
  f2f_rtz: { ...conversion, rounding: "rtz" },
  f2fmp: { ...conversion, magnitude: ({ a, format }) => abs(a) + format.smallestNormal, pinned: undefined },
};
