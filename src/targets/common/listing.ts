import { ByValue } from "../../nir/tree/by-value.js";
import type { Survey } from "../../lower/survey.js";
import { defOf, instrsOf, usesOf } from "../../nir/tree/traverse.js";
import type { Def, Instr, Intrinsic, Tex, ValueId } from "../../nir/tree/types.js";

/** One component of an instruction's result. */
export interface Component {
  readonly instr: Instr | undefined;
  readonly index: number;
}

/** A shader's instructions in a row, for recognising conventions. It is empty until functions are inlined. */
export class Listing {
  readonly instrs: readonly Instr[];
  readonly intrinsics: readonly Intrinsic[];
  readonly lookups: readonly Tex[];
  private readonly definitions = new ByValue<Instr>();
  private positions: Map<Instr, number> | undefined;

  constructor({ shader: { source } }: Survey) {
    this.instrs = source.functions.filter(({ impl }) => impl).length === 1 ? instrsOf(source) : [];
    this.intrinsics = this.instrs.filter((instr) => instr.kind === "intrinsic");
    this.lookups = this.instrs.filter((instr) => instr.kind === "tex");
    for (const instr of this.instrs) {
      const def = defOf(instr);
      if (def) this.definitions.set(def.id, instr);
    }
  }

  named(...names: string[]): Intrinsic[] {
    return this.intrinsics.filter(({ name }) => names.includes(name));
  }

  /** The plain data by which a convention's facts refer to an instruction. */
  positionOf(instr: Instr): number {
    this.positions ??= new Map(this.instrs.map((each, i) => [each, i]));
    return this.positions.get(instr) ?? -1;
  }

  resultTypeOf(value: ValueId): Def | undefined {
    const instr = this.definitions.get(value);
    return instr && defOf(instr);
  }

  /** Where a component is computed, looking through moves and vectors. */
  originOf(value: ValueId, index = 0): Component {
    for (let steps = this.instrs.length; steps > 0; steps--) {
      const instr = this.definitions.get(value);
      const isMove = instr?.kind === "alu" && instr.op === "mov";
      const source = instr?.kind === "alu" && (isMove || /^vec\d+$/.test(instr.op)) && instr.srcs[isMove ? 0 : index];
      if (!source) return { instr, index };
      [value, index] = [source.value, source.swizzle[isMove ? index : 0]];
    }
    return { instr: undefined, index };
  }

  /** The operands of a component, if this opcode computes it. */
  operandsOf({ instr, index }: Component, op: string): Component[] | undefined {
    if (instr?.kind !== "alu" || instr.op !== op) return undefined;
    return instr.srcs.map(({ value, swizzle }) => this.originOf(value, swizzle[index]));
  }

  constantOf(value: ValueId, index = 0): number | undefined {
    return constantIn(this.originOf(value, index));
  }

  /** The intrinsic that gives a value, if it has this name. */
  resultOf(value: ValueId, name: string): Intrinsic | undefined {
    return intrinsicIn(this.originOf(value), name);
  }

  /** Whether an instruction that passes `test` reaches a value through nothing but arithmetic and phis. */
  dependsOn(value: ValueId, test: (instr: Instr) => boolean): boolean {
    const reached = new Set([value]);
    for (const each of reached) {
      const instr = this.definitions.get(each);
      if (instr && test(instr)) return true;
      if (instr?.kind === "alu" || instr?.kind === "phi") for (const use of usesOf(instr)) reached.add(use);
    }
    return false;
  }

  isUsed(instr: Instr): boolean {
    const id = defOf(instr)?.id;
    return id !== undefined && this.instrs.some((each) => usesOf(each).includes(id));
  }
}

export function constantIn({ instr, index }: Component): number | undefined {
  return instr?.kind === "const" && index < instr.values.length ? Number(instr.values[index]) : undefined;
}

export function intrinsicIn({ instr }: Component, name: string): Intrinsic | undefined {
  return instr?.kind === "intrinsic" && instr.name === name ? instr : undefined;
}

export const isIntrinsic = (name: string) => (instr: Instr) => instr.kind === "intrinsic" && instr.name === name;

/** `find`, computed once for each shader. */
export function perSurvey<Result>(find: (survey: Survey) => Result): (survey: Survey) => Result {
  return (survey) => {
    const { findings } = survey;
    if (!findings.has(find)) findings.set(find, find(survey));
    return findings.get(find) as Result;
  };
}

export const listingOf = perSurvey((survey) => new Listing(survey));

export const hasAny = ({ operations }: Survey, ...names: string[]): boolean =>
  names.some((name) => operations.has(name));

/** The constant that stands wherever `before` has the intrinsic. */
export function inlinedValue(before: Survey, after: Survey, intrinsic: string): number | undefined {
  const [older, newer] = [listingOf(before), listingOf(after)];
  if (older.instrs.length !== newer.instrs.length) return undefined;
  const values = older.named(intrinsic).map((instr) => {
    const replacement = newer.instrs[older.positionOf(instr)];
    return replacement.kind === "const" ? Number(replacement.values[0]) : undefined;
  });
  return new Set(values).size === 1 ? values[0] : undefined;
}

/** Equal for two shaders whose declarations give a driver the same inputs, or outputs, to lay out. */
export function declaredInterface({ shader }: Survey, mode: "shader_in" | "shader_out"): string {
  return shader.variables
    .filter((variable) => variable.mode === mode)
    .map(({ slot, component, type, isMediump }) => JSON.stringify([slot, component, type, isMediump]))
    .sort()
    .join();
}
