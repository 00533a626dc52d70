import type { Primitive } from "../../nir/spec/alu/op.js";
import { arithmeticStep } from "../../execute/arithmetic.js";
import { NO_FLOAT_FLAGS } from "../../execute/formula.js";
import { Findings, newRegisters, type Surroundings } from "../../execute/lane.js";
import { isUndefined } from "../../core/primitives/doubt.js";
import { integerFunction, isIntegerPrimitive, wrapBits } from "../../core/primitives/integer.js";
import type { Bits } from "../../core/program.js";
import type { Head } from "./graph.js";

type Computation = (operands: Bits[]) => Bits;

const AROUND: Surroundings = {
  findings: new Findings(),
  grantsAssumptions: false,
  garbage: (width) => wrapBits(0, width),
};

const compiled = new Map<string, { name: string; width: number; operandWidth: number; run: Computation }[]>();

function compile({ op, width, name, rules = NO_FLOAT_FLAGS }: Head, widths: number[]): Computation {
  const asksRange = op === "f2i_fits" || op === "f2u_fits";
  const dst = widths.length;
  const stmt = { dst, op: op.replace("_fits", "") as Primitive, args: widths.map((_, i) => i), rules };
  const step = arithmeticStep(stmt, [...widths, asksRange ? Number(name) : width], AROUND);
  const registers = newRegisters([...widths, width], new Map());
  const { doubts } = registers;
  return (operands) => {
    for (let i = 0; i < dst; i++) registers.bits[i] = operands[i];
    step(registers);
    return asksRange ? Number(!isUndefined(doubts[dst])) : registers.bits[dst];
  };
}

/** An operation on known bits, by the executor's own code. Sums and bitwise operations take any number of operands. */
export function compute(head: Head, widths: number[], operands: Bits[]): Bits {
  if (isIntegerPrimitive(head.op)) {
    const apply = integerFunction(head.op, widths[0], head.width);
    return operands.length === 1 ? apply(operands[0], operands[0]) : operands.reduce((a, b) => apply(a, b));
  }
  const { op, width, name = "" } = head;
  const known = compiled.get(op) ?? compiled.set(op, []).get(op)!;
  for (const each of known)
    if (each.width === width && each.operandWidth === widths[0] && each.name === name) return each.run(operands);
  known.push({ name, width, operandWidth: widths[0], run: compile(head, widths) });
  return known[known.length - 1].run(operands);
}
