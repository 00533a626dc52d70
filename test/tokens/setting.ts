import { furtherEntryPoints } from "../../src/check/entry-points.js";
import { Unsupported, type Code } from "../../src/core/program.js";
import { BoundPair, lowerAlone } from "../../src/link/pair.js";
import { isCanonicallyEqual } from "../../src/nir/diff/canonical.js";
import { blocksOf, defOf, instrsOf } from "../../src/nir/tree/traverse.js";
import type { Deref, Func, Instr, Shader, ValueId, Variable } from "../../src/nir/tree/types.js";
import { VOCABULARY } from "../../src/targets/index.js";
import { Liveness } from "./liveness.js";

const codeText = ({ body, constants }: Code): string =>
  JSON.stringify([body, [...constants]], (key, value) => {
    if (key === "line" || key === "annotations" || key === "hint") return undefined;
    return key === "space" ? value.name : typeof value === "bigint" ? `${value}` : value;
  });

/** What the reasons may ask about a pair. All but `isExecuted` is read from the syntax trees. */
export class Setting {
  readonly older: Liveness;
  readonly newer: Liveness;
  private readonly operations: string[];
  private readonly definitions = new Map<Func, Map<ValueId | undefined, Instr>>();

  constructor(
    readonly before: Shader,
    readonly after: Shader,
  ) {
    this.older = new Liveness(before);
    this.newer = new Liveness(after);
    this.operations = after.functions.flatMap((func) =>
      blocksOf(func.impl?.body ?? []).flatMap(({ instrs }) =>
        instrs.flatMap((instr) => (this.newer.components(func, instr) ? this.nameOf(func, instr) : [])),
      ),
    );
  }

  /** Whether the scalar programs differ, so that the executor judges the change itself. */
  isExecuted(): boolean {
    if (isCanonicallyEqual(this.before, this.after)) return false;
    const { before, after } = new BoundPair(this.before, this.after).codes();
    return codeText(before) !== codeText(after);
  }

  /**
   * Whether folding and pruning remove an instruction that looks live: the lowered code does not need an unknown
   * operation that is put in its place.
   */
  isPruned(shader: Shader, instr: Instr): boolean {
    const def = defOf(instr);
    if (!def || this.isEffect(instr)) return false;
    const at = instrsOf(shader).indexOf(instr);
    const probed = structuredClone(shader);
    const twin = instrsOf(probed)[at];
    const { instrs } = probed.functions
      .flatMap(({ impl }) => blocksOf(impl?.body ?? []))
      .find((block) => block.instrs.includes(twin))!;
    instrs[instrs.indexOf(twin)] = { kind: "alu", def, op: "probe", srcs: [], flags: [] };
    try {
      return furtherEntryPoints(shader, shader).length === 0 && !codeText(lowerAlone(probed)).includes("opcode probe");
    } catch (error) {
      if (error instanceof Unsupported) return false;
      throw error;
    }
  }

  private isEffect(instr: Instr): boolean {
    return (
      instr.kind === "intrinsic" && (VOCABULARY.intrinsics.get(instr.name)?.opacity.purity ?? "effect") === "effect"
    );
  }

  isPointer(func: Func, instr: Instr): boolean {
    const isCast = (each: Instr): boolean =>
      each.kind === "deref" && each.step.kind === "cast" && each.step.parent === defOf(instr)?.id;
    if (instr.kind !== "intrinsic") return instr.kind === "deref";
    if (instr.name === "load_param") return instrsOf({ ...this.after, functions: [func] }).some(isCast);
    return instr.name === "deref_texture_src" || instr.name === "decl_reg";
  }

  /** Whether arithmetic on constants gives it. */
  isConstant(func: Func, value: ValueId): boolean {
    const instr = this.definition(func, value);
    return (
      instr?.kind === "const" || (instr?.kind === "alu" && instr.srcs.every((src) => this.isConstant(func, src.value)))
    );
  }

  /** The I/O semantics of *after*'s intrinsics. */
  slots(): string[] {
    return instrsOf(this.after).flatMap((instr) => (instr.kind === "intrinsic" ? (instr.indices.io ?? []) : []));
  }

  /** Whether a live operation of *after* matches. An access through a deref is named as in `store_deref ssbo`. */
  does(pattern: RegExp): boolean {
    return this.operations.some((name) => pattern.test(name));
  }

  definition(func: Func, value: ValueId): Instr | undefined {
    if (!this.definitions.has(func)) {
      const instrs = blocksOf(func.impl?.body ?? []).flatMap(({ instrs }) => instrs);
      this.definitions.set(func, new Map(instrs.map((instr) => [defOf(instr)?.id, instr])));
    }
    return this.definitions.get(func)!.get(value);
  }

  /** Equal for two components only if they always hold the same bits. A constant's is its decimal value. */
  contentOf(func: Func, value: ValueId, component = 0, depth = 6): string {
    const instr = this.definition(func, value);
    const inner = (id: ValueId, at = 0): string => this.contentOf(func, id, at, depth - 1);
    if (instr?.kind === "const") return `${instr.values[component]}`;
    if (instr?.kind === "undef") return "undefined";
    if (instr?.kind === "deref" && instr.step.kind === "var") return `&${instr.step.name}`;
    if (instr?.kind === "alu" && depth > 0) {
      const moved = instr.op === "mov" ? instr.srcs[0] : /^vec\d+$/.test(instr.op) && instr.srcs[component];
      if (moved) return this.contentOf(func, moved.value, moved.swizzle[instr.op === "mov" ? component : 0], depth);
      const terms = /^(?:iadd|imul)$/.test(instr.op) ? instr.srcs : [];
      const zero = terms.findIndex((src) => inner(src.value, src.swizzle[component]) === "0");
      const other = terms[1 - zero];
      if (zero >= 0)
        return instr.op === "imul" ? "0" : this.contentOf(func, other.value, other.swizzle[component], depth);
      return `${instr.op}(${instr.srcs.map((src) => src.swizzle.map((at) => inner(src.value, at)))}).${component}`;
    }
    if (
      instr?.kind === "intrinsic" &&
      VOCABULARY.intrinsics.get(instr.name)?.opacity.purity === "reorderable" &&
      depth > 0
    )
      return `${instr.name}(${instr.srcs.map((id) => this.wholeOf(func, id, depth - 1))})${JSON.stringify(instr.indices)}.${component}`;
    return `%${value}.${component}`;
  }

  wholeOf(func: Func, value: ValueId, depth?: number): string[] {
    const instr = this.definition(func, value);
    const length = (instr && defOf(instr)?.components) ?? 1;
    return Array.from({ length }, (_, at) => this.contentOf(func, value, at, depth));
  }

  /** The first deref of the chain that ends in a value. */
  rootOf(func: Func, value: ValueId): Deref | undefined {
    const instr = this.definition(func, value);
    if (instr?.kind !== "deref") return undefined;
    return "parent" in instr.step ? (this.rootOf(func, instr.step.parent) ?? instr) : instr;
  }

  variableOf(func: Func, value: ValueId): Variable | undefined {
    const step = this.rootOf(func, value)?.step;
    return step?.kind === "var" ? this.after.variables.find(({ name }) => name === step.name) : undefined;
  }

  /** The live intrinsics of *after* whose first operand leads to this variable. */
  accessesTo({ name }: Variable): Extract<Instr, { kind: "intrinsic" }>[] {
    return this.after.functions.flatMap((func) =>
      instrsOf({ ...this.after, functions: [func] })
        .filter((instr) => instr.kind === "intrinsic")
        .filter((instr) => this.newer.components(func, instr) && this.variableOf(func, instr.srcs[0])?.name === name),
    );
  }

  nameOf(func: Func, instr: Instr): string {
    if (instr.kind !== "intrinsic") return instr.kind;
    return [instr.name, ...instr.srcs.flatMap((value) => this.rootOf(func, value)?.mode ?? [])].join(" ");
  }
}
