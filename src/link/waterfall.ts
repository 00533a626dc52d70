/** A waterfall loop serves, in each iteration, the lanes whose index equals that of the first active lane. */
import { Terms, type Term } from "../nir/edit/terms.js";
import { blocksOf, forEachNode } from "../nir/tree/traverse.js";
import type { Block, If, Shader } from "../nir/tree/types.js";

/** `block` runs with the lanes that reach the branch. */
function holdsInFirstLane({ op, args, value }: Term, block: Block): boolean {
  if (op === "iand") return args.every((arg) => holdsInFirstLane(arg, block));
  if (op !== "ieq") return value !== undefined && value !== 0n;
  const [first, own] = args;
  if (first.op !== "read_first_invocation" || !block.instrs.includes(first.instr)) return false;
  const mayKill = block.instrs.some((instr) => instr.kind === "call" || (instr.kind === "intrinsic" && !instr.def));
  return !mayKill && first.def.components === 1 && first.args[0] === own;
}

/** The branches at the head of a loop that some lane is sure to take, and that have nothing in their other arm. */
export function waterfallBranches({ functions }: Shader): Set<If> {
  const found = new Set<If>();
  for (const { impl } of functions) {
    let terms: Terms | undefined;
    forEachNode(impl?.body ?? [], (node) => {
      const [block, branch] = node.kind === "loop" ? node.body : [];
      if (block?.kind !== "block" || branch?.kind !== "if" || !branch.hint) return;
      if (blocksOf(branch.else).some(({ instrs }) => instrs.length > 0)) return;
      if (holdsInFirstLane((terms ??= new Terms(impl!)).of(branch.condition)[0], block)) found.add(branch);
    });
  }
  return found;
}
