import {
  field,
  fold,
  greatest,
  isNegative,
  isNonZero,
  isZero,
  least,
  like,
  masked,
  not,
  range,
  shift,
} from "./idioms.js";
import { each, primitive, whole, type AluOp, type AluTable, type Scalar, type Scalars } from "./op.js";

const negate = (s: Scalars, a: Scalar): Scalar => s.op("isub", like(s, a, 0), a);
const signedMin = (s: Scalars, a: Scalar): Scalar => like(s, a, 1n << BigInt(s.bitsOf(a) - 1));
const asNumber = (s: Scalars, model: Scalar, condition: Scalar): Scalar => s.convert("u2u", condition, s.bitsOf(model));
const low = (s: Scalars, a: Scalar, width: number, extend: "u2u" | "i2i"): Scalar => field(s, a, 0, width, extend, 32);

function low24(s: Scalars, a: Scalar, extend: "ishr" | "ushr"): Scalar {
  return shift(s, extend, shift(s, "ishl", a, 8), 8);
}

/** A product that hardware may compute from 24-bit factors. */
function relaxedProduct(s: Scalars, a: Scalar, b: Scalar, extend: "ishr" | "ushr"): Scalar {
  const product = s.op("imul", a, b);
  if (s.bitsOf(a) !== 32) return product;
  const fits = [a, b].map((factor) => s.op("ieq", factor, low24(s, factor, extend)));
  return s.op("assuming", fold(s, "iand", fits), product);
}

/** Mesa folds a division by zero to 0, but hardware differs and its own lowerings do too. */
function division(s: Scalars, name: "udiv" | "umod" | "idiv" | "irem", a: Scalar, b: Scalar): Scalar {
  const result = s.op("defined_if", isNonZero(s, b), s.op(name, a, b));
  if (name !== "idiv") return result;
  const overflows = s.op("iand", s.op("ieq", a, signedMin(s, a)), s.op("ieq", b, like(s, b, -1)));
  return s.op("assuming", not(s, overflows), result);
}

function saturated(s: Scalars, a: Scalar, wrapped: Scalar, overflowBit: Scalar): Scalar {
  const limit = s.op("select", isNegative(s, a), signedMin(s, a), not(s, signedMin(s, a)));
  return s.op("select", isNegative(s, overflowBit), limit, wrapped);
}

function addSignedSaturating(s: Scalars, a: Scalar, b: Scalar): Scalar {
  const sum = s.op("iadd", a, b);
  return saturated(s, a, sum, s.op("iand", s.op("ixor", a, sum), s.op("ixor", b, sum)));
}

function addUnsignedSaturating(s: Scalars, a: Scalar, b: Scalar): Scalar {
  const sum = s.op("iadd", a, b);
  return s.op("select", s.op("ult", sum, a), like(s, a, -1), sum);
}

function addToPair(s: Scalars, lower: Scalar, upper: Scalar, addend: Scalar): Scalar[] {
  const sum = s.op("iadd", s.op("pack64", lower, upper), addend);
  return [s.op("low32", sum), s.op("high32", sum)];
}

function distance(s: Scalars, less: "ilt" | "ult", a: Scalar, b: Scalar): Scalar {
  return s.op("isub", greatest(s, less, a, b), least(s, less, a, b));
}

/** The mean of two values, which never overflows. */
function mean(signature: string, halve: "ishr" | "ushr", roundUp: boolean): AluOp {
  return each(signature, (s, a, b) => {
    const half = shift(s, halve, s.op("ixor", a, b), 1);
    return roundUp ? s.op("isub", s.op("ior", a, b), half) : s.op("iadd", s.op("iand", a, b), half);
  });
}

function packedDot(width: number, first: "u2u" | "i2i", second: "u2u" | "i2i", saturate: boolean): AluOp {
  return each("u32 u32 u32 -> u32", (s, a, b, accumulator) => {
    const products = range(32 / width).map((i) =>
      s.op("imul", field(s, a, i, width, first, 64), field(s, b, i, width, second, 64)),
    );
    const sum = fold(s, "iadd", [...products, s.convert(first, accumulator, 64)]);
    if (!saturate) return s.convert("u2u", sum, 32);
    const [min, max] = first === "i2i" ? [-(2 ** 31), 2 ** 31 - 1] : [0, 2 ** 32 - 1];
    const clamped = s.convert("u2u", least(s, "ilt", greatest(s, "ilt", sum, s.int(min, 64)), s.int(max, 64)), 32);
    if (width === 8) return clamped;
    // SPIR-V lets only the accumulation overflow.
    const dot = fold(s, "iadd", products);
    return s.op("assuming", s.op("ieq", dot, field(s, dot, 0, 32, first, 64)), clamped);
  });
}

/** Adds the byte distances to `sum`; when `skipZero`, not where the reference byte is zero. */
function byteDistances(s: Scalars, reference: Scalar, other: Scalar, sum: Scalar, skipZero: boolean): Scalar {
  const terms = range(4).map((i) => {
    const [a, b] = [reference, other].map((word) => field(s, word, i, 8, "u2u", 32));
    const apart = distance(s, "ult", a, b);
    return skipZero ? s.op("select", isZero(s, a), a, apart) : apart;
  });
  return fold(s, "iadd", [sum, ...terms]);
}

export const INTEGER_OPS: AluTable = {
  iadd: primitive("i i -> i", "iadd"),
  isub: primitive("i i -> i", "isub"),
  imul: primitive("i i -> i", "imul"),
  imul_high: primitive("i i -> i", "imul_high"),
  umul_high: primitive("u u -> u", "umul_high"),
  ineg: each("i -> i", negate),
  iabs: each("i -> i", (s, a) => s.op("select", isNegative(s, a), negate(s, a), a)),
  isign: each("i -> i", (s, a) => s.op("select", isNegative(s, a), like(s, a, -1), asNumber(s, a, isNonZero(s, a)))),
  iadd3: each("i i i -> i", (s, ...terms) => fold(s, "iadd", terms)),
  imad: each("i i i -> i", (s, a, b, c) => s.op("iadd", s.op("imul", a, b), c)),
  imin: each("i i -> i", (s, a, b) => least(s, "ilt", a, b)),
  umin: each("u u -> u", (s, a, b) => least(s, "ult", a, b)),
  imax: each("i i -> i", (s, a, b) => greatest(s, "ilt", a, b)),
  umax: each("u u -> u", (s, a, b) => greatest(s, "ult", a, b)),

  udiv: each("u u -> u", (s, a, b) => division(s, "udiv", a, b)),
  umod: each("u u -> u", (s, a, b) => division(s, "umod", a, b)),
  idiv: each("i i -> i", (s, a, b) => division(s, "idiv", a, b)),
  irem: each("i i -> i", (s, a, b) => division(s, "irem", a, b)),
  imod: each("i i -> i", (s, a, b) => {
    const rest = division(s, "irem", a, b);
    const signsDiffer = s.op("iand", isNonZero(s, rest), isNegative(s, s.op("ixor", rest, b)));
    return s.op("select", signsDiffer, s.op("iadd", rest, b), rest);
  }),
  udiv_aligned_4: each("u -> u", (s, a) => s.op("assuming", isZero(s, masked(s, a, 3)), shift(s, "ushr", a, 2))),

  iadd_sat: each("i i -> i", addSignedSaturating),
  uadd_sat: each("u u -> u", addUnsignedSaturating),
  isub_sat: each("i i -> i", (s, a, b) => {
    const difference = s.op("isub", a, b);
    return saturated(s, a, difference, s.op("iand", s.op("ixor", a, b), s.op("ixor", a, difference)));
  }),
  usub_sat: each("u u -> u", (s, a, b) => s.op("isub", greatest(s, "ult", a, b), b)),
  uadd_carry: each("u u -> u", (s, a, b) => asNumber(s, a, s.op("ult", s.op("iadd", a, b), a))),
  usub_borrow: each("u u -> u", (s, a, b) => asNumber(s, a, s.op("ult", a, b))),
  uabs_isub: each("i i -> u", (s, a, b) => distance(s, "ilt", a, b)),
  uabs_usub: each("u u -> u", (s, a, b) => distance(s, "ult", a, b)),
  ihadd: mean("i i -> i", "ishr", false),
  uhadd: mean("u u -> u", "ushr", false),
  irhadd: mean("i i -> i", "ishr", true),
  urhadd: mean("u u -> u", "ushr", true),

  imul_2x32_64: each("i32 i32 -> i64", (s, a, b) => s.op("imul", s.convert("i2i", a, 64), s.convert("i2i", b, 64))),
  umul_2x32_64: each("u32 u32 -> u64", (s, a, b) => s.op("imul", s.convert("u2u", a, 64), s.convert("u2u", b, 64))),
  uadd64_32: whole("u32x1 u32x1 u32x1 -> u32x2", (s, [lower], [upper], [a]) =>
    addToPair(s, lower, upper, s.convert("u2u", a, 64)),
  ),
  umad64_32: whole("u32x1 u32x1 u32x1 u32x1 -> u32x2", (s, [a], [b], [lower], [upper]) =>
    addToPair(s, lower, upper, s.op("imul", s.convert("u2u", a, 64), s.convert("u2u", b, 64))),
  ),
  imul_32x16: each("i32 i32 -> i32", (s, a, b) => s.op("imul", a, low(s, b, 16, "i2i"))),
  umul_32x16: each("u32 u32 -> u32", (s, a, b) => s.op("imul", a, low(s, b, 16, "u2u"))),
  umul_low: each("u32 u32 -> u32", (s, a, b) => s.op("imul", low(s, a, 16, "u2u"), low(s, b, 16, "u2u"))),
  umul_16x16: each("u32 u32 -> u32", (s, a, b) => s.op("imul", low(s, a, 16, "u2u"), low(s, b, 16, "u2u"))),
  imadsh_mix16: each("i32 i32 i32 -> i32", (s, a, b, c) =>
    s.op("iadd", s.op("imul", masked(s, a, 0xffff), masked(s, b, 0xffff0000)), c),
  ),
  imul24: each("i32 i32 -> i32", (s, a, b) => s.op("imul", low24(s, a, "ishr"), low24(s, b, "ishr"))),
  umul24: each("i32 i32 -> i32", (s, a, b) => s.op("imul", low24(s, a, "ushr"), low24(s, b, "ushr"))),
  umad24: each("u32 u32 u32 -> u32", (s, a, b, c) =>
    s.op("iadd", s.op("imul", low24(s, a, "ushr"), low24(s, b, "ushr")), c),
  ),
  amul: each("i i -> i", (s, a, b) => relaxedProduct(s, a, b, "ishr")),
  imul24_relaxed: each("i32 i32 -> i32", (s, a, b) => relaxedProduct(s, a, b, "ishr")),
  umul24_relaxed: each("u32 u32 -> u32", (s, a, b) => relaxedProduct(s, a, b, "ushr")),
  umad24_relaxed: each("u32 u32 u32 -> u32", (s, a, b, c) => s.op("iadd", relaxedProduct(s, a, b, "ushr"), c)),

  sdot_4x8_iadd: packedDot(8, "i2i", "i2i", false),
  udot_4x8_uadd: packedDot(8, "u2u", "u2u", false),
  sudot_4x8_iadd: packedDot(8, "i2i", "u2u", false),
  sdot_2x16_iadd: packedDot(16, "i2i", "i2i", false),
  udot_2x16_uadd: packedDot(16, "u2u", "u2u", false),
  sdot_4x8_iadd_sat: packedDot(8, "i2i", "i2i", true),
  udot_4x8_uadd_sat: packedDot(8, "u2u", "u2u", true),
  sudot_4x8_iadd_sat: packedDot(8, "i2i", "u2u", true),
  sdot_2x16_iadd_sat: packedDot(16, "i2i", "i2i", true),
  udot_2x16_uadd_sat: packedDot(16, "u2u", "u2u", true),
  sad_u8x4: each("u32 u32 u32 -> u32", (s, a, b, sum) => byteDistances(s, a, b, sum, false)),
  msad_4x8: each("u32 u32 u32 -> u32", (s, a, b, sum) => byteDistances(s, a, b, sum, true)),
  mqsad_4x8: whole("u32x1 u32x2 u32x4 -> u32x4", (s, [reference], words, sums) =>
    sums.map((sum, i) => {
      const window = s.convert("u2u", shift(s, "ushr", s.op("pack64", ...words), 8 * i), 32);
      return byteDistances(s, reference, window, sum, true);
    }),
  ),
};
