import { fclamp, floatLike, fold, fsub, isNegative } from "./idioms.js";
import {
  each,
  neverExact,
  primitive,
  VECTOR_SIZES,
  whole,
  type AluOp,
  type AluTable,
  type Scalar,
  type Scalars,
} from "./op.js";

const isFloatZero = (s: Scalars, a: Scalar): Scalar => s.op("feq", a, floatLike(s, a, 0));

function remainder(round: "ffloor" | "ftrunc"): AluOp {
  return neverExact(each("f f -> f", (s, a, b) => fsub(s, a, s.op("fmul", b, s.op(round, s.op("fdiv", a, b))))));
}

function dot(s: Scalars, a: Scalar[], b: Scalar[]): Scalar {
  return fold(
    s,
    "fadd",
    a.map((component, i) => s.op("fmul", component, b[i])),
  );
}

/** The legacy product, in which zero times anything is zero. */
function unlessZeroFactor(s: Scalars, a: Scalar, b: Scalar, ifZero: Scalar, otherwise: Scalar): Scalar {
  return s.op("select", s.op("ior", isFloatZero(s, a), isFloatZero(s, b)), ifZero, otherwise);
}

function weighted(s: Scalars, a: Scalar, b: Scalar, t: Scalar): Scalar {
  return s.op("fadd", s.op("fmul", a, fsub(s, floatLike(s, t, 1), t)), s.op("fmul", b, t));
}

/** Mesa lowers it to either form, and they round very differently when one end is much the larger. */
function interpolate(s: Scalars, a: Scalar, b: Scalar, t: Scalar): Scalar {
  return s.op("feither", weighted(s, a, b, t), s.op("ffma", t, fsub(s, b, a), a));
}

/** Both forms give `b` itself at 1. */
function interpolateStrictly(s: Scalars, a: Scalar, b: Scalar, t: Scalar): Scalar {
  return s.op("feither", weighted(s, a, b, t), s.op("ffma", b, t, s.op("ffma", s.op("fneg", a), t, a)));
}

function inTurns(name: "fsin" | "fcos"): AluOp {
  return neverExact(each("f -> f", (s, a) => s.op(name, s.op("fmul", a, floatLike(s, a, 2 * Math.PI)))));
}

function reductions(): AluTable {
  const table: AluTable = {};
  for (const n of VECTOR_SIZES) {
    table[`fdot${n}`] = neverExact(whole(`fx${n} fx${n} -> fx1`, dot));
    table[`fdot${n}_replicated`] = neverExact(whole(`fx${n} fx${n} -> f`, dot));
    table[`fsum${n}`] = neverExact(whole(`fx${n} -> fx1`, (s, a) => fold(s, "fadd", a)));
  }
  return table;
}

const homogeneousDot = (s: Scalars, a: Scalar[], b: Scalar[]): Scalar => s.op("fadd", dot(s, a, b), b[3]);

export const FLOAT_OPS: AluTable = {
  fadd: primitive("f f -> f", "fadd"),
  fsub: each("f f -> f", fsub),
  fmul: primitive("f f -> f", "fmul"),
  fmul_rtz: each("f32 f32 -> f32", (s, a, b) =>
    s.convert("f2f_rtz", s.op("fmul", s.convert("f2f", a, 64), s.convert("f2f", b, 64)), 32),
  ),
  ffma: primitive("f f f -> f", "ffma"),
  fdiv: primitive("f f -> f", "fdiv"),
  frcp: each("f -> f", (s, a) => s.op("fdiv", floatLike(s, a, 1), a)),
  fmulz: each("f32 f32 -> f32", (s, a, b) =>
    unlessZeroFactor(s, a, b, s.op("fabs", s.float(0, 32)), s.op("fmul", a, b)),
  ),
  ffmaz: each("f32 f32 f32 -> f32", (s, a, b, c) =>
    unlessZeroFactor(s, a, b, s.op("fadd", s.float(0, 32), c), s.op("ffma", a, b, c)),
  ),
  fcanonicalize: each("f -> f", (s, a) => s.op("fmul", a, floatLike(s, a, 1))),
  fneg: primitive("f -> f", "fneg"),
  fabs: primitive("f -> f", "fabs"),
  fsign: each("f -> f", (s, a) => {
    const zero = floatLike(s, a, 0);
    // A zero may lose its sign, and a NaN may give any of the three results.
    const ofNan = s.op("feither", zero, floatLike(s, a, 1));
    const zeroOrNan = s.op("select", isFloatZero(s, a), s.op("feither", a, zero), ofNan);
    const notPositive = s.op("select", s.op("flt", a, zero), floatLike(s, a, -1), zeroOrNan);
    return s.op("select", s.op("flt", zero, a), floatLike(s, a, 1), notPositive);
  }),

  fmin: primitive("f f -> f", "fmin"),
  fmax: primitive("f f -> f", "fmax"),
  fsat: each("f -> f", (s, a) => fclamp(s, a, 0, 1)),
  fsat_signed: each("f -> f", (s, a) => fclamp(s, a, -1, 1)),
  fsat_signed_mali: each("f -> f", (s, a) => fclamp(s, a, -1, 1)),
  fclamp_pos_mali: each("f -> f", (s, a) => s.op("fmax", a, floatLike(s, a, 0))),
  fclamp_pos: each("f -> f", (s, a) => s.op("fmax", a, floatLike(s, a, 0))),

  ffloor: primitive("f -> f", "ffloor"),
  fceil: primitive("f -> f", "fceil"),
  ftrunc: primitive("f -> f", "ftrunc"),
  fround_even: primitive("f -> f", "fround_even"),
  ffract: each("f -> f", (s, a) => fsub(s, a, s.op("ffloor", a))),
  fmod: remainder("ffloor"),
  frem: remainder("ftrunc"),
  flrp: { ...neverExact(each("f f f -> f", interpolate)), strictly: each("f f f -> f", interpolateStrictly) },

  fsqrt: primitive("f -> f", "fsqrt"),
  frsq: primitive("f -> f", "frsq"),
  fexp2: primitive("f -> f", "fexp2"),
  flog2: primitive("f -> f", "flog2"),
  fpow: primitive("f f -> f", "fpow"),
  fsin: primitive("f -> f", "fsin"),
  fcos: primitive("f -> f", "fcos"),
  fsin_amd: inTurns("fsin"),
  fcos_amd: inTurns("fcos"),
  fsin_normalized_2_pi: inTurns("fsin"),
  fcos_normalized_2_pi: inTurns("fcos"),
  ldexp: primitive("f i32 -> f", "ldexp"),
  frexp_sig: primitive("f -> f", "frexp_sig"),
  frexp_exp: primitive("f -> i32", "frexp_exp"),
  fquantize2f16: each("f -> f", (s, a) => {
    const zero = s.op("select", isNegative(s, a), floatLike(s, a, -0), floatLike(s, a, 0));
    const through = (rounding: "f2f" | "f2f_rtne"): Scalar => s.convert("f2f", s.convert(rounding, a, 16), s.bitsOf(a));
    // Mesa rounds to nearest whatever the header says.
    const rounded = s.op("feither", through("f2f"), through("f2f_rtne"));
    return s.op(
      "select",
      s.op("flt", s.op("fabs", a), floatLike(s, a, 2 ** -14)),
      s.op("feither", zero, zero),
      rounded,
    );
  }),

  ...reductions(),
  fdph: neverExact(whole("fx3 fx4 -> fx1", homogeneousDot)),
  fdph_replicated: neverExact(whole("fx3 fx4 -> f", homogeneousDot)),
};
