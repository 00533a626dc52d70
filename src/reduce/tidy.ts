import { outlineOf } from "../nir/diff/align.js";
import type { Impl } from "../nir/edit/builder.js";
import { implsOf, replaceUses } from "../nir/edit/rewrite.js";
import { blocksOf, defOf, entryPoint, forEachNode, instrsOf, usesOf } from "../nir/tree/traverse.js";
import type { Instr, Node, Shader, ValueId } from "../nir/tree/types.js";
import { intrinsicOp } from "../targets/index.js";
import { edited, tagOf, type Edit, type Tag } from "./edits.js";

/** Whether an instruction does more than give a value. */
export function hasEffect(instr: Instr): boolean {
  if (!defOf(instr)) return true;
  if (instr.kind !== "intrinsic") return false;
  return (intrinsicOp(instr.name)?.opacity.purity ?? "effect") === "effect";
}

/** What no effect depends on: instructions, and `if`s that hold none and feed no phi that is needed. */
function deadItems({ body }: Impl): Tag[] {
  const definitions = new Map<ValueId, Instr>();
  const enclosing = new Map<Instr | Node, Node>();
  const blocks = new Map(blocksOf(body).map((block) => [block.id, block]));
  const needed = new Set<Instr | Node>();
  forEachNode(body, (node) => {
    const inside =
      node.kind === "block"
        ? node.instrs
        : node.kind === "if"
          ? [...node.then, ...node.else]
          : [...node.body, ...(node.continuing ?? [])];
    for (const item of inside) enclosing.set(item, node);
    for (const instr of node.kind === "block" ? node.instrs : []) {
      definitions.set(defOf(instr)?.id ?? -1, instr);
      if (hasEffect(instr)) needed.add(instr);
    }
  });
  for (const item of needed) {
    const uses =
      item.kind === "if" ? [item.condition] : item.kind === "block" || item.kind === "loop" ? [] : usesOf(item);
    const sources = item.kind === "phi" ? item.srcs.map(({ block }) => blocks.get(block)) : [];
    for (const other of [enclosing.get(item), ...sources, ...uses.map((id) => definitions.get(id))])
      if (other) needed.add(other);
  }
  const ifs: Node[] = [];
  forEachNode(body, (node) => void (node.kind === "if" && ifs.push(node)));
  return [...definitions.values(), ...ifs].filter((item) => !needed.has(item)).map(tagOf);
}

/** Makes a constant or a deref that is repeated give way to the first, wherever that is sure to have run. */
function shareRepeats(impl: Impl): void {
  const replaced = new Map<ValueId, ValueId>();
  const visit = (nodes: Node[], outer: Map<string, ValueId>): void => {
    const seen = new Map(outer);
    for (const node of nodes) {
      if (node.kind === "if") for (const arm of [node.then, node.else]) visit(arm, seen);
      if (node.kind === "loop") visit(node.body, seen);
      for (const instr of node.kind === "block" ? node.instrs : []) {
        if (instr.kind !== "const" && instr.kind !== "deref") continue;
        const name = instr.kind === "deref" && instr.step.kind === "var" ? instr.step.name : "";
        const key = `${outlineOf(instr)} ${name} ${usesOf(instr).map((id) => replaced.get(id) ?? id)}`;
        if (seen.has(key)) replaced.set(instr.def.id, seen.get(key) as ValueId);
        else seen.set(key, instr.def.id);
      }
    }
  };
  visit(impl.body, new Map());
  replaceUses(impl, replaced);
}

/** A copy that does the same, without dead code or repeats. It changes `shader` on the way. */
export function tidied(shader: Shader): Shader {
  implsOf(shader).forEach(shareRepeats);
  const drop: Edit = { kind: "drop" };
  return edited(
    shader,
    new Map(
      implsOf(shader)
        .flatMap(deadItems)
        .map((tag) => [tag, drop]),
    ),
  );
}

/** The names of the variables that a shader takes the address of. */
export function usedVariables(shader: Shader): Set<string> {
  return new Set(
    instrsOf(shader).flatMap((it) => (it.kind === "deref" && it.step.kind === "var" ? [it.step.name] : [])),
  );
}

/** A copy without these variables, and without functions that nothing calls. */
export function without(shader: Shader, names: Set<string>): Shader {
  const copy = structuredClone(shader);
  const [entry, called] = [entryPoint(copy), new Set(instrsOf(copy).map((it) => it.kind === "call" && it.callee))];
  copy.functions = copy.functions.filter((func) => func === entry || called.has(func.name));
  copy.variables = copy.variables.filter(({ name }) => !names.has(name));
  for (const impl of implsOf(copy)) impl.locals = impl.locals.filter(({ name }) => !names.has(name));
  return copy;
}
