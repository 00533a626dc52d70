import type { FloatPrimitive, Primitive } from "../../nir/spec/alu/op.js";

/** How a primitive reads an operand or means its result. `any` is moved without being read. */
export type ScalarType = "float" | "integer" | "bool" | "any";

export interface Signature {
  operands: readonly ScalarType[];
  result: ScalarType;
  /** Absent if the result is as wide as an operand, or as wide as a conversion's caller chooses. */
  resultWidth?: number;
  /** Whether the first two operands can be swapped. */
  commutative?: boolean;
}

const I1: Signature = { operands: ["integer"], result: "integer" };
const I2: Signature = { operands: ["integer", "integer"], result: "integer" };
const I2_COMMUTATIVE: Signature = { ...I2, commutative: true };
const I_TO_WORD: Signature = { ...I1, resultWidth: 32 };
const I_COMPARISON: Signature = { ...I2, result: "bool", resultWidth: 1 };
const F1: Signature = { operands: ["float"], result: "float" };
const F2: Signature = { operands: ["float", "float"], result: "float" };
const F2_COMMUTATIVE: Signature = { ...F2, commutative: true };
const F_COMPARISON: Signature = { ...F2, result: "bool", resultWidth: 1 };
const F_TO_I: Signature = { ...F1, result: "integer" };
const I_TO_F: Signature = { ...I1, result: "float" };
const GUARD: Signature = { operands: ["bool", "any"], result: "any" };
const HALF: Signature = { operands: ["any"], result: "any", resultWidth: 32 };

// prettier-ignore
export const SIGNATURES: Readonly<Record<Primitive, Signature>> = {
  iadd: I2_COMMUTATIVE, imul: I2_COMMUTATIVE, umul_high: I2_COMMUTATIVE, imul_high: I2_COMMUTATIVE,
  isub: I2, udiv: I2, umod: I2, idiv: I2, irem: I2,
  iand: I2_COMMUTATIVE, ior: I2_COMMUTATIVE, ixor: I2_COMMUTATIVE, inot: I1,
  ishl: I2, ishr: I2, ushr: I2,
  ieq: { ...I_COMPARISON, commutative: true }, ilt: I_COMPARISON, ult: I_COMPARISON,
  bit_count: I_TO_WORD, ufind_msb: I_TO_WORD, find_lsb: I_TO_WORD, bit_reverse: I1,
  u2u: I1, i2i: I1, i2imp: I1,

  fadd: F2_COMMUTATIVE, fmul: F2_COMMUTATIVE, fmin: F2_COMMUTATIVE, fmax: F2_COMMUTATIVE,
  ffma: { ...F2_COMMUTATIVE, operands: ["float", "float", "float"] },
  fdiv: F2, fpow: F2, feither: F2,
  fneg: F1, fabs: F1, ffloor: F1, fceil: F1, ftrunc: F1, fround_even: F1,
  fsqrt: F1, frsq: F1, fexp2: F1, flog2: F1, fsin: F1, fcos: F1,
  ldexp: { operands: ["float", "integer"], result: "float" },
  frexp_sig: F1, frexp_exp: { ...F_TO_I, resultWidth: 32 },
  feq: { ...F_COMPARISON, commutative: true }, flt: F_COMPARISON, fge: F_COMPARISON,
  f2f: F1, f2f_rtne: F1, f2f_rtz: F1, f2fmp: F1, f2i: F_TO_I, f2u: F_TO_I, i2f: I_TO_F, u2f: I_TO_F,

  select: { operands: ["bool", "any", "any"], result: "any" },
  defined_if: GUARD, assuming: GUARD,
  pack64: { operands: ["any", "any"], result: "any", resultWidth: 64 }, low32: HALF, high32: HALF,
};

function primitivesWhere(test: (signature: Signature) => boolean): ReadonlySet<string> {
  return new Set(Object.entries(SIGNATURES).flatMap(([name, signature]) => (test(signature) ? [name] : [])));
}

const TAKE_FLOATS = primitivesWhere(({ operands }) => operands.includes("float"));
const GIVE_FLOATS = primitivesWhere(({ result }) => result === "float");
const COMMUTATIVE = primitivesWhere(({ commutative }) => commutative === true);

/** These three are false of a name that is not a primitive's. */
export const takesFloats = (name: string): boolean => TAKE_FLOATS.has(name);
export const givesFloat = (name: string): boolean => GIVE_FLOATS.has(name);
export const isCommutative = (name: string): boolean => COMMUTATIVE.has(name);

export const isFloatPrimitive = (name: string): name is FloatPrimitive => takesFloats(name) || givesFloat(name);
