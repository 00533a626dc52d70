import { defOf, forEachNode, mapUses } from "./traverse.js";
import type { Node, Shader } from "./types.js";

/** A copy in which each function's values and blocks are numbered from 0 in program order. */
export function renumber(shader: Shader): Shader {
  const copy = deepCopy(shader);
  for (const { impl } of copy.functions) if (impl) renumberBody(impl.body);
  return copy;
}

/** Unlike `structuredClone`, this copies an object twice if it occurs twice, so that each is renumbered once. */
function deepCopy<T>(value: T): T {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(deepCopy) as T;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, deepCopy(part)])) as T;
}

/** Gives out numbers in order of first request, so that a dangling reference stays dangling. */
export function numbering(): (old: number) => number {
  const numbers = new Map<number, number>();
  return (old) => {
    let number = numbers.get(old);
    if (number === undefined) numbers.set(old, (number = numbers.size));
    return number;
  };
}

function renumberBody(body: Node[]): void {
  const value = numbering();
  const block = numbering();
  forEachNode(body, (node) => {
    if (node.kind !== "block") return;
    node.id = block(node.id);
    for (const instr of node.instrs) {
      const def = defOf(instr);
      if (def) def.id = value(def.id);
    }
  });
  forEachNode(body, (node) => {
    if (node.kind === "if") node.condition = value(node.condition);
    if (node.kind !== "block") return;
    for (const instr of node.instrs) {
      mapUses(instr, value);
      if (instr.kind === "phi") for (const src of instr.srcs) src.block = block(src.block);
      if (instr.kind === "intrinsic" && instr.name === "goto") {
        for (const key in instr.indices) instr.indices[key] = `${block(Number(instr.indices[key]))}`;
      }
    }
  });
}
