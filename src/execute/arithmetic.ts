import type { IntegerPrimitive } from "../nir/spec/alu/op.js";
import { doubtOfBits, doubtOfFloat, FIRM, isUndefined, LOOSE, UNDEFINED } from "../core/primitives/doubt.js";
import { integerFunction, isIntegerPrimitive, joinWords, wordOf, wrapBits } from "../core/primitives/integer.js";
import { floatStep } from "./float-arithmetic.js";
import { floatToIntegerStep, integerToFloatStep } from "./float-conversions.js";
import { originOf, type Environment } from "./lane.js";
import type { Arithmetic, Step } from "./step.js";

const MAX_SUGGESTIONS = 256;

/** Compiles one primitive to a function that applies it to a lane's bits and doubts. */
export function arithmeticStep(stmt: Arithmetic, widths: number[], around: Environment): Step {
  const step = plainStep(stmt, widths, around);
  switch (stmt.op) {
    case "ieq":
    case "ilt":
    case "ult":
    case "feq":
    case "flt":
    case "fge":
    case "isub":
    case "fadd":
      return suggesting(step, stmt, widths[stmt.args[0]], around);
    default:
      return step;
  }
}

function plainStep(stmt: Arithmetic, widths: number[], around: Environment): Step {
  const { op } = stmt;
  switch (op) {
    case "select":
      return selectStep(stmt);
    case "defined_if":
    case "assuming":
      return guardStep(stmt, widths, around);
    case "pack64":
      return packStep(stmt);
    case "low32":
    case "high32":
      return unpackStep(stmt);
    case "f2i":
    case "f2u":
      return floatToIntegerStep(op, stmt, widths, around);
    case "i2f":
    case "u2f":
      return integerToFloatStep(op, stmt, widths, around);
    case "i2imp":
      return narrowingStep(stmt, widths, around);
    case "u2u":
    case "i2i":
      return resizingStep(op, stmt, widths, around);
    default:
      return isIntegerPrimitive(op) ? integerStep(op, stmt, widths) : floatStep(op, stmt, widths, around);
  }
}

function suggesting(step: Step, { dst, op, args: [a, b] }: Arithmetic, width: number, around: Environment): Step {
  const weak = op === "isub" || op === "fadd";
  const isSum = op === "fadd";
  const isEquality = op === "ieq" || op === "feq";
  const signBit = width === 64 ? 1n << 63n : 2 ** (width - 1);
  return (lane) => {
    const { origins } = lane;
    const origin = origins[b] ?? origins[a];
    // Of a sum, only `x + -input` is likely to be a test.
    if (origin && (!isSum || origin.negated) && around.findings.suggestions.length < MAX_SUGGESTIONS && width >= 32) {
      const other = lane.bits[origins[b] ? a : b];
      const bits = !isSum && origin.negated ? wrapBits(BigInt(other) ^ BigInt(signBit), width) : other;
      around.findings.suggestions.push({ origin, bits, width, weak });
    }
    step(lane);
    if (isEquality && lane.bits[dst]) around.findings.equalities++;
  };
}

function integerStep(op: IntegerPrimitive, { dst, args }: Arithmetic, widths: number[]): Step {
  const [a, b = a] = args;
  const width = widths[a];
  const apply = integerFunction(op, width, widths[dst]);
  const absorbing = op === "iand" ? wrapBits(0, width) : op === "ior" ? wrapBits(-1, width) : undefined;
  return ({ bits, doubts }) => {
    const x = bits[a], y = bits[b], dx = doubts[a], dy = doubts[b]; // prettier-ignore
    bits[dst] = apply(x, y);
    const settled = dx === FIRM ? dy === FIRM || x === absorbing : dy === FIRM && y === absorbing;
    doubts[dst] = settled ? FIRM : doubtOfBits(dx, x, width) + doubtOfBits(dy, y, widths[b]);
  };
}

function narrowingStep(stmt: Arithmetic, widths: number[], around: Environment): Step {
  const [step, [a]] = [integerStep("i2imp", stmt, widths), stmt.args];
  return (lane) => {
    const value = (lane.bits[a] as number) | 0;
    if (value < 0 || value > 0x7fff) (around.findings.precision.narrowed ??= new Set()).add(value);
    step(lane);
  };
}

/** Mesa removes an `i2imp` together with either kind of extension, so the wrong kind has two allowed results. */
function resizingStep(op: "u2u" | "i2i", stmt: Arithmetic, widths: number[], around: Environment): Step {
  const [step, [a]] = [integerStep(op, stmt, widths), stmt.args];
  if (widths[a] !== 16 || widths[stmt.dst] < 32) return step;
  return (lane) => {
    step(lane);
    if (around.findings.precision.isExtensionOpen(lane.bits[a] as number, op === "i2i")) lane.doubts[stmt.dst] += LOOSE;
  };
}

function selectStep({ dst, args: [condition, a, b] }: Arithmetic): Step {
  return ({ bits, doubts, origins }) => {
    const chosen = bits[condition] ? a : b;
    bits[dst] = bits[chosen];
    origins[dst] = origins[chosen];
    if (doubts[condition] === FIRM) doubts[dst] = doubts[chosen];
    else if (bits[a] === bits[b] && doubts[a] === doubts[b]) doubts[dst] = doubts[a];
    else doubts[dst] = isUndefined(doubts[condition] + doubts[chosen]) ? UNDEFINED : LOOSE;
  };
}

function guardStep({ dst, op, args: [condition, value] }: Arithmetic, widths: number[], around: Environment): Step {
  return ({ bits, doubts, origins }) => {
    bits[dst] = bits[value];
    doubts[dst] = doubts[value];
    origins[dst] = origins[value];
    if (bits[condition] && doubts[condition] === FIRM) return;
    around.findings.strayed = true;
    if (op === "assuming" && !around.grantsAssumptions) return;
    doubts[dst] = bits[condition] && !isUndefined(doubts[value]) ? doubts[condition] : UNDEFINED;
    if (!bits[condition] && op === "defined_if") bits[dst] = around.garbage(widths[dst]);
  };
}

function packStep({ dst, args: [low, high] }: Arithmetic): Step {
  return ({ bits, doubts, origins }) => {
    bits[dst] = joinWords(bits[low], bits[high]);
    const halvesOfOneDouble = doubts[low] < 0 && doubts[low] === doubts[high];
    doubts[dst] = halvesOfOneDouble
      ? -doubts[low]
      : doubtOfBits(doubts[low], bits[low], 32) + doubtOfBits(doubts[high], bits[high], 32);
    const lower = origins[low];
    const upper = origins[high];
    origins[dst] = lower && upper && originOf(lower.cell, upper.high ?? upper.cell);
  };
}

function unpackStep({ dst, op, args: [a] }: Arithmetic): Step {
  const isHigh = op === "high32";
  return ({ bits, doubts, origins }) => {
    bits[dst] = wordOf(bits[a], isHigh ? 1 : 0);
    const bounded = doubtOfFloat(doubts[a]) < LOOSE;
    doubts[dst] = doubts[a] > 0 && bounded ? -doubts[a] : doubts[a];
    const origin = origins[a];
    origins[dst] = origin?.high && !origin.negated ? originOf(isHigh ? origin.high : origin.cell) : undefined;
  };
}
