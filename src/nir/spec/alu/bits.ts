import { below, isNegative, isZero, least, like, masked, not, plus, shift, times } from "./idioms.js";
import { each, primitive, type AluOp, type AluTable, type Scalar, type Scalars } from "./op.js";

/** `count` low bits, for a count from 0 to the width. */
function lowBits(s: Scalars, count: Scalar, bits: number): Scalar {
  const ones = s.int(-1, bits);
  return s.op("select", below(s, count, bits), not(s, s.op("ishl", ones, count)), ones);
}

function blend(s: Scalars, mask: Scalar, set: Scalar, clear: Scalar): Scalar {
  return s.op("ior", s.op("iand", mask, set), s.op("iand", not(s, mask), clear));
}

function extractField(s: Scalars, extend: "ishr" | "ushr", a: Scalar, offset: Scalar, count: Scalar): Scalar {
  const spare = s.op("isub", s.int(s.bitsOf(a), 32), count);
  const atTop = s.op("ishl", a, s.op("isub", spare, offset));
  return s.op("select", isZero(s, count), like(s, a, 0), s.op(extend, atTop, spare));
}

/** GLSL leaves a field that does not lie inside its word undefined. */
function insideWord(s: Scalars, offset: Scalar, count: Scalar, result: Scalar): Scalar {
  const limit = s.bitsOf(result) + 1;
  const small = s.op("iand", below(s, offset, limit), below(s, count, limit));
  const fits = s.op("iand", small, below(s, s.op("iadd", offset, count), limit));
  return s.op("defined_if", s.op("ior", isZero(s, count), fits), result);
}

function glslExtract(signature: string, extend: "ishr" | "ushr"): AluOp {
  return each(signature, (s, a, offset, count) =>
    insideWord(s, offset, count, extractField(s, extend, a, offset, count)),
  );
}

/** The Direct3D form wraps its operands at 32 and cuts the field at the end of the word. */
function wrappingExtract(signature: string, extend: "ishr" | "ushr"): AluOp {
  return each(signature, (s, a, offset, count) => {
    const start = masked(s, offset, 31);
    return extractField(s, extend, a, start, least(s, "ult", masked(s, count, 31), s.op("isub", s.int(32, 32), start)));
  });
}

function partOffset(s: Scalars, index: Scalar, width: number): Scalar {
  return times(s, s.convert("u2u", index, 32), width);
}

function withinValue(s: Scalars, index: Scalar, width: number, result: Scalar): Scalar {
  return s.op("defined_if", below(s, index, Math.max(1, s.bitsOf(result) / width)), result);
}

function extractPart(width: number, extend: "u2u" | "i2i"): AluOp {
  return each("u u -> u", (s, a, index) => {
    const part = s.convert("u2u", s.op("ushr", a, partOffset(s, index, width)), width);
    return withinValue(s, index, width, s.convert(extend, part, s.bitsOf(a)));
  });
}

function insertPart(width: number): AluOp {
  return each("u u -> u", (s, a, index) =>
    withinValue(s, index, width, s.op("ishl", masked(s, a, 2 ** width - 1), partOffset(s, index, width))),
  );
}

function rotate(toward: "ishl" | "ushr", back: "ishl" | "ushr"): AluOp {
  return each("u u32 -> u", (s, a, count) =>
    s.op("ior", s.op(toward, a, count), s.op(back, a, s.op("isub", s.int(0, 32), count))),
  );
}

const signedMsb = (s: Scalars, a: Scalar): Scalar =>
  s.op("ufind_msb", s.op("ixor", a, shift(s, "ishr", a, s.bitsOf(a) - 1)));

function fromTop(s: Scalars, position: Scalar, bits: number): Scalar {
  return s.op("select", isNegative(s, position), position, s.op("isub", s.int(bits - 1, 32), position));
}

function funnel(s: Scalars, high: Scalar, low: Scalar, count: Scalar): Scalar {
  return s.convert("u2u", s.op("ushr", s.op("pack64", low, high), count), 32);
}

/** Moves bit i of a 16-bit value to bit 2i. */
function spread(s: Scalars, a: Scalar): Scalar {
  return [0x00ff00ff, 0x0f0f0f0f, 0x33333333, 0x55555555].reduce(
    (bits, mask, i) => masked(s, s.op("ior", bits, shift(s, "ishl", bits, 8 >> i)), mask),
    s.convert("u2u", a, 32),
  );
}

const interleave = each("u16 u16 -> u32", (s, even, odd) =>
  s.op("ior", spread(s, even), shift(s, "ishl", spread(s, odd), 1)),
);

export const BIT_OPS: AluTable = {
  iand: primitive("u u -> u", "iand"),
  ior: primitive("u u -> u", "ior"),
  ixor: primitive("u u -> u", "ixor"),
  inot: primitive("i -> i", "inot"),
  ishl: primitive("i u32 -> i", "ishl"),
  ishr: primitive("i u32 -> i", "ishr"),
  ushr: primitive("u u32 -> u", "ushr"),
  urol: rotate("ishl", "ushr"),
  uror: rotate("ushr", "ishl"),
  shfr: each("u32 u32 u32 -> u32", (s, high, low, count) => funnel(s, high, low, masked(s, count, 31))),
  alignbyte_amd: each("u32 u32 u32 -> u32", (s, high, low, bytes) =>
    funnel(s, high, low, times(s, masked(s, bytes, 3), 8)),
  ),

  interleave,
  interleave_agx: interleave,
  bit_count: primitive("u -> u32", "bit_count"),
  bitfield_reverse: primitive("u -> u", "bit_reverse"),
  find_lsb: primitive("i -> i32", "find_lsb"),
  ufind_msb: primitive("u -> i32", "ufind_msb"),
  ifind_msb: each("i -> i32", signedMsb),
  ufind_msb_rev: each("u -> i32", (s, a) => fromTop(s, s.op("ufind_msb", a), s.bitsOf(a))),
  ifind_msb_rev: each("i -> i32", (s, a) => fromTop(s, signedMsb(s, a), s.bitsOf(a))),
  uclz: each("u32 -> u32", (s, a) => plus(s, not(s, s.op("ufind_msb", a)), 32)),

  bitfield_select: each("u u u -> u", blend),
  bfm: each("i32 i32 -> u32", (s, count, offset) => s.op("ishl", lowBits(s, masked(s, count, 31), 32), offset)),
  bfi: each("u32 u32 u32 -> u32", (s, mask, insert, base) =>
    blend(s, mask, s.op("ishl", insert, s.op("find_lsb", mask)), base),
  ),
  bitfield_insert: each("u u i32 i32 -> u", (s, base, insert, offset, count) => {
    const mask = s.op("ishl", lowBits(s, count, s.bitsOf(base)), offset);
    return insideWord(s, offset, count, blend(s, mask, s.op("ishl", insert, offset), base));
  }),
  ubitfield_extract: glslExtract("u i32 i32 -> u", "ushr"),
  ibitfield_extract: glslExtract("i i32 i32 -> i", "ishr"),
  ubfe: wrappingExtract("u32 u32 u32 -> u32", "ushr"),
  ibfe: wrappingExtract("i32 u32 u32 -> i32", "ishr"),
  extract_u8: extractPart(8, "u2u"),
  extract_i8: extractPart(8, "i2i"),
  extract_u16: extractPart(16, "u2u"),
  extract_i16: extractPart(16, "i2i"),
  insert_u8: insertPart(8),
  insert_u16: insertPart(16),
};
