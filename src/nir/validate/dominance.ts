import { type ControlFlow, controlFlowOf } from "../tree/control-flow.js";
import { forEachNode, usesOf } from "../tree/traverse.js";
import type { Instr, Node, Phi, ValueId } from "../tree/types.js";
import type { Context } from "./context.js";

/** Checks that every path to a use passes its definition, and that phis match their block's predecessors. */
export function checkDominance(body: Node[], context: Context): void {
  const flow = controlFlowOf(body);
  const dominates = flow.blocks.length > 1 ? dominanceOf(flow) : (): boolean => false;
  const checkUse = (value: ValueId, block: number, position: number, at?: Instr): void => {
    const definition = context.definitions.get(value);
    if (!definition) return;
    if (definition.block === block ? definition.position < position : dominates(definition.block, block)) return;
    const message = `%${value} is used in b${block}, where its definition in b${definition.block} may not have run`;
    context.report("dominance", message, at ?? definition.instr);
  };

  let current = 0;
  forEachNode(body, (node) => {
    if (node.kind === "if") checkUse(node.condition, current, Infinity);
    if (node.kind !== "block") return;
    current = node.id;
    node.instrs.forEach((instr, position) => {
      if (instr.kind !== "phi") for (const value of usesOf(instr)) checkUse(value, node.id, position, instr);
      else if (checkPhi(instr, flow.predecessors.get(node.id)!, context)) {
        for (const src of instr.srcs) checkUse(src.value, src.block, Infinity, instr);
      }
    });
  });
}

function checkPhi(phi: Phi, predecessors: number[], { report }: Context): boolean {
  const blocks = new Set(phi.srcs.map((src) => src.block));
  if (phi.srcs.length === predecessors.length && predecessors.every((id) => blocks.has(id))) return true;
  const listed = (ids: number[]): string => ids.map((id) => `b${id}`).join(", ") || "none";
  const sources = listed(phi.srcs.map((src) => src.block));
  report("phi", `phi %${phi.def.id} has sources ${sources} but predecessors ${listed(predecessors)}`, phi);
  return false;
}

/** Structured control flow is reducible, so one sweep in program order over the forward edges finds every dominator. */
function dominanceOf({ blocks, predecessors }: ControlFlow): (a: number, b: number) => boolean {
  const order = new Map(blocks.map((block, i) => [block.id, i]));
  /** By program order; an unreachable block has none. */
  const parents: (number | undefined)[] = [0];
  const commonAncestor = (a: number, b: number): number => {
    while (a !== b) {
      if (a > b) a = parents[a]!;
      else b = parents[b]!;
    }
    return a;
  };
  for (let i = 1; i < blocks.length; i++) {
    const reached = predecessors
      .get(blocks[i].id)!
      .map((id) => order.get(id)!)
      .filter((from) => parents[from] !== undefined);
    parents.push(reached.length > 0 ? reached.reduce(commonAncestor) : undefined);
  }

  // Give each subtree a contiguous range, so that a query is two comparisons.
  const sizes = blocks.map(() => 1);
  for (let i = blocks.length - 1; i > 0; i--) if (parents[i] !== undefined) sizes[parents[i]!] += sizes[i];
  const starts = blocks.map(() => 0);
  const free = blocks.map(() => 1);
  parents.forEach((parent, i) => {
    if (parent === undefined || i === 0) return;
    starts[i] = free[parent];
    free[parent] += sizes[i];
    free[i] = starts[i] + 1;
  });

  return (a, b) => {
    const above = order.get(a)!;
    const below = order.get(b)!;
    if (parents[below] === undefined) return true;
    return (
      parents[above] !== undefined && starts[above] <= starts[below] && starts[below] < starts[above] + sizes[above]
    );
  };
}
