import { floatLike, fold, isNegative, isNonZero, isZero, like, masked, not, widenBool } from "./idioms.js";
import {
  each,
  VECTOR_SIZES,
  whole,
  type AluOp,
  type AluTable,
  type Scalar,
  type ScalarRule,
  type Scalars,
} from "./op.js";

const is =
  (name: "feq" | "flt" | "fge" | "ieq" | "ilt" | "ult"): ScalarRule =>
  (s, a, b) =>
    s.op(name, a, b);
const negated =
  (rule: ScalarRule): ScalarRule =>
  (s, ...args) =>
    not(s, rule(s, ...args));

const ordered: ScalarRule = (s, a, b) => s.op("iand", s.op("feq", a, a), s.op("feq", b, b));
const apart: ScalarRule = (s, a, b) => s.op("ior", s.op("flt", a, b), s.op("flt", b, a));
const bitClear: ScalarRule = (s, a, index) => isZero(s, masked(s, s.op("ushr", a, index), 1));
const finite: ScalarRule = (s, a) => s.op("flt", s.op("fabs", a), floatLike(s, a, Infinity));

const SMALLEST_NORMAL: Record<number, number> = { 16: 2 ** -14, 32: 2 ** -126, 64: 2 ** -1022 };

/** Each of these exists with a 1-bit result, and with a suffix for an 8-, 16- or 32-bit one. */
const PREDICATES: Record<string, [operands: string, rule: ScalarRule]> = {
  feq: ["f f", is("feq")],
  flt: ["f f", is("flt")],
  fge: ["f f", is("fge")],
  fneu: ["f f", negated(is("feq"))],
  fltu: ["f f", negated(is("fge"))],
  fgeu: ["f f", negated(is("flt"))],
  fneo: ["f f", apart],
  fequ: ["f f", negated(apart)],
  ford: ["f f", ordered],
  funord: ["f f", negated(ordered)],
  fisfinite: ["f", finite],
  fisnormal: [
    "f",
    (s, a) => s.op("iand", finite(s, a), s.op("fge", s.op("fabs", a), floatLike(s, a, SMALLEST_NORMAL[s.bitsOf(a)]))),
  ],
  ieq: ["i i", is("ieq")],
  ilt: ["i i", is("ilt")],
  ult: ["u u", is("ult")],
  ine: ["i i", negated(is("ieq"))],
  ige: ["i i", negated(is("ilt"))],
  uge: ["u u", negated(is("ult"))],
  bitz: ["u u32", bitClear],
  bitnz: ["u u32", negated(bitClear)],
};

const asFloat = (s: Scalars, condition: Scalar, bits: number): Scalar =>
  s.op("select", condition, s.float(1, bits), s.float(0, bits));

function allEqual(s: Scalars, name: "feq" | "ieq", a: Scalar[], b: Scalar[]): Scalar {
  return fold(
    s,
    "iand",
    a.map((component, i) => s.op(name, component, b[i])),
  );
}

function booleanOps(bits: number): AluTable {
  const width = bits === 1 ? "" : String(bits);
  const table: AluTable = {
    [`b${width}csel`]: each(`b${bits} u u -> u`, (s, c, a, b) => s.op("select", isNonZero(s, c), a, b)),
  };
  for (const [name, [operands, rule]] of Object.entries(PREDICATES)) {
    table[name + width] = each(`${operands} -> b${bits}`, (s, ...args) => widenBool(s, rule(s, ...args), bits));
  }
  for (const n of VECTOR_SIZES) {
    for (const type of ["f", "i"] as const) {
      const signature = `${type}x${n} ${type}x${n} -> b${bits}x1`;
      const equal = (s: Scalars, a: Scalar[], b: Scalar[]): Scalar => allEqual(s, `${type}eq`, a, b);
      table[`b${width}all_${type}equal${n}`] = whole(signature, (s, a, b) => widenBool(s, equal(s, a, b), bits));
      table[`b${width}any_${type}nequal${n}`] = whole(signature, (s, a, b) =>
        widenBool(s, not(s, equal(s, a, b)), bits),
      );
    }
  }
  return table;
}

/** For hardware without booleans: true is 1.0. */
function floatBooleanOps(): AluTable {
  const table: AluTable = {};
  for (const [name, predicate] of Object.entries({ seq: "feq", sne: "fneu", slt: "flt", sge: "fge" })) {
    table[name] = each("f f -> f", (s, a, b) => asFloat(s, PREDICATES[predicate][1](s, a, b), s.bitsOf(a)));
  }
  for (const n of VECTOR_SIZES) {
    const signature = `f32x${n} f32x${n} -> f32x1`;
    table[`fall_equal${n}`] = whole(signature, (s, a, b) => asFloat(s, allEqual(s, "feq", a, b), 32));
    table[`fany_nequal${n}`] = whole(signature, (s, a, b) => asFloat(s, not(s, allEqual(s, "feq", a, b)), 32));
  }
  return table;
}

function selectBy(operand: string, test: ScalarRule): AluOp {
  return each(`${operand} ${operand} ${operand} -> ${operand}`, (s, c, a, b) => s.op("select", test(s, c), a, b));
}

export const COMPARE_OPS: AluTable = {
  ...booleanOps(1),
  ...booleanOps(8),
  ...booleanOps(16),
  ...booleanOps(32),
  ...floatBooleanOps(),
  fcsel: selectBy("f32", (s, c) => not(s, s.op("feq", c, floatLike(s, c, 0)))),
  fcsel_gt: selectBy("f32", (s, c) => s.op("flt", floatLike(s, c, 0), c)),
  fcsel_ge: selectBy("f32", (s, c) => s.op("fge", c, floatLike(s, c, 0))),
  i32csel_gt: selectBy("i32", (s, c) => s.op("ilt", like(s, c, 0), c)),
  i32csel_ge: selectBy("i32", (s, c) => not(s, isNegative(s, c))),
  icsel_eqz: selectBy("i", isZero),
};
