import { Builder, forEachNode, implsOf, renumberBlocks, replaceUses } from "nirvet";
import type { Block, If, Impl, Jump, Node, Phi, Shader } from "nirvet";

/** An `if` inside a loop, of which one branch ends in a jump and the other falls through. */
export interface Fork {
  impl: Impl;
  /** The list that holds the `if`. */
  siblings: Node[];
  node: If;
  isTopLevel: boolean;
  jump: Jump["type"];
  /** The last block of the branch that jumps. */
  jumping: Block;
  /** The other branch. */
  staying: Node[];
  /** The block after the `if`. */
  join: Block;
  /** The block that the jump goes to. */
  destination: Block;
}

const lastOf = (nodes: Node[]): Block => nodes.at(-1) as Block;
const phisOf = (block: Block): Phi[] => block.instrs.filter((instr) => instr.kind === "phi");

function jumpOf(block: Block): Jump["type"] | undefined {
  const last = block.instrs.at(-1);
  return last?.kind === "jump" ? last.type : undefined;
}

/** Visits every fork once, inner ones first. */
export function forEachFork(shader: Shader, visit: (fork: Fork) => void): void {
  for (const impl of implsOf(shader)) {
    const ifs: If[] = [];
    forEachNode(impl.body, (node) => node.kind === "if" && ifs.unshift(node));
    for (const node of ifs) {
      // Each visit may move blocks, so a fork is looked up only when its turn comes.
      const fork = findFork(impl, node, impl.body);
      if (fork) visit(fork);
    }
    renumberBlocks(impl);
  }
}

function findFork(impl: Impl, wanted: If, siblings: Node[], loop?: { body: Node[]; exit: Block }): Fork | undefined {
  for (const [index, node] of siblings.entries()) {
    const next = siblings[index + 1] as Block;
    if (node === wanted) {
      const [leaving, staying] = jumpOf(lastOf(node.then)) ? [node.then, node.else] : [node.else, node.then];
      const [jumping, jump] = [lastOf(leaving), jumpOf(lastOf(leaving))];
      if (!loop || (jump !== "break" && jump !== "continue") || jumpOf(lastOf(staying))) return undefined;
      const destination = jump === "break" ? loop.exit : (loop.body[0] as Block);
      return {
        impl,
        siblings,
        node,
        isTopLevel: siblings === loop.body,
        jump,
        jumping,
        staying,
        join: next,
        destination,
      };
    }
    const found =
      node.kind === "if"
        ? (findFork(impl, wanted, node.then, loop) ?? findFork(impl, wanted, node.else, loop))
        : node.kind === "loop" &&
          !node.continuing &&
          findFork(impl, wanted, node.body, { body: node.body, exit: next });
    if (found) return found;
  }
  return undefined;
}

/** Whether the block after the `if` goes where the jump does. The end of a loop's body is a `continue`. */
export function joinJumpsAlike({ join, jump, siblings, isTopLevel }: Fork): boolean {
  return join === lastOf(siblings) && jump === (jumpOf(join) ?? (isTopLevel ? "continue" : undefined));
}

/** The join has one predecessor, so each of its phis is a copy. */
function dropJoinPhis({ impl, join }: Fork): void {
  replaceUses(impl, new Map(phisOf(join).map((phi) => [phi.def.id, phi.srcs[0].value])));
  join.instrs = join.instrs.filter((instr) => instr.kind !== "phi");
}

/** `if (c) { A; break; } else { B; }  C;` becomes `if (c) { A; break; }  B; C;`. */
export function hoistStayingBranch(fork: Fork): void {
  const { impl, siblings, node, staying, join } = fork;
  dropJoinPhis(fork);
  const moved = staying.splice(0, staying.length, new Builder(impl).newBlock());
  join.instrs.unshift(...(moved.pop() as Block).instrs);
  siblings.splice(siblings.indexOf(node) + 1, 0, ...moved);
}

/** `if (c) { A; continue; }  B;` becomes `if (c) { A; continue; } else { B; }`. */
export function sinkJoin(fork: Fork): void {
  const { staying, join } = fork;
  dropJoinPhis(fork);
  lastOf(staying).instrs.push(...join.instrs.filter((instr) => instr.kind !== "jump"));
  join.instrs = join.instrs.filter((instr) => instr.kind === "jump");
}

/** After `sinkJoin`, `if (c) { A; break; } else { B; }  break;` becomes `if (c) { A; } else { B; }  break;`. */
export function mergeJumps({ impl, jumping, staying, join, destination }: Fork): void {
  const b = new Builder(impl);
  jumping.instrs.pop();
  for (const phi of phisOf(destination)) {
    const [early, late] = [jumping, join].map(({ id }) => phi.srcs.find((src) => src.block === id)!);
    const def = b.newDef(phi.def);
    join.instrs.unshift({ kind: "phi", def, srcs: [early, { block: lastOf(staying).id, value: late.value }] });
    phi.srcs = [...phi.srcs.filter((src) => src !== early && src !== late), { block: join.id, value: def.id }];
  }
}
