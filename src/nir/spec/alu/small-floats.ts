import { floatLike, fold, isNegative, isZero, like, masked, plus, range, shift, field } from "./idioms.js";
import { each, neverExact, VECTOR_SIZES, whole, type AluOp, type AluTable, type Scalar, type Scalars } from "./op.js";

/** A float format that NIR keeps in integers. Codes above `largest` are infinities or NaNs. */
interface SmallFormat {
  bits: number;
  fraction: number;
  largest: number;
  nan: number;
}

const BFLOAT: SmallFormat = { bits: 16, fraction: 7, largest: 0x7f7f, nan: 0x7fc0 };
const E5M2: SmallFormat = { bits: 8, fraction: 2, largest: 0x7b, nan: 0x7f };
const E4M3: SmallFormat = { bits: 8, fraction: 3, largest: 0x7e, nan: 0x7f };

type Widen = (s: Scalars, a: Scalar) => Scalar;

const fromBfloat: Widen = (s, a) => shift(s, "ishl", s.convert("u2u", a, 32), 16);

/** The value of a half. It is converted with integers if it is denormal, since no denormal mode covers 8-bit floats. */
function fromHalfFields(s: Scalars, half: Scalar): Scalar {
  const magnitude = s.op("fmul", s.convert("u2f", masked(s, half, 0x3ff), 32), s.float(2 ** -24, 32));
  const denormal = s.op("select", isNegative(s, half), s.op("fneg", magnitude), magnitude);
  return s.op("select", isZero(s, masked(s, half, 0x7c00)), denormal, s.convert("f2f", half, 32));
}

const fromE5m2: Widen = (s, a) => fromHalfFields(s, shift(s, "ishl", s.convert("u2u", a, 16), 8));

/** Moved into a half's fields, it is 2^8 too small. */
const fromE4m3: Widen = (s, a) => {
  const half = masked(s, shift(s, "ishl", s.convert("i2i", a, 16), 7), 0xbf80);
  const value = s.op("fmul", fromHalfFields(s, half), s.float(256, 32));
  return s.op("select", s.op("ieq", masked(s, a, 0x7f), like(s, a, E4M3.nan)), s.float(NaN, 32), value);
};

/** Drops the low `count` bits, to nearest even. */
function shiftRounding(s: Scalars, a: Scalar, count: Scalar): Scalar {
  const odd = masked(s, s.op("ushr", a, count), 1);
  const nearlyHalf = plus(s, s.op("ishl", like(s, a, 1), plus(s, count, -1)), -1);
  return s.op("ushr", fold(s, "iadd", [a, nearlyHalf, odd]), count);
}

/** The code nearest to a float's magnitude, as if the format's exponent had no upper limit. */
function nearestCode(s: Scalars, a: Scalar, { bits, fraction }: SmallFormat): Scalar {
  const rebias = 128 - 2 ** (bits - fraction - 2);
  const magnitude = masked(s, a, 0x7fffffff);
  const normal = shiftRounding(s, plus(s, magnitude, -(rebias << 23)), s.int(23 - fraction, 32));
  if (rebias === 0) return normal;
  const dropped = s.op("isub", s.int(rebias + 24 - fraction, 32), shift(s, "ushr", magnitude, 23));
  const denormal = shiftRounding(s, plus(s, masked(s, a, 0x7fffff), 0x800000), dropped);
  const small = s.op("select", s.op("ult", dropped, s.int(25, 32)), denormal, s.int(0, 32));
  return s.op("select", s.op("ult", magnitude, s.int((rebias + 1) << 23, 32)), small, normal);
}

function narrow(s: Scalars, a: Scalar, format: SmallFormat, saturate = false): Scalar {
  const [code, limit] = [nearestCode(s, a, format), s.int(format.largest + (saturate ? 0 : 1), 32)];
  const sign = shift(s, "ishl", shift(s, "ushr", a, 31), format.bits - 1);
  const signed = s.op("ior", sign, s.op("select", s.op("ult", code, limit), code, limit));
  // Taking bits from a computed NaN leaves the code as free as any NaN's.
  const nan = s.op("ior", shift(s, "ushr", s.op("feither", a, a), 32 - format.bits), s.int(format.nan, 32));
  return s.convert("u2u", s.op("select", s.op("feq", a, a), signed, nan), format.bits);
}

/** Mesa folds to the nearest bfloat, but its lowering truncates. */
function toBfloat(s: Scalars, a: Scalar): Scalar {
  const [nearest, truncated] = [narrow(s, a, BFLOAT), field(s, a, 1, 16, "u2u", 16)];
  const either = field(s, s.op("feither", fromBfloat(s, nearest), fromBfloat(s, truncated)), 1, 16, "u2u", 16);
  return s.op("select", s.op("ieq", nearest, truncated), nearest, either);
}

function accumulate(s: Scalars, a: Scalar[], b: Scalar[], sum: Scalar): Scalar {
  return a.reduce((total, factor, i) => s.op("ffma", factor, b[i], total), sum);
}

function bfloatDot(s: Scalars, a: Scalar[], b: Scalar[], sum: Scalar): Scalar {
  const [left, right] = [a, b].map((vector) => vector.map((component) => fromBfloat(s, component)));
  return accumulate(s, left, right, sum);
}

function byteDot(first: Widen, second: Widen): AluOp {
  const unpack = (s: Scalars, word: Scalar, widen: Widen): Scalar[] =>
    range(4).map((i) => widen(s, field(s, word, i, 8, "u2u", 8)));
  return neverExact(
    whole("u32x1 u32x1 f32x1 -> f32x1", (s, [a], [b], [sum]) =>
      accumulate(s, unpack(s, a, first), unpack(s, b, second), sum),
    ),
  );
}

function bfloatDots(): AluTable {
  const dot = (n: number): AluOp =>
    neverExact(whole(`u16x${n} u16x${n} -> u16x1`, (s, a, b) => toBfloat(s, bfloatDot(s, a, b, s.float(-0, 32)))));
  return Object.fromEntries(VECTOR_SIZES.map((n) => [`bfdot${n}`, dot(n)]));
}

export const SMALL_FLOAT_OPS: AluTable = {
  bf2f: each("u16 -> f32", fromBfloat),
  f2bf: each("f32 -> u16", toBfloat),
  bfmul: each("u16 u16 -> u16", (s, a, b) => toBfloat(s, s.op("fmul", fromBfloat(s, a), fromBfloat(s, b)))),
  bffma: each("u16 u16 u16 -> u16", (s, a, b, c) => toBfloat(s, bfloatDot(s, [a], [b], fromBfloat(s, c)))),
  ...bfloatDots(),
  bfdot2_fadd: neverExact(whole("u16x2 u16x2 f32x1 -> f32x1", (s, a, b, [sum]) => bfloatDot(s, a, b, sum))),
  bfdot2_bfadd: neverExact(
    whole("u16x2 u16x2 u16x1 -> u16x1", (s, a, b, [sum]) => toBfloat(s, bfloatDot(s, a, b, fromBfloat(s, sum)))),
  ),
  f16dot2_fadd: neverExact(
    whole("f16x2 f16x2 fx1 -> fx1", (s, a, b, [sum]) => {
      const [left, right] = [a, b].map((vector) => vector.map((half) => s.convert("f2f", half, 32)));
      return s.convert("f2f", accumulate(s, left, right, s.convert("f2f", sum, 32)), s.bitsOf(sum));
    }),
  ),

  e5m22f: each("u8 -> f32", fromE5m2),
  e4m3fn2f: each("u8 -> f32", fromE4m3),
  f2e5m2: each("f32 -> u8", (s, a) => narrow(s, a, E5M2)),
  f2e5m2_sat: each("f32 -> u8", (s, a) => narrow(s, a, E5M2, true)),
  f2e4m3fn: each("f32 -> u8", (s, a) => narrow(s, a, E4M3)),
  f2e4m3fn_sat: each("f32 -> u8", (s, a) => narrow(s, a, E4M3, true)),
  f2e4m3fn_satfn: each("f32 -> u8", (s, a) => {
    const isInfinite = s.op("feq", s.op("fabs", a), floatLike(s, a, Infinity));
    return s.op("select", isInfinite, s.int(E4M3.nan, 8), narrow(s, a, E4M3, true));
  }),
  e5m2_dot4_fadd: byteDot(fromE5m2, fromE5m2),
  e4m3fn_dot4_fadd: byteDot(fromE4m3, fromE4m3),
  e4m3fn_e5m2_dot4_fadd: byteDot(fromE4m3, fromE5m2),
};
