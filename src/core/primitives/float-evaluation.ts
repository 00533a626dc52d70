import type { FloatRules } from "../../nir/decode/float-rules.js";
import { Unsupported, type Bits } from "../program.js";
import { FORMATS, isDenormal, isNegative, roundExact, type FloatFormat, type Rounding } from "./float-format.js";
import { FLOAT_RULES, type FloatArithmetic, type FloatOperands, type FloatRule } from "./float.js";
import { wrapBits } from "./integer.js";

export function formatOf(width: number): FloatFormat {
  if (!FORMATS[width]) throw new Unsupported(`${width}-bit floats`);
  return FORMATS[width];
}

function flushed(value: number, format: FloatFormat): number {
  if (!isDenormal(value, format)) return value;
  return isNegative(value) ? -0 : 0;
}

/**
 * The bits of one float primitive under the shader's rounding and denormal modes, for the executor and the prover alike.
 * Its fields hold the operands and result of the last evaluation, so that none allocates.
 */
export class FloatEvaluation implements FloatOperands {
  // Fractions from the start, so that the fields are stored unboxed.
  a = 0.5;
  b = 0.5;
  c = 0.5;
  da = 0.5;
  db = 0.5;
  dc = 0.5;
  result = 0.5;
  /** Whether a denormal operand or result was replaced by zero. */
  hasFlushed = false;
  readonly rule: FloatRule;
  readonly source: FloatFormat;
  readonly format: FloatFormat;
  readonly rounding: Rounding;
  /** The rounding mode, if the opcode or the header names one. */
  readonly statedRounding: Rounding | undefined;
  readonly denormalsIn: FloatRules["denormals"][number];
  readonly denormalsOut: FloatRules["denormals"][number];
  readonly discrete: boolean;

  constructor(
    readonly op: FloatArithmetic,
    operandWidth: number,
    resultWidth: number,
    readonly rules: FloatRules,
  ) {
    this.rule = FLOAT_RULES[op];
    this.discrete = this.rule.discrete ?? false;
    const width = this.discrete ? operandWidth : resultWidth;
    this.source = formatOf(operandWidth);
    this.format = formatOf(width);
    this.statedRounding = this.rule.rounding ?? rules.rounding[width];
    this.rounding = this.statedRounding ?? "rte";
    this.denormalsIn = rules.denormals[operandWidth];
    this.denormalsOut = rules.denormals[width];
  }

  /** An operand that the primitive lacks must repeat the first. */
  evaluate(a: Bits, b: Bits, c: Bits): Bits {
    const { source, format } = this;
    this.a = source.decode(a);
    this.b = this.op === "ldexp" ? (b as number) | 0 : b === a ? this.a : source.decode(b);
    this.c = c === a ? this.a : source.decode(c);
    this.hasFlushed = false;
    if (this.denormalsIn === "flush") {
      this.hasFlushed = isDenormal(this.a, source) || isDenormal(this.b, source) || isDenormal(this.c, source);
      this.a = flushed(this.a, source);
      this.b = flushed(this.b, source);
      this.c = flushed(this.c, source);
    }
    this.result = this.rule.value(this);
    if (this.discrete) return this.result >>> 0;
    this.result = format.round(this.result);
    if (this.denormalsOut === "flush" && isDenormal(this.result, format)) {
      this.hasFlushed = true;
      this.result = flushed(this.result, format);
    }
    return format.encode(this.result);
  }
}

/** `f2i` or `f2u`, which has no value out of range. */
export function floatToInteger(op: "f2i" | "f2u", width: number): (value: number) => Bits | undefined {
  const [lowest, limit] = op === "f2i" ? [-(2 ** (width - 1)), 2 ** (width - 1)] : [0, 2 ** width];
  return (value) => {
    const whole = Math.trunc(value);
    return whole >= lowest && whole < limit ? wrapBits(whole, width) : undefined;
  };
}

/** The integer that `i2f` or `u2f` takes its operand for. */
export function integerValue(op: "i2f" | "u2f", bits: Bits, width: number): number | bigint {
  if (op === "u2f") return bits;
  return typeof bits === "bigint" ? BigInt.asIntN(64, bits) : (bits << (32 - width)) >> (32 - width);
}

export function roundInteger(whole: number | bigint, format: FloatFormat, rounding: Rounding = "rte"): number {
  if (typeof whole === "number" && rounding === "rte") return format.round(whole);
  return roundExact(format, BigInt(whole), 0, rounding);
}
