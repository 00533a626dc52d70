import type { Block, Def, Func, Instr, Node, Shader, ValueId } from "./types.js";

/** The function a shader starts in. Mesa 22.3 does not mark it, so `main` or the only body will do. */
export function entryPoint(shader: Shader): Func | undefined {
  const bodies = shader.functions.filter((func) => func.impl);
  return (
    bodies.find((func) => func.attributes.includes("entrypoint")) ??
    bodies.find((func) => func.name === "main") ??
    (bodies.length === 1 ? bodies[0] : undefined)
  );
}

/** Visits every node in program order, an `if` or a loop before what it holds. */
export function forEachNode(nodes: Node[], visit: (node: Node) => void): void {
  for (const node of nodes) {
    visit(node);
    if (node.kind === "if") {
      forEachNode(node.then, visit);
      forEachNode(node.else, visit);
    } else if (node.kind === "loop") {
      forEachNode(node.body, visit);
      if (node.continuing) forEachNode(node.continuing, visit);
    }
  }
}

export function blocksOf(nodes: Node[]): Block[] {
  const blocks: Block[] = [];
  forEachNode(nodes, (node) => {
    if (node.kind === "block") blocks.push(node);
  });
  return blocks;
}

/** Every instruction of every function, in program order. */
export function instrsOf(shader: Shader): Instr[] {
  const instrs: Instr[] = [];
  for (const { impl } of shader.functions) {
    for (const block of blocksOf(impl?.body ?? [])) for (const instr of block.instrs) instrs.push(instr);
  }
  return instrs;
}

export function defOf(instr: Instr): Def | undefined {
  return (instr as { def?: Def }).def;
}

const valueOf = ({ value }: { value: ValueId }): ValueId => value;

/** The values an instruction reads, in operand order. */
export function usesOf(instr: Instr): ValueId[] {
  switch (instr.kind) {
    case "const":
    case "undef":
    case "jump":
      return [];
    case "alu": {
      const { srcs } = instr;
      if (srcs.length === 1) return [srcs[0].value];
      return srcs.length === 2 ? [srcs[0].value, srcs[1].value] : srcs.map(valueOf);
    }
    case "tex":
    case "phi":
      return instr.srcs.map(valueOf);
    case "intrinsic":
      return instr.srcs;
    case "call":
      return instr.args;
    case "deref": {
      const { step } = instr;
      if (step.kind === "var") return [];
      return "index" in step && "value" in step.index ? [step.parent, step.index.value] : [step.parent];
    }
  }
}

/** Rewrites, in place, every value that an instruction reads. */
export function mapUses(instr: Instr, map: (value: ValueId) => ValueId): void {
  switch (instr.kind) {
    case "const":
    case "undef":
    case "jump":
      return;
    case "alu":
    case "tex":
    case "phi":
      for (const src of instr.srcs) src.value = map(src.value);
      return;
    case "intrinsic":
      instr.srcs = instr.srcs.map((value) => map(value));
      return;
    case "call":
      instr.args = instr.args.map((value) => map(value));
      return;
    case "deref": {
      const { step } = instr;
      if (step.kind !== "var") step.parent = map(step.parent);
      if ("index" in step && "value" in step.index) step.index.value = map(step.index.value);
    }
  }
}
