import type { Impl } from "../nir/edit/builder.js";
import { controlFlowOf } from "../nir/tree/control-flow.js";
import { implsOf, replaceUses } from "../nir/edit/rewrite.js";
import { blocksOf, defOf, forEachNode } from "../nir/tree/traverse.js";
import type { Block, Instr, Node, Shader, ValueId } from "../nir/tree/types.js";
import type { Item } from "../nir/diff/align.js";
import { isIdentity } from "../nir/tree/swizzle.js";

/** Names an instruction, `if` or loop in every copy of its shader. It is kept as the line, which has no meaning. */
export type Tag = number;

export type Edit =
  | { kind: "drop" }
  | { kind: "constant"; values: bigint[] }
  /** The result becomes one of the operands. */
  | { kind: "operand"; index: number }
  /** An `if` gives way to one of its arms. */
  | { kind: "arm"; arm: "then" | "else" };

export type Edits = ReadonlyMap<Tag, Edit>;

export const tagOf = (item: Item): Tag => (item as Instr).line ?? -1;

/** Every instruction, `if` and loop, in program order. */
export function itemsOf(shader: Shader): Exclude<Item, Block>[] {
  const items: Exclude<Item, Block>[] = [];
  for (const { body } of implsOf(shader)) {
    forEachNode(body, (node) => {
      for (const item of node.kind === "block" ? node.instrs : [node]) items.push(item);
    });
  }
  return items;
}

/** Copies in which no two items have the same tag. */
export function tagged(shaders: Shader[]): Shader[] {
  const copies = shaders.map((shader) => structuredClone(shader));
  copies.flatMap(itemsOf).forEach((item, i) => Object.assign(item, { line: i + 1 }));
  return copies;
}

function editInstrs(impl: Impl, edits: Edits): void {
  const blocks = blocksOf(impl.body);
  const widths = new Map(blocks.flatMap(({ instrs }) => instrs.map((it) => [defOf(it)?.id, defOf(it)?.components])));
  const replaced = new Map<ValueId, ValueId>();
  const edit = (instr: Instr): Instr[] => {
    const [change, def, { line }] = [edits.get(tagOf(instr)), defOf(instr), instr];
    if (change?.kind === "drop") return [];
    if (change?.kind === "constant" && def) return [{ kind: "const", def, values: change.values, line }];
    if (change?.kind !== "operand" || instr.kind !== "alu") return [instr];
    const src = instr.srcs[change.index];
    if (!src) return [instr];
    if (!isIdentity(src.swizzle, widths.get(src.value))) return [{ ...instr, op: "mov", srcs: [src], flags: [] }];
    replaced.set(instr.def.id, src.value);
    return [];
  };
  for (const block of blocks) block.instrs = block.instrs.flatMap(edit);
  replaceUses(impl, replaced);
}

const endsInJump = (node: Node | undefined): boolean => node?.kind === "block" && node.instrs.at(-1)?.kind === "jump";

/** Returns the blocks that were merged into others. */
function editNodes(impl: Impl, edits: Edits): Map<number, number> {
  const merged = new Map<number, number>();
  const edit = (nodes: Node[]): Node[] => {
    const list: Node[] = [];
    for (const node of nodes.flatMap(replacement)) {
      const last = list.at(-1);
      if (endsInJump(last)) break;
      if (node.kind !== "block" || last?.kind !== "block") {
        list.push(node);
        continue;
      }
      merged.set(node.id, last.id);
      last.instrs = [...last.instrs, ...node.instrs];
    }
    return list;
  };
  const replacement = (node: Node): Node[] => {
    if (node.kind === "block") return [node];
    const change = edits.get(tagOf(node));
    if (change?.kind === "drop") return [];
    if (node.kind === "loop")
      return [{ ...node, body: edit(node.body), ...(node.continuing && { continuing: edit(node.continuing) }) }];
    return change?.kind === "arm"
      ? edit(node[change.arm])
      : [{ ...node, then: edit(node.then), else: edit(node.else) }];
  };
  impl.body = edit(impl.body);
  return merged;
}

/** Drops the sources of phis whose edges are gone, and the phis that are left with one value. */
function mendPhis(impl: Impl, merged: Map<number, number>, homes: Map<Instr, number>): void {
  const resolve = (id: number): number => (merged.has(id) ? resolve(merged.get(id) as number) : id);
  const { blocks, predecessors } = controlFlowOf(impl.body);
  const replaced = new Map<ValueId, ValueId>();
  for (const block of blocks) {
    const kept = block.instrs.filter((instr) => {
      if (instr.kind !== "phi") return true;
      // A phi whose block was merged into the one above has that block as its only predecessor.
      const from = homes.get(instr) === block.id ? (predecessors.get(block.id) ?? []) : [block.id];
      const srcs = instr.srcs.map((src) => ({ ...src, block: resolve(src.block) }));
      instr.srcs = srcs.filter((src) => from.includes(src.block));
      const values = new Set(instr.srcs.map(({ value }) => value).filter((id) => id !== instr.def.id));
      const [only] = values;
      const isTrivial = values.size === 1 && !replaced.has(only);
      const isInside = values.size === 1 && homes.get(instr) !== block.id;
      if (isTrivial || isInside) replaced.set(instr.def.id, only);
      return !replaced.has(instr.def.id);
    });
    block.instrs = [...kept.filter(({ kind }) => kind === "phi"), ...kept.filter(({ kind }) => kind !== "phi")];
  }
  replaceUses(impl, replaced);
}

/** A copy with the edits made. It need not be valid. */
export function edited(shader: Shader, edits: Edits): Shader {
  const copy = structuredClone(shader);
  for (const impl of implsOf(copy)) {
    editInstrs(impl, edits);
    const homes = new Map(blocksOf(impl.body).flatMap(({ id, instrs }) => instrs.map((it) => [it, id] as const)));
    mendPhis(impl, editNodes(impl, edits), homes);
  }
  return copy;
}
