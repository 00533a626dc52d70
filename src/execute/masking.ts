import { wrapBits } from "../core/primitives/integer.js";
import type { Bits, Reg } from "../core/program.js";
import type { Arithmetic } from "./step.js";

/** Gives the operand that decides a result alone, so that `operand` has no say in it. Call it after the step. */
export type Masking = (bits: Bits[], operand: number) => Reg | undefined;

/** Undefined for a primitive whose operands all count. A constant that absorbs them hides nothing from a test. */
export function maskingOf({ op, args, dst }: Arithmetic, widths: number[], isConstant: (reg: Reg) => boolean): Masking | undefined {
  const width = widths[args[0]];
  const absorbedBy =
    (...values: Bits[]): Masking =>
    (bits, operand) => {
      const other = args[1 - operand];
      return operand < 2 && values.includes(bits[other]) && !isConstant(other) && other !== args[operand]
        ? other
        : undefined;
    };
  switch (op) {
    case "iand":
    case "imul":
      return absorbedBy(wrapBits(0, width));
    case "ior":
      return absorbedBy(wrapBits(-1, width));
    case "fmul":
    case "ffma":
      return absorbedBy(wrapBits(0, width), wrapBits(1n << BigInt(width - 1), width));
    case "fmin":
    case "fmax":
      return (bits, operand) => (bits[dst] === bits[args[operand]] || isConstant(args[operand]) ? undefined : dst);
    default:
      return undefined;
  }
}
