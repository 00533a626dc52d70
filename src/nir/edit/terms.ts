/** A function as a graph of scalars, without its moves and vectors. */
import { range } from "../spec/alu/idioms.js";
import { blocksOf, defOf, usesOf } from "../tree/traverse.js";
import type { Alu, Def, Func, Instr, Intrinsic, Shader, ValueId } from "../tree/types.js";

type Impl = NonNullable<Func["impl"]>;

/** One component of an instruction's result. */
export interface Term {
  /** The opcode, the intrinsic's name, or else the kind of instruction. */
  readonly op: string;
  readonly instr: Instr;
  readonly def: Def;
  readonly component: number;
  /** For each source, the components that this one depends on. A phi has none here. */
  readonly operands: readonly (readonly Term[])[];
  /** The first component of each source. */
  readonly args: readonly Term[];
  /** A constant's bits. */
  readonly value: bigint | undefined;
}

export function operationOf(instr: Instr): string {
  return instr.kind === "alu" || instr.kind === "tex" ? instr.op : instr.kind === "intrinsic" ? instr.name : instr.kind;
}

export const isComponentwise = ({ srcs, def }: Alu): boolean =>
  srcs.every(({ swizzle }) => swizzle.length === def.components);

export const indicesOf = ({ instr }: Term): Intrinsic["indices"] => (instr.kind === "intrinsic" ? instr.indices : {});

export const numberIndex = (term: Term, name: string): number => Number(indicesOf(term)[name] ?? 0);

export class Terms {
  private readonly vectors = new Map<ValueId, Term[]>();

  /** The function must be valid. */
  constructor(readonly impl: Impl) {
    for (const { instrs } of blocksOf(impl.body)) {
      for (const instr of instrs) {
        const def = defOf(instr);
        if (def) this.vectors.set(def.id, this.termsOf(instr, def));
      }
    }
  }

  of(value: ValueId): Term[] {
    return this.vectors.get(value) ?? [];
  }

  private termsOf(instr: Instr, def: Def): Term[] {
    const sources =
      instr.kind === "alu"
        ? instr.srcs.map(({ value, swizzle }) => swizzle.map((component) => this.of(value)[component]))
        : (instr.kind === "phi" ? [] : usesOf(instr)).map((value) => this.of(value));
    const op = operationOf(instr);
    if (instr.kind === "alu" && /^(mov|vec\d+)$/.test(op)) return sources.flat();
    return range(def.components).map((component) => {
      const operands =
        instr.kind === "alu" && isComponentwise(instr) ? sources.map((all) => [all[component]]) : sources;
      const value = instr.kind === "const" ? instr.values[component] : undefined;
      return { op, instr, def, component, operands, args: operands.map(([first]) => first), value };
    });
  }
}

/** Every term of every function. */
export function termsOfShader({ functions }: Shader): Term[] {
  return functions.flatMap(({ impl }) => {
    if (!impl) return [];
    const terms = new Terms(impl);
    return blocksOf(impl.body).flatMap(({ instrs }) => instrs.flatMap((instr) => terms.of(defOf(instr)?.id ?? -1)));
  });
}
