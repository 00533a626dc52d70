import { ByValue } from "../tree/by-value.js";
import type { AluSrc, Call, Def, Func, Instr, Type, ValueId } from "../tree/types.js";
import type { Cursor } from "./cursor.js";
import type { Callees } from "./function-names.js";

/** A native register of Mesa 22.3. */
export interface Register {
  /** The `decl_reg` intrinsic that stands for it. */
  handle: ValueId;
  components: number;
  bits: number;
}

export const MAX_COMPONENTS = 16;
const COMPONENTS = [...new Array(MAX_COMPONENTS).keys()];

export const identity = (components: number): number[] => (components === 1 ? [0] : COMPONENTS.slice(0, components));

/** What the parser gathers across functions, to settle once the whole dump is read. */
export class Notes {
  callees: Callees | undefined;
  /** Joined by commas. */
  readonly parameterNames = new Map<Func | Call, string>();
  /** By variable, as its derefs repeat it. */
  readonly precisions = new Map<string, string>();
  /** Built-in names that turned out to be a struct's. */
  readonly structNames = new Set<string>();
  /** By the name of a type that is cast to, its spellings with and without `#n`, as they first appear. */
  readonly castTypes = new Map<string, string[]>();
  /** Whether it is in the dialect of `dialects/positional.ts`. */
  isPositional = false;
}

/** What the parser knows about the function it is in. */
export class Scope {
  /** The block being filled. */
  instrs: Instr[] = [];
  readonly defs = new ByValue<Def>();
  readonly registers = new Map<number, Register>();
  /** The `.name` that debug information adds to a value. */
  readonly debugNames = new Map<ValueId, string>();
  /** Sources without a swizzle whose value was not yet defined. */
  readonly unsized: AluSrc[] = [];
  /** The derefs whose type has a built-in's name that a struct may have too. */
  readonly doubtfulTypes = new Map<ValueId, Type>();
  private printed: boolean | undefined;
  private nextId: number | undefined;

  constructor(
    readonly cursor: Cursor,
    readonly stage: string,
    readonly preserved: Map<number, string[]>,
    readonly notes: Notes,
  ) {}

  /** Only Mesa and nirvet list a block's predecessors. In their text, no comment is a reader's remark. */
  isPrinted(): boolean {
    return (this.printed ??= this.cursor.source.includes("// preds:"));
  }

  emit(instr: Instr): void {
    instr.line = this.cursor.line;
    this.instrs.push(instr);
  }

  /** A value for an instruction that the text only implies. */
  fresh(components: number, bits: number): Def {
    if (this.nextId === undefined) {
      this.nextId = 0;
      for (const [, id] of this.cursor.source.matchAll(/(?:ssa_|%)(\d{1,10})/g)) {
        this.nextId = Math.max(this.nextId, Number(id) + 1);
      }
    }
    const def = { id: this.nextId++, components, bits };
    this.defs.set(def.id, def);
    return def;
  }

  /** A source that reads every component of a value in order. */
  whole(value: ValueId): AluSrc {
    const def = this.defs.get(value);
    const src = { value, swizzle: identity(def?.components ?? 1) };
    if (!def) this.unsized.push(src);
    return src;
  }

  finish(): void {
    for (const src of this.unsized) src.swizzle = identity(this.defs.get(src.value)?.components ?? 1);
  }
}
