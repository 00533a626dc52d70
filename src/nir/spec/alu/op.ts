import type { BaseType } from "../../tree/types.js";

/**
 * The scalar operations that every opcode is defined in. The executor and the prover each give meaning to these alone,
 * so they cannot disagree about an opcode without disagreeing about a primitive.
 */
export type Primitive = IntegerPrimitive | FloatPrimitive | ChoicePrimitive;

/**
 * Shift counts are 32 bits wide and wrap at the width. Division by zero gives 0; opcodes mark it undefined. `i2imp`
 * narrows as `u2u` does, but a later extension may give back the original value.
 */
export type IntegerPrimitive =
  | "iadd" | "isub" | "imul" | "umul_high" | "imul_high" | "udiv" | "umod" | "idiv" | "irem"
  | "iand" | "ior" | "ixor" | "inot" | "ishl" | "ishr" | "ushr"
  | "ieq" | "ilt" | "ult"
  | "bit_count" | "bit_reverse" | "ufind_msb" | "find_lsb"
  | "u2u" | "i2i" | "i2imp"; // prettier-ignore

/** `f2i` and `f2u` are undefined out of range. `feither(a, b)` is `a`, but `b` would be as right. */
export type FloatPrimitive =
  | "fadd" | "fmul" | "ffma" | "fdiv" | "fneg" | "fabs" | "fmin" | "fmax" | "feither"
  | "ffloor" | "fceil" | "ftrunc" | "fround_even"
  | "fsqrt" | "frsq" | "fexp2" | "flog2" | "fpow" | "fsin" | "fcos"
  | "ldexp" | "frexp_sig" | "frexp_exp"
  | "feq" | "flt" | "fge"
  | "f2f" | "f2f_rtne" | "f2f_rtz" | "f2fmp" | "f2i" | "f2u" | "i2f" | "u2f"; // prettier-ignore

/**
 * `defined_if(condition, x)` is `x`, or else undefined. `assuming(condition, x)` is a precondition that the older shader
 * grants and the newer need not restate: undefined in *before* when it fails, and plain `x` when *after* is executed.
 * A proof must still show that those in *after* hold.
 */
export type ChoicePrimitive = "select" | "defined_if" | "assuming" | "pack64" | "low32" | "high32";

/** A handle on one scalar. */
export type Scalar = number;

/** What an opcode's definition is written against. */
export interface Scalars {
  bitsOf(value: Scalar): number;
  /** Negative values wrap. */
  int(value: number | bigint, bits: number): Scalar;
  float(value: number, bits: number): Scalar;
  op(name: Primitive, ...args: Scalar[]): Scalar;
  /** For the primitives whose result width the caller chooses. */
  convert(name: Primitive, value: Scalar, bits: number): Scalar;
  /** Records what a value was joined from, for a consumer that takes it apart again. */
  readonly parts?: Map<Scalar, Scalar[]>;
}

export interface Operand {
  type: BaseType;
  /** 0 stands for the operation's own width. */
  bits: number;
  /** 0 for an operation that works component by component. */
  components: number;
}

export interface AluOp {
  srcs: Operand[];
  dest: Operand;
  /** Mesa lowers it in more than one way even when it is marked exact. */
  neverExact?: boolean;
  /** What it means when marked exact, if that rules out one of those ways. */
  strictly?: AluOp;
  /** All `count` components of the result, from all components of each source. */
  define(s: Scalars, srcs: Scalar[][], count: number, bits: number): Scalar[];
}

export type AluTable = Record<string, AluOp>;

const TYPES: Record<string, BaseType> = { f: "float", i: "int", u: "uint", b: "bool" };

/** A signature reads `f32x2 u -> b1`: type letter, optional width, optional component count. */
function parseSignature(signature: string): Pick<AluOp, "srcs" | "dest"> {
  const operands = signature
    .split(" ")
    .filter((word) => word !== "->")
    .map((word): Operand => {
      const [bits, components] = word.slice(1).split("x");
      return { type: TYPES[word[0]], bits: Number(bits), components: Number(components ?? 0) };
    });
  return { srcs: operands.slice(0, -1), dest: operands[operands.length - 1] };
}

export type ScalarRule = (s: Scalars, ...args: Scalar[]) => Scalar;

function applyAt(i: number, rule: ScalarRule, s: Scalars, srcs: Scalar[][]): Scalar {
  if (srcs.length === 1) return rule(s, srcs[0][i]);
  return srcs.length === 2 ? rule(s, srcs[0][i], srcs[1][i]) : rule(s, ...componentsAt(i, srcs));
}

const componentsAt = (i: number, srcs: Scalar[][]): Scalar[] => srcs.map((src) => src[i]);

/** An operation that treats each component alike. */
export function each(signature: string, rule: ScalarRule): AluOp {
  return {
    ...parseSignature(signature),
    define(s, srcs, count) {
      const result = [applyAt(0, rule, s, srcs)];
      for (let i = 1; i < count; i++) result.push(applyAt(i, rule, s, srcs));
      return result;
    },
  };
}

/** An operation on whole vectors. A single result fills every component. */
export function whole(signature: string, rule: (s: Scalars, ...srcs: Scalar[][]) => Scalar | Scalar[]): AluOp {
  return {
    ...parseSignature(signature),
    define(s, srcs, count) {
      const result = rule(s, ...srcs);
      return Array.isArray(result) ? result : new Array<Scalar>(count).fill(result);
    },
  };
}

export function primitive(signature: string, name: Primitive): AluOp {
  return each(signature, (s, ...args) => s.op(name, ...args));
}

export function neverExact(op: AluOp): AluOp {
  return { ...op, neverExact: true };
}

export const VECTOR_SIZES = [2, 3, 4, 5, 8, 16];
