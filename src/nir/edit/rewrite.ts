import { Builder, type Impl } from "./builder.js";
import { blocksOf, defOf, forEachNode, mapUses, usesOf } from "../tree/traverse.js";
import type { Block, Def, Instr, Node, Shader, ValueId, Variable } from "../tree/types.js";

/**
 * Called for each instruction, with the builder placed before it. It returns the value that replaces the instruction,
 * `"remove"` to drop it, or nothing to keep it, with whatever changes it made to it.
 */
export type Visitor = (instr: Instr, b: Builder) => Def | "remove" | undefined | void;

export function implsOf(shader: Shader): Impl[] {
  return shader.functions.flatMap((func) => func.impl ?? []);
}

/** Rewrites a shader in place, and says whether an instruction was replaced or removed. New code is not visited. */
export function rewrite(shader: Shader, visit: Visitor): boolean {
  return implsOf(shader)
    .map((impl) => rewriteImpl(impl, visit))
    .includes(true);
}

function rewriteImpl(impl: Impl, visit: Visitor): boolean {
  const b = new Builder(impl);
  const replaced = new Map<ValueId, ValueId>();
  let progress = false;

  const rewriteInstr = (instr: Instr): void => {
    mapUses(instr, (id) => replaced.get(id) ?? id);
    const result = visit(instr, b);
    const def = defOf(instr);
    if (!result || (result !== "remove" && result.id === def?.id)) return b.insert(instr);
    progress = true;
    if (result === "remove") return;
    if (!def) throw new Error('an instruction without a result cannot be replaced by a value: return "remove"');
    replaced.set(def.id, result.id);
  };
  const rewriteNodes = (nodes: Node[]): Node[] =>
    nodes.flatMap((node): Node[] => {
      if (node.kind === "block") {
        const pieces = b.collect(() => node.instrs.forEach(rewriteInstr));
        // Phis name the block that control leaves, which is the last piece if the visitor split this one.
        (pieces.at(-1) as Block).id = node.id;
        return pieces;
      }
      if (node.kind === "if") return [{ ...node, then: rewriteNodes(node.then), else: rewriteNodes(node.else) }];
      const body = rewriteNodes(node.body);
      return [{ ...node, body, ...(node.continuing && { continuing: rewriteNodes(node.continuing) }) }];
    });

  impl.body = rewriteNodes(impl.body);
  replaceUses(impl, replaced);
  renumberBlocks(impl);
  return progress;
}

/** Points every use of each key at its value, following chains. */
export function replaceUses(impl: Impl, replacements: Map<ValueId, ValueId>): void {
  const resolve = (id: ValueId): ValueId => {
    const next = replacements.get(id);
    return next === undefined || next === id ? id : resolve(next);
  };
  forEachNode(impl.body, (node) => {
    if (node.kind === "if") node.condition = resolve(node.condition);
    if (node.kind === "block") for (const instr of node.instrs) mapUses(instr, resolve);
  });
}

/** Numbers blocks in program order, as Mesa prints them. */
export function renumberBlocks(impl: Impl): void {
  const blocks = blocksOf(impl.body);
  const numbers = new Map(blocks.map((block, index) => [block.id, index]));
  blocks.forEach((block, index) => {
    block.id = index;
    for (const instr of block.instrs) {
      // A source from a block that is gone must stay wrong, and not come to name another block.
      if (instr.kind === "phi") for (const src of instr.srcs) src.block = numbers.get(src.block) ?? blocks.length + 1;
    }
  });
}

/** Removes instructions whose results nothing needs. Of the intrinsics, only plain loads are taken to have no effect. */
export function removeDeadCode(shader: Shader): void {
  for (const impl of implsOf(shader)) {
    const b = new Builder(impl);
    const needed = new Set<ValueId>();
    forEachNode(impl.body, (node) => {
      if (node.kind === "if") needed.add(node.condition);
      if (node.kind !== "block") return;
      for (const instr of node.instrs) if (hasEffect(instr)) for (const id of usesOf(instr)) needed.add(id);
    });
    for (const id of needed) for (const used of usesOf(b.producer(id))) needed.add(used);
    for (const block of blocksOf(impl.body)) {
      block.instrs = block.instrs.filter((instr) => hasEffect(instr) || needed.has(defOf(instr)!.id));
    }
  }
}

function hasEffect(instr: Instr): boolean {
  if (instr.kind !== "intrinsic") return !defOf(instr);
  return !instr.def || !instr.name.startsWith("load_") || (instr.indices.access ?? "").includes("volatile");
}

/** Renames intrinsics, ALU opcodes, texture opcodes and texture sources, in place. */
export function renameOperations(shader: Shader, names: Record<string, string>): void {
  const renamed = (name: string): string => (Object.hasOwn(names, name) ? names[name] : name);
  rewrite(shader, (instr) => {
    if (instr.kind === "intrinsic") instr.name = renamed(instr.name);
    if (instr.kind === "alu" || instr.kind === "tex") instr.op = renamed(instr.op);
    if (instr.kind === "tex") for (const src of instr.srcs) src.role = renamed(src.role);
  });
}

/** The variable at the root of a chain of derefs, unless the chain starts at a cast. */
export function variableOf(shader: Shader, b: Builder, deref: ValueId): Variable | undefined {
  const instr = b.producer(deref);
  if (instr.kind !== "deref") return undefined;
  const { step } = instr;
  if (step.kind !== "var") return variableOf(shader, b, step.parent);
  return [...b.impl.locals, ...shader.variables].find((variable) => variable.name === step.name);
}
