import { mapUses } from "../tree/traverse.js";
import type { Def, Instr, ValueId } from "../tree/types.js";
import type { Builder } from "./builder.js";
import { isComponentwise, type Term } from "./terms.js";

export type Channel = Pick<Term, "def" | "component">;

/** The value with these components. */
export function gather(b: Builder, channels: readonly Channel[]): Def {
  const [{ def }] = channels;
  if (def.components === channels.length && channels.every((each, i) => each.def === def && each.component === i))
    return def;
  const op = channels.length === 1 ? "mov" : `vec${channels.length}`;
  const srcs = channels.map((each) => ({ value: each.def.id, swizzle: [each.component] }));
  return b.emit({ kind: "alu", op, srcs, flags: [], def }, { components: channels.length, bits: def.bits });
}

/** Copies terms of another function to where a builder stands. */
export class Graft {
  private readonly copies = new Map<Instr | Term, Def>();

  /** `stock` has the values of this function that stand for some of those terms. */
  constructor(
    private readonly b: Builder,
    private readonly stock: ReadonlyMap<Term, Channel>,
  ) {}

  vector(terms: readonly Term[]): Def {
    return gather(
      this.b,
      terms.map((term) => this.channel(term)),
    );
  }

  channel(term: Term): Channel {
    const { instr } = term;
    const own = this.stock.get(term);
    if (own) return own;
    const isScalar = instr.kind === "alu" && isComponentwise(instr);
    const key = isScalar ? term : instr;
    if (!this.copies.has(key)) this.copies.set(key, this.copy(term, isScalar));
    return { def: this.copies.get(key)!, component: isScalar ? 0 : term.component };
  }

  private copy({ instr, def, operands }: Term, isScalar: boolean): Def {
    if (instr.kind === "phi" || instr.kind === "call" || instr.kind === "jump") throw new Error("not a closed term");
    const sources: ValueId[] = operands.map((terms) => this.vector(terms).id);
    const copy = structuredClone(instr);
    mapUses(copy, () => sources.shift()!);
    if (copy.kind === "alu") copy.srcs.forEach((src, i) => (src.swizzle = operands[i].map((_, at) => at)));
    return this.b.emit(copy, isScalar ? { components: 1, bits: def.bits } : def);
  }
}
