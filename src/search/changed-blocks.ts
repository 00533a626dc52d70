import type { Program, Stmt } from "../core/program.js";
import { hashText } from "../core/random.js";
import { childLists } from "../core/statements.js";
import { baseName } from "../nir/decode/variable.js";
import { perSealedShader } from "../nir/tree/sealed.js";
import { defOf, forEachNode, usesOf } from "../nir/tree/traverse.js";
import type { Block, Instr, Shader, ValueId } from "../nir/tree/types.js";

/** What an instruction does, apart from which values it does it to. */
function outline(instr: Instr): string {
  switch (instr.kind) {
    case "const":
      return instr.values.join();
    case "alu":
      return `${instr.op} ${instr.flags.join()} ${instr.srcs.map(({ swizzle }) => swizzle.join("")).join()}`;
    case "deref": {
      const { step } = instr;
      return step.kind === "var"
        ? baseName(step.name)
        : JSON.stringify({ ...step, parent: 0, index: "index" in step && "literal" in step.index && step.index });
    }
    case "intrinsic":
      return `${instr.name} ${Object.values(instr.indices).join()}`;
    case "tex":
      return JSON.stringify({ ...instr, def: 0, line: 0, srcs: instr.srcs.map(({ role }) => role) });
    case "call":
      return instr.callee;
    case "jump":
      return instr.type;
    default:
      return instr.kind;
  }
}

/** A text for each block that leaves out numbering. Operands count by what they are and where they stand. */
function fingerprints(shader: Shader): Map<Block, string> {
  const prints = new Map<Block, string>();
  for (const { impl } of shader.functions) {
    const outlines = new Map<ValueId, string>();
    const blocks = new Map<number, Block>();
    const seen = new Map<string, number>();
    forEachNode(impl?.body ?? [], (node) => {
      if (node.kind !== "block") return;
      blocks.set(node.id, node);
      for (const instr of node.instrs) {
        const def = defOf(instr);
        const text = `${def?.bits}x${def?.components} ${outline(instr)}`;
        // Two loads or phis of one outline are different values; two constants are not.
        const isDistinct = instr.kind === "phi" || (instr.kind === "intrinsic" && instr.srcs.length === 0);
        if (isDistinct) seen.set(text, (seen.get(text) ?? 0) + 1);
        const operands = instr.kind === "phi" ? [] : usesOf(instr).map((value) => outlines.get(value));
        if (def)
          outlines.set(def.id, String(hashText(`${text} ${isDistinct ? seen.get(text) : ""} ${operands.join()}`)));
      }
    });
    const add = (block: Block | undefined, text: string | undefined): void =>
      void (block && prints.set(block, `${prints.get(block) ?? ""};${text}`));
    let previous: Block | undefined;
    forEachNode(impl?.body ?? [], (node) => {
      if (node.kind === "if") add(previous, outlines.get(node.condition));
      if (node.kind !== "block") return;
      previous = node;
      for (const instr of node.instrs) {
        if (instr.kind === "phi")
          for (const { block, value } of instr.srcs) add(blocks.get(block), outlines.get(value));
        else if (instr.kind !== "const" && instr.kind !== "undef")
          add(
            node,
            `${outline(instr)} ${usesOf(instr)
              .map((value) => outlines.get(value))
              .join()}`,
          );
      }
    });
  }
  return prints;
}

const printsOf = perSealedShader(fingerprints);

/** The blocks that still do something once dead code is gone. */
function busyBlocks(body: Stmt[], busy = new Set<number>()): Set<number> {
  let current: number | undefined;
  for (const stmt of body) {
    if (stmt.kind === "mark") current = stmt.block;
    else if (current !== undefined) busy.add(current);
    for (const inner of childLists(stmt)) busyBlocks(inner, busy);
  }
  return busy;
}

/** For each side, the numbers of the blocks that do something and have no like on the other side. */
export function changedBlocks(shaders: [Shader, Shader], programs: [Program, Program]): [Set<number>, Set<number>] {
  const prints = shaders.map(printsOf);
  const changed = (side: number): Set<number> => {
    const theirs = new Map<string | undefined, number>();
    for (const print of prints[1 - side].values()) theirs.set(print, (theirs.get(print) ?? 0) + 1);
    const ours = new Map<string | undefined, number>();
    for (const print of prints[side].values()) ours.set(print, (ours.get(print) ?? 0) + 1);
    const { body, blocks } = programs[side];
    const isChanged = (print: string | undefined): boolean => (ours.get(print) ?? 0) > (theirs.get(print) ?? 0);
    return new Set([...busyBlocks(body)].filter((block) => isChanged(prints[side].get(blocks[block]))));
  };
  return [changed(0), changed(1)];
}
