import { formatType } from "../tree/glsl-type.js";
import { lookUp } from "../spec/fates.js";
import { HEADER_FIELDS } from "../spec/header.js";
import { perSealedShader } from "../tree/sealed.js";
import { numbering } from "../tree/renumber.js";
import { blocksOf, defOf } from "../tree/traverse.js";
import type { DerefStep, Func, Instr, Node, Shader, Variable } from "../tree/types.js";

const TEMPORARY_SUFFIX = /[#@]\d+$/;

function fieldCounts(key: string): boolean {
  const fate = lookUp(HEADER_FIELDS, key);
  return typeof fate !== "object" || !("incidental" in fate);
}

/**
 * Equal for two shaders exactly when they are the same but for numbering, layout and comments that carry no meaning.
 * It is a key to compare, not NIR to read back. Saved counterexamples hold its digest, so a new field must add
 * nothing to the text of a shader that lacks it.
 */
export function canonicalText(shader: Shader): string {
  let text = shader.stage;
  for (const key of Object.keys(shader.info).filter(fieldCounts).sort()) text += `\n${key}: ${shader.info[key]}`;
  const globals = new Map<string, string>();
  text += declare(shader.variables, globals, "g");
  for (const func of shader.functions) text += functionText(func, globals);
  return text;
}

const textOf = perSealedShader(canonicalText);

/** Whether the canonical texts are equal. Most pairs differ at a glance, and their texts are never made. */
export function isCanonicallyEqual(a: Shader, b: Shader): boolean {
  return glanceAt(a) === glanceAt(b) && textOf(a) === textOf(b);
}

/** A hash of a few things that the canonical text shows too. */
const glanceAt = perSealedShader(({ variables, functions }: Shader): number => {
  let hash = variables.length;
  for (const { impl } of functions) {
    if (!impl) continue;
    const places: number[] = [];
    let count = 0;
    hash = (hash * 31 + impl.locals.length) | 0;
    for (const { instrs } of blocksOf(impl.body)) {
      for (const instr of instrs) {
        const def = defOf(instr);
        let word = def?.components ?? 0;
        if (def) places[def.id] ??= count++;
        if (instr.kind === "alu") for (const { value } of instr.srcs) word = word * 7 + (places[value] ?? 0);
        else if (instr.kind === "intrinsic") for (const value of instr.srcs) word = word * 7 + (places[value] ?? 0);
        hash = (Math.imul(hash, 31) + (word | 0) + instr.kind.length) | 0;
      }
    }
  }
  return hash;
});

/** A temporary is known by its position; any other variable's name is part of the shader's interface. */
function declare(variables: Variable[], names: Map<string, string>, prefix: string): string {
  let text = "";
  let temporaries = 0;
  // A pointer's initializer names its target, suffix and all.
  const keepsSuffixes = variables.some((variable) => pointerTarget(variable) !== undefined);
  for (const variable of variables) {
    const { name, mode, type, interpolation, qualifiers, initializer } = variable;
    const isTemporary = mode === "function_temp" || mode === "shader_temp";
    const reference = isTemporary ? `${prefix}${temporaries++}` : `'${name}`;
    // A name declared twice shows as a repeat, so that the text still tells which variable it finds.
    const repeats = names.get(name) ?? "";
    names.set(name, reference);
    text += `\nvar ${mode} ${formatType(type)} ${interpolation} ${qualifiers.join()};${variable.format ?? ""};`;
    text += `${variable.location ?? ""};${variable.components ?? ""};${variable.driverLocation};${variable.binding};`;
    text += `${initializer === undefined ? "" : JSON.stringify(initializer)};${repeats};`;
    text += isTemporary && !keepsSuffixes ? name.replace(TEMPORARY_SUFFIX, "") : name;
    const target = pointerTarget(variable);
    if (target !== undefined) text += ` ${names.get(target)}`;
  }
  return text;
}

function pointerTarget({ initializer }: Variable): string | undefined {
  return typeof initializer === "string" && initializer.startsWith("&") ? initializer.slice(1) : undefined;
}

interface Names {
  value(id: number): number;
  block(id: number): number;
  variables: Map<string, string>;
}

function functionText({ name, params, attributes, impl }: Func, globals: Map<string, string>): string {
  const text = `\nfunction ${name} ${JSON.stringify([params.map((p) => [p.bits, p.components, p.isReturn]), attributes])}`;
  if (!impl) return text;
  const names = { value: numbering(), block: numbering(), variables: impl.locals.length ? new Map(globals) : globals };
  // Numbered beforehand, so that a phi's sources can be sorted without affecting any number.
  for (const block of blocksOf(impl.body)) {
    names.block(block.id);
    for (const instr of block.instrs) {
      const def = defOf(instr);
      if (def) names.value(def.id);
    }
  }
  return text + declare(impl.locals, names.variables, "l") + nodesText(impl.body, names);
}

function nodesText(nodes: Node[], names: Names): string {
  let text = "\n{";
  for (const node of nodes) {
    if (node.kind === "block") {
      text += `\nb${names.block(node.id)}`;
      for (const instr of node.instrs) {
        const def = defOf(instr);
        text += def ? `\n${def.bits}x${def.components} ${names.value(def.id)}=` : "\n";
        text += instrText(instr, names);
      }
    } else if (node.kind === "if") {
      text += `\nif ${names.value(node.condition)}${node.hint ? ` ${node.hint}` : ""}`;
      text += nodesText(node.then, names) + nodesText(node.else, names);
    } else text += `\nloop${nodesText(node.body, names)}${node.continuing ? nodesText(node.continuing, names) : ""}`;
  }
  return `${text}\n}`;
}

function instrText(instr: Instr, names: Names): string {
  const { value } = names;
  switch (instr.kind) {
    case "const":
      return `const ${instr.values.join()}`;
    case "undef":
      return "undef";
    case "alu": {
      let text = `alu ${instr.op} ${instr.flags.join()}`;
      for (const src of instr.srcs) text += ` ${value(src.value)}.${src.swizzle.join()}`;
      return text;
    }
    case "deref":
      return `deref ${instr.mode} ${formatType(instr.type)} ${instr.step.kind} ${stepText(instr.step, names)}`;
    case "intrinsic": {
      let text = `@${instr.name}`;
      for (const src of instr.srcs) text += ` ${value(src)}`;
      for (const key in instr.indices) {
        if (instr.name === "goto") text += `;${key}=${names.block(Number(instr.indices[key]))}`;
        else if (key !== "divergent" || instr.name !== "decl_reg") text += `;${key}=${instr.indices[key]}`;
      }
      return text;
    }
    case "tex": {
      const { op, destType, texture, sampler, gatherComponent, gatherOffsets, dim, flags } = instr;
      const srcs = instr.srcs.map((src) => [src.role, value(src.value)]);
      return `tex ${JSON.stringify([op, destType, srcs, texture, sampler, gatherComponent, gatherOffsets, dim, flags])}`;
    }
    case "phi": {
      const srcs = instr.srcs.map((src) => [names.block(src.block), value(src.value)]);
      return `phi ${srcs.sort((a, b) => a[0] - b[0]).join(" ")}`;
    }
    case "call":
      return `call ${instr.callee} ${instr.args.map((arg) => value(arg)).join()}`;
    case "jump":
      return instr.type;
  }
}

function stepText(step: DerefStep, { value, variables }: Names): string {
  switch (step.kind) {
    case "var":
      return variables.get(step.name) ?? `?${step.name}`;
    case "struct":
      return `${value(step.parent)} ${step.field}`;
    case "array":
    case "ptr_as_array": {
      const index = "literal" in step.index ? step.index.literal : `%${value(step.index.value)}`;
      return `${value(step.parent)} ${index}${step.inBounds ? " in bounds" : ""}`;
    }
    case "array_wildcard":
      return `${value(step.parent)}`;
    case "cast":
      return `${value(step.parent)} ${step.stride} ${step.alignMul} ${step.alignOffset}${step.variant ? ` ${step.variant}` : ""}`;
  }
}
