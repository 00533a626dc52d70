import {
  doubtOfBits,
  doubtOfFloat,
  FIRM,
  isUndefined,
  LOOSE,
  TINY,
  UNDEFINED,
  type Doubt,
} from "../primitives/doubt.js";
import { FORMATS, isNegative, roundExact, type FloatFormat } from "../primitives/float-format.js";
import { FLOAT_RULES, type FloatOperands, type FloatRule } from "../primitives/float.js";
import { wrapBits } from "../primitives/integer.js";
import { Unsupported, type FloatRules } from "../program.js";
import type { Arithmetic, Step } from "./arithmetic.js";
import { originOf, type Surroundings } from "./lane.js";

/** The relative error granted to each inexact operation: four roundings, to leave room for its being rewritten. */
const unitError = (format: FloatFormat): number => (format.precision === 11 ? 2 ** -10 : 2 ** (2 - format.precision));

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

export function floatStep({ dst, op, args, rules }: Arithmetic, widths: number[]): Step {
  const rule = FLOAT_RULES[op as keyof typeof FLOAT_RULES];
  const [a, b = a, c = a] = args;
  const [width, resultWidth] = [widths[a], rule.discrete ? widths[a] : widths[dst]];
  const [source, format] = [formatOf(width), formatOf(resultWidth)];
  const stated = op === "f2f_rtz" ? "rtz" : op === "f2f_rtne" ? "rte" : rules.rounding[resultWidth];
  const [denormalsIn, denormalsOut] = [rules.denormals[width], rules.denormals[resultWidth]];
  const reorderable = !rules.exact && rule.magnitude !== undefined && width === resultWidth && !rule.discrete;
  const [huge, minute] = [extremeMagnitude(format), 1 / extremeMagnitude(format)];
  const isOrdering = /^f(eq|lt|ge|min|max)$/.test(op);
  const pinnedRule = op === "f2f" && stated ? FLOAT_RULES.f2f_rtne : rule;
  const x: FloatOperands = { a: 0, b: 0, c: 0, da: 0, db: 0, dc: 0, format, rounding: stated ?? "rte" };

  const [widens, negates] = [op === "f2f" && width === 32 && resultWidth === 64, op === "fneg"];

  const isOrdinary = (value: number): boolean => value === 0 || (Math.abs(value) < huge && Math.abs(value) > minute);
  const isFreeOperand = (value: number): boolean =>
    !(isOrdinary(value) && width === resultWidth) && (reorderable || isFree(value, source, rules, denormalsIn));

  return ({ bits, doubts, origins }) => {
    x.a = source.decode(bits[a]);
    x.b = op === "ldexp" ? (bits[b] as number) | 0 : b === a ? x.a : source.decode(bits[b]);
    x.c = c === a ? x.a : source.decode(bits[c]);
    x.da = doubtOfFloat(doubts[a]);
    x.db = op === "ldexp" ? doubtOfBits(doubts[b], bits[b], 32) : doubtOfFloat(doubts[b]);
    x.dc = doubtOfFloat(doubts[c]);

    const unrounded = rule.value(x);
    let result = rule.discrete ? unrounded : format.round(unrounded);
    if (denormalsOut === "flush" && rule.magnitude && isDenormal(result, format)) result = isNegative(result) ? -0 : 0;
    bits[dst] = rule.discrete ? result >>> 0 : format.encode(result);
    if (widens || negates) {
      const from = origins[a];
      origins[dst] = from && originOf(from.cell, from.high, from.negated !== negates, from.widened || widens);
    }

    const slack = x.da + x.db + x.dc;
    if (!(slack < LOOSE)) return void (doubts[dst] = slack);
    // No rewriting makes an infinity compare with an ordinary number in another way.
    const onlyCompares =
      isOrdering && (Math.abs(x.a) === Infinity ? isOrdinary(x.b) : Math.abs(x.b) === Infinity && isOrdinary(x.a));
    const free = onlyCompares
      ? !rule.discrete && !isOrdinary(result)
      : isFreeOperand(x.a) ||
        isFreeOperand(x.b) ||
        isFreeOperand(x.c) ||
        (!rule.discrete && !isOrdinary(result) && (reorderable || isFree(result, format, rules, denormalsOut)));
    // However a sum or product is regrouped, a NaN that must be preserved stays one.
    const staysNan =
      rules.preserveNan &&
      rules.preserveInf &&
      slack === 0 &&
      Number.isNaN(result) &&
      !Number.isFinite(x.a + x.b + x.c);
    if (staysNan && rule.exactOnShort) return void (doubts[dst] = TINY);
    if (free) return void (doubts[dst] = LOOSE);

    const spread = slack > 0 || op === "feither" ? rule.spread(x, result) : 0;
    const error = (spread >= 0 ? spread : LOOSE) + ownError(pinnedRule, x, result, rules.exact, slack > 0);
    if (error > 0 || rule.discrete) doubts[dst] = error;
    else if (result === 0)
      doubts[dst] = rules.preserveSignedZero && doubts[a] + doubts[b] + doubts[c] === 0 ? FIRM : TINY;
    else doubts[dst] = reorderable || doubts[a] === TINY || Number.isNaN(result) ? TINY : FIRM;
  };
}

export function floatToIntegerStep({ dst, op, args: [a] }: Arithmetic, widths: number[], around: Surroundings): Step {
  const [format, width] = [formatOf(widths[a]), widths[dst]];
  const [lowest, limit] = op === "f2i" ? [-(2 ** (width - 1)), 2 ** (width - 1)] : [0, 2 ** width];
  return ({ bits, doubts }) => {
    const [value, slack] = [format.decode(bits[a]), doubtOfFloat(doubts[a])];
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
