import { NO_FLOAT_FLAGS } from "../../nir/decode/float-rules.js";
import {
  FloatEvaluation,
  floatToInteger,
  formatOf,
  integerValue,
  roundInteger,
} from "../../core/primitives/float-evaluation.js";
import { integerFunction, isIntegerPrimitive, joinWords, wordOf, wrapBits } from "../../core/primitives/integer.js";
import type { IntegerPrimitive } from "../../nir/spec/alu/op.js";
import type { Bits } from "../../core/program.js";
import type { Head, Op } from "./graph.js";

type Computation = (operands: Bits[]) => Bits;

const compiled = new Map<Op, { name: string; width: number; operandWidth: number; run: Computation }[]>();

function compile(op: Exclude<Op, IntegerPrimitive>, head: Head, from: number): Computation {
  const { width, name, rules = NO_FLOAT_FLAGS } = head;
  switch (op) {
    case "const":
    case "unknown":
    case "cases":
      throw new Error(`${op} is not an operation on bits`);
    case "branch":
    case "select":
      return ([condition, a, b]) => (condition ? a : b);
    case "defined_if":
    case "assuming":
      return ([, value]) => value;
    case "pack64":
      return ([low, high]) => joinWords(low, high);
    case "low32":
      return ([a]) => wordOf(a, 0);
    case "high32":
      return ([a]) => wordOf(a, 1);
    case "f2i":
    case "f2u": {
      const [format, convert] = [formatOf(from), floatToInteger(op, width)];
      return ([a]) => convert(format.decode(a)) ?? wrapBits(0, width);
    }
    case "f2i_fits":
    case "f2u_fits": {
      const [format, convert] = [formatOf(from), floatToInteger(op === "f2i_fits" ? "f2i" : "f2u", Number(name))];
      return ([a]) => Number(convert(format.decode(a)) !== undefined);
    }
    case "i2f":
    case "u2f": {
      const format = formatOf(width);
      return ([a]) => format.encode(roundInteger(integerValue(op, a, from), format, rules.rounding[width]));
    }
    default: {
      const evaluation = new FloatEvaluation(op, from, width, rules);
      return ([a, b = a, c = a]) => evaluation.evaluate(a, b, c);
    }
  }
}

/** An operation on known bits. Sums and bitwise operations take any number of operands. */
export function compute(head: Head, widths: number[], operands: Bits[]): Bits {
  const { op, width, name = "" } = head;
  if (isIntegerPrimitive(op)) {
    const apply = integerFunction(op, widths[0], width);
    return operands.length === 1 ? apply(operands[0], operands[0]) : operands.reduce((a, b) => apply(a, b));
  }
  const known = compiled.get(op) ?? compiled.set(op, []).get(op)!;
  for (const each of known)
    if (each.width === width && each.operandWidth === widths[0] && each.name === name) return each.run(operands);
  known.push({ name, width, operandWidth: widths[0], run: compile(op, head, widths[0]) });
  return known[known.length - 1].run(operands);
}
