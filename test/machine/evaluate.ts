import type { AluOp } from "../../src/nir/spec/alu/index.js";
import { formula } from "../../src/execute/formula.js";
import { Findings, type Value } from "../../src/execute/lane.js";
import { FIRM } from "../../src/core/primitives/doubt.js";
import { wrapBits } from "../../src/core/primitives/integer.js";
import type { FloatRules } from "../../src/core/program.js";

export const everyWidth = <T>(value: T) => ({ 16: value, 32: value, 64: value });

/** The rules under which NIR leaves the least to the compiler. */
export const STRICT: FloatRules = {
  noContract: true,
  noReassoc: true,
  noTransform: true,
  approximate: false,
  preserveSignedZero: true,
  preserveInf: true,
  preserveNan: true,
  denormals: everyWidth("preserve" as const),
  rounding: everyWidth("rte" as const),
};

type Signature = Pick<AluOp, "srcs" | "dest">;

const WIDTHS = { float: [16, 32, 64], bool: [1, 8, 16, 32], int: [1, 8, 16, 32, 64], uint: [1, 8, 16, 32, 64] };

/** The widths at which an opcode exists. One whose operands all have their own is listed at 32. */
export function widthsOf({ srcs, dest }: Signature): number[] {
  const unsized = [...srcs, dest].filter(({ bits }) => bits === 0);
  return unsized.length ? WIDTHS.int.filter((bits) => unsized.every(({ type }) => WIDTHS[type].includes(bits))) : [32];
}

/** The type and width of each scalar that the opcode reads, source by source. */
export function scalarOperands({ srcs }: Signature, width: number) {
  return srcs.flatMap(({ type, bits, components }) =>
    Array.from({ length: components || 1 }, () => ({ type, bits: bits || width })),
  );
}

/** An opcode as a function from the bits of its scalar operands to its results. */
export function evaluator(op: AluOp, width: number, rules = STRICT, grantsAssumptions = true) {
  const widths = scalarOperands(op, width).map(({ bits }) => bits);
  const apply = formula(
    widths,
    (s, operands) => {
      const rest = [...operands];
      const srcs = op.srcs.map(({ components }) => rest.splice(0, components || 1));
      const results = op.define(s, srcs, op.dest.components || 1, op.dest.bits || width);
      const wrong = results.find((result) => s.bitsOf(result) !== (op.dest.bits || width));
      if (wrong !== undefined) throw new Error(`the definition gives ${s.bitsOf(wrong)} bits`);
      return results;
    },
    { findings: new Findings(), grantsAssumptions, garbage: (bits) => wrapBits(0, bits) },
    { ...rules, approximate: op.neverExact ?? false },
  );
  return (operands: (number | bigint)[]): Value[] =>
    apply(...operands.map((bits, i) => ({ bits: wrapBits(bits, widths[i]), doubt: FIRM })));
}
