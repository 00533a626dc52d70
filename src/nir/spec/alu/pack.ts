import { below, concatenate, fclamp, field, floatLike, fold, greatest, least, range } from "./idioms.js";
import {
  each,
  neverExact,
  primitive,
  VECTOR_SIZES,
  whole,
  type AluOp,
  type AluTable,
  type Primitive,
  type Scalar,
  type Scalars,
} from "./op.js";

function split(s: Scalars, a: Scalar, width: number): Scalar[] {
  return range(s.bitsOf(a) / width).map((i) => field(s, a, i, width, "u2u", width));
}

const normScale = (width: number, signed: boolean): number => 2 ** (signed ? width - 1 : width) - 1;

function packNorm(width: number, signed: boolean): AluOp {
  const packOne = (s: Scalars, value: Scalar): Scalar => {
    // A half cannot hold the scale.
    const a = s.bitsOf(value) === 16 ? s.convert("f2f", value, 32) : value;
    const scaled = s.op("fmul", fclamp(s, a, signed ? -1 : 0, 1), floatLike(s, a, normScale(width, signed)));
    return s.convert("u2u", s.convert("f2i", s.op("fround_even", scaled), 32), width);
  };
  return neverExact(
    whole(`fx${32 / width} -> u32x1`, (s, v) =>
      concatenate(
        s,
        v.map((a) => packOne(s, a)),
      ),
    ),
  );
}

function unpackNorm(width: number, signed: boolean): AluOp {
  return whole(`u32x1 -> f32x${32 / width}`, (s, [a]) =>
    range(32 / width).map((i) => {
      const whole = s.convert("i2f", field(s, a, i, width, signed ? "i2i" : "u2u", 32), 32);
      const scaled = s.op("fdiv", whole, s.float(normScale(width, signed), 32));
      return signed ? s.op("fmax", scaled, s.float(-1, 32)) : scaled;
    }),
  );
}

function packHalves(s: Scalars, rounding: Primitive, values: Scalar[]): Scalar {
  return concatenate(
    s,
    values.map((a) => s.convert(rounding, a, 16)),
  );
}

const unpackHalf = (s: Scalars, a: Scalar, i: number): Scalar => s.convert("f2f", field(s, a, i, 16, "u2u", 16), 32);

function halfUnpacking(suffix: string): AluTable {
  return {
    [`unpack_half_2x16${suffix}`]: whole("u32x1 -> f32x2", (s, [a]) => [unpackHalf(s, a, 0), unpackHalf(s, a, 1)]),
    [`unpack_half_2x16_split_x${suffix}`]: each("u32 -> f32", (s, a) => unpackHalf(s, a, 0)),
    [`unpack_half_2x16_split_y${suffix}`]: each("u32 -> f32", (s, a) => unpackHalf(s, a, 1)),
  };
}

function vectors(): AluTable {
  const gather = (n: number): AluOp => whole(`${"ux1 ".repeat(n)}-> ux${n}`, (_, ...srcs) => srcs.map(([a]) => a));
  return Object.fromEntries(VECTOR_SIZES.map((n) => [`vec${n}`, gather(n)]));
}

export const PACK_OPS: AluTable = {
  mov: whole("u -> u", (_, a) => a),
  ...vectors(),

  pack_64_2x32: whole("u32x2 -> u64x1", (s, v) => s.op("pack64", ...v)),
  pack_64_2x32_split: primitive("u32 u32 -> u64", "pack64"),
  unpack_64_2x32: whole("u64x1 -> u32x2", (s, [a]) => [s.op("low32", a), s.op("high32", a)]),
  unpack_64_2x32_split_x: primitive("u64 -> u32", "low32"),
  unpack_64_2x32_split_y: primitive("u64 -> u32", "high32"),
  pack_64_4x16: whole("u16x4 -> u64x1", concatenate),
  unpack_64_4x16: whole("u64x1 -> u16x4", (s, [a]) => split(s, a, 16)),
  pack_32_2x16: whole("u16x2 -> u32x1", concatenate),
  pack_32_2x16_split: each("u16 u16 -> u32", (s, ...parts) => concatenate(s, parts)),
  unpack_32_2x16: whole("u32x1 -> u16x2", (s, [a]) => split(s, a, 16)),
  unpack_32_2x16_split_x: each("u32 -> u16", (s, a) => field(s, a, 0, 16, "u2u", 16)),
  unpack_32_2x16_split_y: each("u32 -> u16", (s, a) => field(s, a, 1, 16, "u2u", 16)),
  pack_32_4x8: whole("u8x4 -> u32x1", concatenate),
  pack_32_4x8_split: each("u8 u8 u8 u8 -> u32", (s, ...parts) => concatenate(s, parts)),
  unpack_32_4x8: whole("u32x1 -> u8x4", (s, [a]) => split(s, a, 8)),

  pack_uvec2_to_uint: whole("u32x2 -> u32x1", (s, v) =>
    concatenate(
      s,
      v.map((a) => s.convert("u2u", a, 16)),
    ),
  ),
  // Mesa 25.0 lets a component spill into the next byte, where 26.1 cuts it off.
  pack_uvec4_to_uint: whole("u32x4 -> u32x1", (s, v) => {
    const bytes = v.map((a) => s.convert("u2u", a, 8));
    return s.op("assuming", below(s, fold(s, "ior", v), 256), concatenate(s, bytes));
  }),
  pack_uint_2x16: whole("u32x2 -> u32x1", (s, v) =>
    concatenate(
      s,
      v.map((a) => s.convert("u2u", least(s, "ult", a, s.int(0xffff, 32)), 16)),
    ),
  ),
  pack_sint_2x16: whole("i32x2 -> i32x1", (s, v) => {
    const clamped = v.map((a) => least(s, "ilt", greatest(s, "ilt", a, s.int(-0x8000, 32)), s.int(0x7fff, 32)));
    return concatenate(
      s,
      clamped.map((a) => s.convert("u2u", a, 16)),
    );
  }),

  pack_unorm_2x16: packNorm(16, false),
  pack_snorm_2x16: packNorm(16, true),
  pack_unorm_4x8: packNorm(8, false),
  pack_snorm_4x8: packNorm(8, true),
  unpack_unorm_2x16: unpackNorm(16, false),
  unpack_snorm_2x16: unpackNorm(16, true),
  unpack_unorm_4x8: unpackNorm(8, false),
  unpack_snorm_4x8: unpackNorm(8, true),

  pack_half_2x16: whole("f32x2 -> u32x1", (s, v) => packHalves(s, "f2f", v)),
  pack_half_2x16_split: whole("f32x1 f32x1 -> u32x1", (s, [a], [b]) => packHalves(s, "f2f", [a, b])),
  pack_half_2x16_rtz_split: whole("f32x1 f32x1 -> u32x1", (s, [a], [b]) => packHalves(s, "f2f_rtz", [a, b])),
  ...halfUnpacking(""),
  // Denormal halves may be flushed anyway, unless the shader asks to keep them.
  ...halfUnpacking("_flush_to_zero"),
};
