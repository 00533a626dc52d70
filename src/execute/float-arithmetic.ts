import type { Primitive } from "../nir/spec/alu/op.js";
import {
  doubtOfBits,
  doubtOfFloat,
  FIRM,
  isUndefined,
  LOOSE,
  TINY,
  UNDEFINED,
  type Doubt,
} from "../core/primitives/doubt.js";
import { FORMATS, isNegative, roundExact, type FloatFormat, type Rounding } from "../core/primitives/float-format.js";
import { FLOAT_RULES, type FloatOperands, type FloatRule } from "../core/primitives/float.js";
import { wrapBits } from "../core/primitives/integer.js";
import { Unsupported, type FloatRules, type Reg } from "../core/program.js";
import type { Arithmetic, Step } from "./arithmetic.js";
import { originOf, type Registers, type Surroundings } from "./lane.js";

/** The relative error granted to each inexact operation: four roundings, to leave room for its being rewritten. */
const unitError = ({ precision }: FloatFormat): number =>
  precision === 11 ? 2 ** -10 : precision === 24 ? 2 ** -22 : 2 ** -51;

/** Beyond this magnitude or its inverse, reassociating a few operations may overflow or underflow. */
const extremeMagnitude = (format: FloatFormat): number => ({ 11: 2 ** 14, 24: 2 ** 70 })[format.precision] ?? 2 ** 300;

function formatOf(width: number): FloatFormat {
  if (!FORMATS[width]) throw new Unsupported(`${width}-bit floats`);
  return FORMATS[width];
}

/** A number with so few digits that sums and products of such numbers are exact in any order. */
function isShort(value: number, format: FloatFormat): boolean {
  const isHalf = format.precision === 11;
  const scaled = Math.abs(value) * (isHalf ? 4 : 1024);
  if (scaled > (isHalf ? 32 : 2 ** 21) || (scaled | 0) !== scaled) return false;
  return scaled === 0 || scaled / (scaled & -scaled) < 2048;
}

const isDenormal = (value: number, format: FloatFormat): boolean =>
  value !== 0 && Math.abs(value) < format.smallestNormal;

/** Whether the rules say nothing about an operation that meets this value. */
function isFree(value: number, format: FloatFormat, rules: FloatRules, denormals: string | undefined): boolean {
  if (Number.isNaN(value)) return !rules.preserveNan;
  if (!Number.isFinite(value)) return !rules.preserveInf;
  return denormals !== "preserve" && isDenormal(value, format);
}

/** The error that the operation itself may add. */
function ownError(rule: FloatRule, x: FloatOperands, result: number, exact: boolean, hasSlack: boolean): Doubt {
  if (!rule.magnitude) return 0;
  const { format } = x;
  if (!hasSlack) {
    if (exact && rule.pinned?.(x, result)) return 0;
    const short = rule.exactOnShort && isShort(x.a, format) && isShort(x.b, format) && isShort(x.c, format);
    if (short && isShort(result, format) && rule.exactOnShort?.(x)) return 0;
  }
  const error = rule.magnitude(x, result) * unitError(format);
  return error >= 0 ? error : LOOSE;
}

/** One float operation of a program. Its fields are the operands of the lane that it is working on. */
class FloatOperation implements FloatOperands {
  // Fractions from the start, so that the fields are stored unboxed.
  a = 0.5;
  b = 0.5;
  c = 0.5;
  da = 0.5;
  db = 0.5;
  dc = 0.5;
  readonly format: FloatFormat;
  readonly rounding: Rounding;

  private readonly rule: FloatRule;
  private readonly pinnedRule: FloatRule;
  private readonly rules: FloatRules;
  private readonly op: Primitive;
  private readonly dst: Reg;
  private readonly args: [Reg, Reg, Reg];
  private readonly source: FloatFormat;
  private readonly denormalsIn: string | undefined;
  private readonly denormalsOut: string | undefined;
  private readonly discrete: boolean;
  private readonly reorderable: boolean;
  private readonly isOrdering: boolean;
  private readonly huge: number;
  private readonly minute: number;

  constructor({ dst, op, args: [a, b = a, c = a], rules }: Arithmetic, widths: number[]) {
    const rule = FLOAT_RULES[op as keyof typeof FLOAT_RULES];
    const [width, resultWidth] = [widths[a], rule.discrete ? widths[a] : widths[dst]];
    const stated = op === "f2f_rtz" ? "rtz" : op === "f2f_rtne" ? "rte" : rules.rounding[resultWidth];
    this.format = formatOf(resultWidth);
    this.rounding = stated ?? "rte";
    this.rule = rule;
    this.pinnedRule = op === "f2f" && stated ? FLOAT_RULES.f2f_rtne : rule;
    this.rules = rules;
    this.op = op;
    this.dst = dst;
    this.args = [a, b, c];
    this.source = formatOf(width);
    this.denormalsIn = rules.denormals[width];
    this.denormalsOut = rules.denormals[resultWidth];
    this.discrete = rule.discrete ?? false;
    this.reorderable = !rules.exact && rule.magnitude !== undefined && width === resultWidth && !rule.discrete;
    this.isOrdering = /^f(eq|lt|ge|min|max)$/.test(op);
    this.huge = extremeMagnitude(this.format);
    this.minute = 1 / this.huge;
  }

  run(lane: Registers): void {
    const { bits, doubts } = lane;
    const { op, dst, source, format } = this;
    const a = this.args[0], b = this.args[1], c = this.args[2]; // prettier-ignore
    this.a = source.decode(bits[a]);
    this.b = op === "ldexp" ? (bits[b] as number) | 0 : b === a ? this.a : source.decode(bits[b]);
    this.c = c === a ? this.a : source.decode(bits[c]);
    this.da = doubtOfFloat(doubts[a]);
    this.db = op === "ldexp" ? doubtOfBits(doubts[b], bits[b], 32) : doubtOfFloat(doubts[b]);
    this.dc = c === a ? this.da : doubtOfFloat(doubts[c]);

    const unrounded = this.rule.value(this);
    let result = this.discrete ? unrounded : format.round(unrounded);
    if (this.denormalsOut === "flush" && this.rule.magnitude && isDenormal(result, format))
      result = isNegative(result) ? -0 : 0;
    bits[dst] = this.discrete ? result >>> 0 : format.encode(result);
    if (op === "fneg" || op === "f2f") this.passOrigin(lane);

    const slack = this.da + this.db + this.dc;
    doubts[dst] = slack < LOOSE ? this.doubtOf(result, slack, doubts) : slack;
  }

  private passOrigin({ origins }: Registers): void {
    const negates = this.op === "fneg";
    if (!negates && (this.source !== FORMATS[32] || this.format !== FORMATS[64])) return;
    const from = origins[this.args[0]];
    origins[this.dst] = from && originOf(from.cell, from.high, from.negated !== negates, from.widened || !negates);
  }

  private doubtOf(result: number, slack: number, doubts: Float64Array): Doubt {
    const { rule, rules, args, huge, minute } = this;
    const a = Math.abs(this.a), b = Math.abs(this.b), c = Math.abs(this.c), r = Math.abs(result); // prettier-ignore
    const isUsual =
      this.source === this.format && a < huge && b < huge && c < huge && r < huge &&
      (a > minute || a === 0) && (b > minute || b === 0) && (c > minute || c === 0) && (r > minute || r === 0); // prettier-ignore
    if (!isUsual) {
      // However a sum or product is regrouped, a NaN that must be preserved stays one.
      const keepsSpecials = rules.preserveNan && rules.preserveInf && slack === 0;
      const staysNan = keepsSpecials && Number.isNaN(result) && !Number.isFinite(this.a + this.b + this.c);
      if (staysNan && rule.exactOnShort) return TINY;
      if (this.isLeftOpen(result)) return LOOSE;
    }

    const spread = slack > 0 || this.op === "feither" ? rule.spread(this, result) : 0;
    const error = (spread >= 0 ? spread : LOOSE) + ownError(this.pinnedRule, this, result, rules.exact, slack > 0);
    if (error > 0 || this.discrete) return error;
    if (result === 0)
      return rules.preserveSignedZero && doubts[args[0]] + doubts[args[1]] + doubts[args[2]] === 0 ? FIRM : TINY;
    return this.reorderable || doubts[args[0]] === TINY || Number.isNaN(result) ? TINY : FIRM;
  }

  private isLeftOpen(result: number): boolean {
    const { a, b, c } = this;
    const isOddResult = !this.discrete && !this.isOrdinary(result);
    // No rewriting makes an infinity compare with an ordinary number in another way.
    const onlyCompares =
      this.isOrdering &&
      (Math.abs(a) === Infinity ? this.isOrdinary(b) : Math.abs(b) === Infinity && this.isOrdinary(a));
    if (onlyCompares) return isOddResult;
    return (
      this.isFreeOperand(a) ||
      this.isFreeOperand(b) ||
      this.isFreeOperand(c) ||
      (isOddResult && (this.reorderable || isFree(result, this.format, this.rules, this.denormalsOut)))
    );
  }

  private isOrdinary(value: number): boolean {
    return value === 0 || (Math.abs(value) < this.huge && Math.abs(value) > this.minute);
  }

  private isFreeOperand(value: number): boolean {
    if (this.source === this.format && this.isOrdinary(value)) return false;
    return this.reorderable || isFree(value, this.source, this.rules, this.denormalsIn);
  }
}

export function floatStep(stmt: Arithmetic, widths: number[]): Step {
  const operation = new FloatOperation(stmt, widths);
  return (lane) => operation.run(lane);
}

export function floatToIntegerStep({ dst, op, args: [a] }: Arithmetic, widths: number[], around: Surroundings): Step {
  const [format, width] = [formatOf(widths[a]), widths[dst]];
  const [lowest, limit] = op === "f2i" ? [-(2 ** (width - 1)), 2 ** (width - 1)] : [0, 2 ** width];
  return ({ bits, doubts }) => {
    const value = format.decode(bits[a]);
    const slack = doubtOfFloat(doubts[a]);
    const whole = Math.trunc(value);
    const inRange = whole >= lowest && whole < limit;
    bits[dst] = inRange ? wrapBits(whole, width) : around.garbage(width);
    if (!inRange || isUndefined(slack)) doubts[dst] = UNDEFINED;
    else doubts[dst] = Math.trunc(value - slack) === Math.trunc(value + slack) ? FIRM : LOOSE;
  };
}

export function integerToFloatStep({ dst, op, args: [a], rules }: Arithmetic, widths: number[]): Step {
  const [width, format] = [widths[a], formatOf(widths[dst])];
  const rounding = rules.rounding[widths[dst]] ?? "rte";
  const spare = 32 - width;
  return ({ bits, doubts }) => {
    const raw = bits[a];
    const signed = typeof raw === "bigint" ? BigInt.asIntN(64, raw) : (raw << spare) >> spare;
    const whole = op === "i2f" ? signed : raw;
    const result =
      typeof whole === "number" && rounding === "rte"
        ? format.round(whole)
        : roundExact(format, BigInt(whole), 0, rounding);
    bits[dst] = format.encode(result);
    // Only the loose comparison tells whether a bigint and a number are the same number.
    const error = result == whole || rules.exact ? 0 : Math.abs(result) * unitError(format);
    doubts[dst] = doubtOfBits(doubts[a], raw, width) + error;
  };
}
