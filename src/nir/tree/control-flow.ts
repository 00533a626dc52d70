import { blocksOf } from "./traverse.js";
import type { Block, Node } from "./types.js";

export interface ControlFlow {
  /** In program order. */
  blocks: Block[];
  /** The number of the empty block that ends the function. */
  end: number;
  successors: Map<number, number[]>;
  predecessors: Map<number, number[]>;
}

interface JumpTargets {
  break?: number;
  continue?: number;
  return: number;
  halt: number;
}

/** The edges that a function's structure and jumps imply. A jump with nowhere to go has no edge. */
export function controlFlowOf(body: Node[]): ControlFlow {
  const blocks = blocksOf(body);
  const end = blocks.reduce((highest, block) => Math.max(highest, block.id + 1), 0);
  const successors = new Map<number, number[]>();
  const predecessors = new Map<number, number[]>(blocks.map((block) => [block.id, []]));

  const entries = (node: Node | undefined, otherwise: number): number[] => {
    if (!node) return [otherwise];
    if (node.kind === "block") return [node.id];
    if (node.kind === "loop") return entries(node.body[0], otherwise);
    return [...entries(node.then[0], otherwise), ...entries(node.else[0], otherwise)];
  };
  const link = (nodes: Node[], exit: number, targets: JumpTargets): void => {
    nodes.forEach((node, i) => {
      const next = entries(nodes[i + 1], exit);
      if (node.kind === "block") {
        const last = node.instrs.at(-1);
        const edges = last?.kind === "jump" ? [targets[last.type]].filter((id) => id !== undefined) : next;
        successors.set(node.id, edges);
        for (const target of edges) predecessors.get(target)?.push(node.id);
      } else if (node.kind === "if") {
        link(node.then, next[0], targets);
        link(node.else, next[0], targets);
      } else {
        const [header] = entries(node.body[0], next[0]);
        const [latch] = entries(node.continuing?.[0], header);
        link(node.body, latch, { ...targets, break: next[0], continue: latch });
        if (node.continuing) link(node.continuing, header, { ...targets, break: next[0], continue: header });
      }
    });
  };
  link(body, end, { return: end, halt: end });
  return { blocks, end, successors, predecessors };
}
