import { NO_FLOAT_FLAGS } from "../nir/decode/float-rules.js";
import { isZero, like, not, plus } from "../nir/spec/alu/idioms.js";
import { aluOp } from "../nir/spec/alu/index.js";
import type { Scalar, Scalars } from "../nir/spec/alu/op.js";
import { Emitter } from "../core/emitter.js";

import { floatBits } from "../core/primitives/float-format.js";
import { wrapBits } from "../core/primitives/integer.js";
import { Unsupported, type Bits } from "../core/program.js";
import { arithmeticStep } from "./arithmetic.js";
import { newRegisters, type Environment, type Value } from "./lane.js";

export type Formula = (...values: Value[]) => Value[];

/** Compiles straight-line arithmetic on operands of the given widths, to be applied outside any program. */
export function formula(
  operandWidths: number[],
  define: (s: Scalars, operands: Scalar[]) => Scalar[],
  around: Environment,
  rules = NO_FLOAT_FLAGS,
): Formula {
  const e = new Emitter(rules);
  const operands = operandWidths.map((width) => e.fresh(width));
  let results: Scalar[] = [];
  const stmts = e.collect(() => (results = define(e, operands)));
  const steps = stmts.flatMap((stmt) => (stmt.kind === "alu" ? [arithmeticStep(stmt, e.widths, around)] : []));
  const registers = newRegisters(e.widths, e.constants);
  const { bits, doubts, origins } = registers;
  return (...values) => {
    for (let i = 0; i < values.length; i++) {
      bits[operands[i]] = values[i].bits;
      doubts[operands[i]] = values[i].doubt;
      origins[operands[i]] = values[i].origin;
    }
    for (const step of steps) step(registers);
    return results.map((reg) => ({ bits: bits[reg], doubt: doubts[reg], origin: undefined }));
  };
}

/** The new value of a cell after an atomic, or of an accumulator after one more lane of a scan. */
export function combine(s: Scalars, op: string, old: Scalar, data: Scalar, compare: Scalar): Scalar {
  switch (op) {
    case "xchg":
      return data;
    case "cmpxchg":
    case "fcmpxchg":
      return s.op("select", s.op(op === "cmpxchg" ? "ieq" : "feq", old, compare), data, old);
    case "inc_wrap":
      return s.op("select", not(s, s.op("ult", old, data)), like(s, old, 0), plus(s, old, 1));
    case "dec_wrap":
      return s.op("select", s.op("ior", isZero(s, old), s.op("ult", data, old)), data, plus(s, old, -1));
    default: {
      const definition = aluOp(op);
      if (!definition) throw new Unsupported(`the operation ${op}`);
      return definition.define(s, [[old], [data]], 1, s.bitsOf(old))[0];
    }
  }
}

const FLOAT_IDENTITIES: Partial<Record<string, number>> = { fadd: 0, fmul: 1, fmin: Infinity, fmax: -Infinity };

/** What an exclusive scan gives its first lane. */
export function identityOf(op: string, width: number): Bits {
  const float = FLOAT_IDENTITIES[op];
  if (float !== undefined) return floatBits(float, width);
  const signBit = 1n << BigInt(width - 1);
  return wrapBits({ imul: 1n, iand: -1n, umin: -1n, imin: signBit - 1n, imax: signBit }[op] ?? 0n, width);
}
