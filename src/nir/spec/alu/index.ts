import { BIT_OPS } from "./bits.js";
import { COMPARE_OPS } from "./compare.js";
import { CONVERT_OPS } from "./convert.js";
import { FLOAT_OPS } from "./float.js";
import { INTEGER_OPS } from "./integer.js";
import type { AluOp } from "./op.js";
import { PACK_OPS } from "./pack.js";
import { SMALL_FLOAT_OPS } from "./small-floats.js";
import { VENDOR_OPS } from "./vendor.js";

export type { AluOp, Operand } from "./op.js";

export const ALU_OPS: ReadonlyMap<string, AluOp> = new Map(
  [INTEGER_OPS, BIT_OPS, FLOAT_OPS, COMPARE_OPS, CONVERT_OPS, PACK_OPS, SMALL_FLOAT_OPS, VENDOR_OPS].flatMap((table) =>
    Object.entries(table),
  ),
);

export function aluOp(name: string): AluOp | undefined {
  return ALU_OPS.get(name);
}
