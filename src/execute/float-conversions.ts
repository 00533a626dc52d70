import { doubtOfBits, doubtOfFloat, FIRM, isUndefined, LOOSE, TINY, UNDEFINED } from "../core/primitives/doubt.js";
import { floatToInteger, formatOf, integerValue, roundInteger } from "../core/primitives/float-evaluation.js";
import { isDenormal } from "../core/primitives/float-format.js";
import { unitError } from "./float-error.js";
import type { Environment } from "./lane.js";
import { EXACTNESS, GUARANTEE, guaranteesOf, ROUNDING } from "./precision-log.js";
import type { Arithmetic, Step } from "./step.js";

export function floatToIntegerStep(op: "f2i" | "f2u", stmt: Arithmetic, widths: number[], around: Environment): Step {
  const { dst, args: [a] } = stmt; // prettier-ignore
  const [format, width] = [formatOf(widths[a]), widths[dst]];
  const convert = floatToInteger(op, width);
  return ({ bits, doubts }) => {
    const value = format.decode(bits[a]);
    const slack = doubtOfFloat(doubts[a]);
    const whole = convert(value);
    if (isDenormal(value, format)) around.findings.precision.readsDenormal = true;
    bits[dst] = whole ?? around.garbage(width);
    if (whole === undefined || isUndefined(slack)) doubts[dst] = UNDEFINED;
    else doubts[dst] = Math.trunc(value - slack) === Math.trunc(value + slack) ? FIRM : LOOSE;
  };
}

export function integerToFloatStep(op: "i2f" | "u2f", stmt: Arithmetic, widths: number[], around: Environment): Step {
  const { dst, args: [a], rules, line } = stmt; // prettier-ignore
  const [width, format] = [widths[a], formatOf(widths[dst])];
  const rounding = rules.rounding[widths[dst]];
  const holds = guaranteesOf(rules, rounding, false);
  const isPinned = rules.noContract && !rules.approximate;
  return ({ bits, doubts }) => {
    const { precision } = around.findings;
    const raw = bits[a];
    const whole = integerValue(op, raw, width);
    const result = roundInteger(whole, format, rounding);
    const magnitude = Math.abs(result);
    bits[dst] = format.encode(result);
    const isOpen = width === 16 && precision.isExtensionOpen(raw as number, op === "i2f");
    doubts[dst] = doubtOfBits(doubts[a], raw, width) + (isOpen ? LOOSE : FIRM);
    if (doubts[dst] !== FIRM) return;

    // Only the loose comparison tells whether a bigint and a number are the same number.
    if (result == whole && result !== 0) return;
    const needs = result === 0 ? GUARANTEE.signedZero : magnitude === Infinity ? GUARANTEE.inf : EXACTNESS | ROUNDING;
    precision.record(Number(whole), magnitude, needs, holds, line);
    // For real numbers, converting to an integer and back is truncation, which keeps the sign.
    if (result === 0 && rules.preserveSignedZero && !rules.noTransform) precision.contested |= GUARANTEE.signedZero;
    if (result === 0) doubts[dst] = rules.preserveSignedZero ? FIRM : TINY;
    else if (magnitude === Infinity) doubts[dst] = isPinned && rules.preserveInf ? FIRM : LOOSE;
    else if (!isPinned) doubts[dst] = magnitude * unitError(format);
  };
}
