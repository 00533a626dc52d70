import type { Bits } from "../../core/program.js";
import { overTables } from "./cases.js";
import { compute } from "./compute.js";
import { isConstant, type Graph, type Head, type Term } from "./graph.js";

const mayBeTable = (term: Term): boolean => term.op === "cases" || isConstant(term);

function foldConstants(g: Graph, head: Head, constants: readonly Term[]): Term {
  g.spend();
  const widths = constants.map((arg) => arg.width);
  const operands = constants.map((arg) => arg.value as Bits);
  return g.constant(compute(head, widths, operands), head.width);
}

/** The result of an operation whose operands are all constants, or small choices among constants. */
export function fold(g: Graph, head: Head, args: readonly Term[]): Term | undefined {
  if (args.every(isConstant)) return foldConstants(g, head, args);
  if (!args.every(mayBeTable)) return undefined;
  return overTables(g, args, head.width, (constants) => foldConstants(g, head, constants));
}
