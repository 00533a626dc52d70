import {
  below,
  concatenate,
  field,
  floatLike,
  greatest,
  isNonZero,
  isZero,
  least,
  masked,
  range,
  shift,
  times,
} from "./idioms.js";
import { each, neverExact, whole, type AluOp, type AluTable, type Scalar, type Scalars } from "./op.js";

/** A direction's face coordinates t and s, twice its major axis, and its face. Ties go to z, then to y. */
function cubeFace(s: Scalars, [x, y, z]: Scalar[]): Scalar[] {
  const minus = (a: Scalar): Scalar => s.op("fneg", a);
  const covers = (a: Scalar, b: Scalar): Scalar => s.op("fge", s.op("fabs", a), s.op("fabs", b));
  const choose = (condition: Scalar, a: Scalar[], b: Scalar[]): Scalar[] =>
    a.map((value, i) => s.op("select", condition, value, b[i]));
  const along = (axis: Scalar, face: number, positive: Scalar[], negative: Scalar[]): Scalar[] => {
    const doubled = s.op("fadd", axis, axis);
    const isBack = s.op("flt", axis, s.float(0, 32));
    return choose(isBack, [...negative, doubled, s.float(face + 1, 32)], [...positive, doubled, s.float(face, 32)]);
  };
  const sideways = choose(
    covers(y, x),
    along(y, 2, [z, x], [minus(z), x]),
    along(x, 0, [minus(y), minus(z)], [minus(y), z]),
  );
  const face = choose(
    s.op("iand", covers(z, x), covers(z, y)),
    along(z, 4, [minus(y), x], [minus(y), minus(x)]),
    sideways,
  );
  const isDirection = [x, y, z].map((a) => s.op("feq", a, a)).reduce((a, b) => s.op("iand", a, b));
  return face.map((value) => s.op("defined_if", isDirection, value));
}

function scaledAngle(name: "fsin" | "fcos", radiansPerUnit: number): AluOp {
  return neverExact(each("f -> f", (s, a) => s.op(name, s.op("fmul", a, floatLike(s, a, radiansPerUnit)))));
}

function shiftThen(direction: "ishl" | "ushr", merge: "iand" | "ior"): AluOp {
  return each("u u32 u -> u", (s, a, count, other) => s.op(merge, s.op(direction, a, count), other));
}

/** For opcodes whose shift count does not wrap. */
function scaled(s: Scalars, a: Scalar, count: Scalar): Scalar {
  const narrow = s.convert("u2u", count, 32);
  return s.op("defined_if", below(s, count, s.bitsOf(a)), s.op("ishl", a, narrow));
}

function bytewise(rule: (s: Scalars, a: Scalar, b: Scalar) => Scalar): AluOp {
  return each("u32 u32 -> u32", (s, a, b) => {
    const results = range(4).map((i) => rule(s, field(s, a, i, 8, "u2u", 32), field(s, b, i, 8, "u2u", 32)));
    return concatenate(
      s,
      results.map((result) => s.convert("u2u", result, 8)),
    );
  });
}

const byteAt = (s: Scalars, bytes: Scalar, index: Scalar): Scalar =>
  s.convert("u2u", s.op("ushr", bytes, times(s, index, 8)), 8);

function permuteAmd(s: Scalars, bytes: Scalar, selector: Scalar): Scalar {
  const signOfHalf = shift(s, "ishr", byteAt(s, bytes, s.op("ior", times(s, selector, 2), s.int(1, 32))), 7);
  const constant = s.op("select", below(s, selector, 13), s.int(0, 8), s.int(-1, 8));
  const special = s.op("select", below(s, selector, 12), signOfHalf, constant);
  return s.op("select", below(s, selector, 8), byteAt(s, bytes, selector), special);
}

function permuteNvidia(s: Scalars, bytes: Scalar, selector: Scalar): Scalar {
  const byte = byteAt(s, bytes, selector);
  return s.op("select", isZero(s, masked(s, selector, 8)), byte, shift(s, "ishr", byte, 7));
}

export const VENDOR_OPS: AluTable = {
  cube_amd: whole("f32x3 -> f32x4", cubeFace),
  cube_r600: whole("f32x3 -> f32x4", cubeFace),
  cube_face_index_amd: whole("f32x3 -> f32x1", (s, direction) => cubeFace(s, direction)[3]),
  cube_face_coord_amd: neverExact(
    whole("f32x3 -> f32x2", (s, direction) => {
      const [down, across, major] = cubeFace(s, direction);
      return [across, down].map((a) => s.op("fadd", s.op("fdiv", a, major), s.float(0.5, 32)));
    }),
  ),
  byte_perm_amd: each("u32 u32 u32 -> u32", (s, high, low, selectors) =>
    concatenate(
      s,
      range(4).map((i) => permuteAmd(s, s.op("pack64", low, high), field(s, selectors, i, 8, "u2u", 32))),
    ),
  ),

  prmt_nv: each("u32 u32 u32 -> u32", (s, selectors, low, high) =>
    concatenate(
      s,
      range(4).map((i) => permuteNvidia(s, s.op("pack64", low, high), shift(s, "ushr", selectors, 4 * i))),
    ),
  ),
  lea_nv: each("u u u32 -> u", (s, base, index, count) => s.op("iadd", base, s.op("ishl", index, count))),

  andg_ir3: each("u u u -> u", (s, a, b, c) => s.op("ior", s.op("iand", a, b), c)),
  shlg_ir3: shiftThen("ishl", "ior"),
  shlm_ir3: shiftThen("ishl", "iand"),
  shrg_ir3: shiftThen("ushr", "ior"),
  shrm_ir3: shiftThen("ushr", "iand"),
  imad24_ir3: each("i32 i32 i32 -> i32", (s, a, b, c) => {
    const factors = [a, b].map((factor) => shift(s, "ishr", shift(s, "ishl", factor, 8), 8));
    return s.op("iadd", s.op("imul", ...factors), c);
  }),

  fsin_agx: scaledAngle("fsin", Math.PI / 2),
  bounds_agx: each("i i i -> i", (s, a, end, limit) =>
    s.op("select", s.op("ilt", limit, end), s.int(0, s.bitsOf(a)), a),
  ),
  imadshl_agx: each("i i i i -> i", (s, a, b, c, count) => s.op("iadd", s.op("imul", a, b), scaled(s, c, count))),
  imsubshl_agx: each("i i i i -> i", (s, a, b, c, count) => s.op("isub", s.op("imul", a, b), scaled(s, c, count))),
  ilea_agx: each("u64 i32 u32 -> u64", (s, a, i, count) => s.op("iadd", a, scaled(s, s.convert("i2i", i, 64), count))),
  ulea_agx: each("u64 u32 u32 -> u64", (s, a, i, count) => s.op("iadd", a, scaled(s, s.convert("u2u", i, 64), count))),

  fsin_mdg: scaledAngle("fsin", Math.PI),
  fcos_mdg: scaledAngle("fcos", Math.PI),
  b32fcsel_mdg: each("b32 f f -> u", (s, condition, a, b) => s.op("select", isNonZero(s, condition), a, b)),

  umin_4x8_vc4: bytewise((s, a, b) => least(s, "ult", a, b)),
  umax_4x8_vc4: bytewise((s, a, b) => greatest(s, "ult", a, b)),
  usadd_4x8_vc4: bytewise((s, a, b) => least(s, "ult", s.op("iadd", a, b), s.int(255, 32))),
  ussub_4x8_vc4: bytewise((s, a, b) => s.op("isub", greatest(s, "ult", a, b), b)),
  umul_unorm_4x8_vc4: bytewise((s, a, b) => s.op("udiv", s.op("imul", a, b), s.int(255, 32))),

  pack_double_2x32_dxil: whole("u32x2 -> u64x1", (s, words) => s.op("pack64", ...words)),
  unpack_double_2x32_dxil: whole("u64x1 -> u32x2", (s, [a]) => [s.op("low32", a), s.op("high32", a)]),
};
