/** Which values and variables of a syntax tree can reach an effect. It shares nothing with the checker's pruning. */
import { aluOp } from "../../src/nir/spec/alu/index.js";
import { blocksOf, defOf, entryPoint, forEachNode, usesOf } from "../../src/nir/tree/traverse.js";
import type { Func, Instr, Shader, ValueId } from "../../src/nir/tree/types.js";
import { VOCABULARY } from "../../src/targets/index.js";

const ALL = 0xffff;

export const maskOf = (letters: string | undefined): number =>
  letters === undefined ? ALL : [...letters].reduce((mask, each) => mask | (1 << "xyzw".indexOf(each)), 0) & ALL || ALL;

export class Liveness {
  readonly variables = new Set<string>();
  private readonly functions = new Map<Func, FunctionLiveness>();

  constructor(shader: Shader) {
    const isRoot = (func: Func): boolean =>
      func === entryPoint(shader) || func.attributes.some((word) => /^(?:entrypoint|exported|preamble)/.test(word));
    const reached = new Set(shader.functions.filter(isRoot));
    for (const func of reached) {
      const own = new FunctionLiveness(func, this.variables);
      this.functions.set(func, own);
      const callees = own.instrs.flatMap((instr) => (instr.kind === "call" ? [instr.callee] : []));
      for (const each of shader.functions)
        if (callees.includes(each.name) || func.attributes.includes(`preamble ${each.name}`)) reached.add(each);
    }
    while ([...this.functions.values()].filter((each) => each.propagate()).length > 0);
  }

  runs(func: Func): boolean {
    return this.functions.has(func);
  }

  /** A bit for each live component of its result; all of them for an effect. */
  components(func: Func, instr: Instr): number {
    return this.functions.get(func)?.components(instr) ?? 0;
  }
}

class FunctionLiveness {
  readonly instrs: Instr[];
  private readonly definitions = new Map<ValueId | undefined, Instr>();
  private readonly live = new Map<ValueId | undefined, number>();
  private readonly mayReadShared: boolean;
  private hasGrown = false;

  constructor(
    { impl }: Func,
    private readonly variables: Set<string>,
  ) {
    this.instrs = blocksOf(impl?.body ?? []).flatMap(({ instrs }) => instrs);
    this.mayReadShared = this.instrs.some(
      (it) => it.kind === "call" || (it.kind === "intrinsic" && /^(?!store_).*shared/.test(it.name)),
    );
    for (const instr of this.instrs) this.definitions.set(defOf(instr)?.id, instr);
    forEachNode(impl?.body ?? [], (node) => node.kind === "if" && this.need(node.condition, 1));
  }

  components(instr: Instr): number {
    const def = defOf(instr);
    if (instr.kind !== "intrinsic") return def ? (this.live.get(def.id) ?? 0) : ALL;
    if (/^(?:store|copy)_deref$/.test(instr.name)) return this.isUnread(instr.srcs[0]) ? 0 : ALL;
    if (instr.name === "store_shared" && !this.mayReadShared) return 0;
    if (instr.name === "store_reg") return this.live.has(instr.srcs[1]) ? ALL : 0;
    const purity = VOCABULARY.intrinsics.get(instr.name)?.opacity.purity ?? "effect";
    return def && purity !== "effect" ? (this.live.get(def.id) ?? 0) : ALL;
  }

  /** Says whether anything more became live. */
  propagate(): boolean {
    this.hasGrown = false;
    for (const instr of this.instrs.toReversed()) {
      const mask = this.components(instr);
      if (mask !== 0) this.needOperands(instr, mask);
    }
    return this.hasGrown;
  }

  private needOperands(instr: Instr, mask: number): void {
    if (instr.kind === "alu") {
      for (const [i, { value, swizzle }] of instr.srcs.entries())
        for (const [at, component] of swizzle.entries())
          if (isRead(instr.op, i, at, mask)) this.need(value, 1 << component);
    } else if (instr.kind === "deref" && instr.step.kind === "var") {
      this.hasGrown ||= !this.variables.has(instr.step.name);
      this.variables.add(instr.step.name);
    } else if (instr.kind === "intrinsic") {
      const roles = VOCABULARY.intrinsics.get(instr.name)?.roles ?? [];
      instr.srcs.forEach((value, i) => this.need(value, roles[i] === "value" ? maskOf(instr.indices.wrmask) : ALL));
    } else for (const value of usesOf(instr)) this.need(value, instr.kind === "phi" ? mask : ALL);
  }

  private need(value: ValueId, mask: number): void {
    const known = this.live.get(value) ?? 0;
    this.hasGrown ||= (known | mask) !== known;
    this.live.set(value, known | mask);
  }

  private isUnread(pointer: ValueId): boolean {
    const deref = this.definitions.get(pointer);
    if (deref?.kind !== "deref" || !deref.mode.endsWith("_temp") || deref.step.kind === "cast") return false;
    return deref.step.kind === "var" ? !this.variables.has(deref.step.name) : this.isUnread(deref.step.parent);
  }
}

/** Whether the components `mask` of an ALU result depend on place `at` of a source's swizzle. */
export function isRead(op: string, source: number, at: number, mask: number): boolean {
  if (/^vec\d+$/.test(op)) return (mask & (1 << source)) !== 0;
  return aluOp(op)?.srcs[source]?.components === 0 ? (mask & (1 << at)) !== 0 : mask !== 0;
}
