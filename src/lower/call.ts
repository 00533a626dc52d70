import type { Reg } from "../core/program.js";
import type { IntrinsicInstr } from "../nir/decode/form.js";
import type { Indices } from "../nir/decode/indices.js";
import { range } from "../nir/spec/alu/idioms.js";
import type { Def, ValueId } from "../nir/tree/types.js";
import type { Pointer } from "./memory/pointer.js";

/** The lowered values of the function that is being inlined. Both throw `Unsupported`. */
export interface Values {
  vector(id: ValueId): Reg[];
  pointer(id: ValueId): Pointer;
}

const NO_RESULT: Def = { id: -1, components: 0, bits: 32 };

/** One intrinsic, with its operands by role. */
export class Call {
  /** Zero components when it has no result. */
  readonly def: Def;
  readonly indices: Readonly<Indices>;

  constructor(
    readonly instr: IntrinsicInstr,
    private readonly values: Values,
  ) {
    this.def = instr.source.def ?? NO_RESULT;
    this.indices = instr.indices;
  }

  source(role: string): ValueId {
    return this.instr.source.srcs[this.instr.op.roles!.indexOf(role)];
  }

  has(role: string): boolean {
    return this.source(role) !== undefined;
  }

  vector(role: string): Reg[] {
    return this.values.vector(this.source(role));
  }

  scalar(role: string): Reg {
    return this.vector(role)[0];
  }

  pointer(role: string): Pointer {
    return this.values.pointer(this.source(role));
  }

  /** Of all its sources. */
  operands(): Reg[] {
    return this.instr.source.srcs.flatMap((id) => this.values.vector(id));
  }

  /** A numeric or boolean index, or 0 if it is not printed. */
  number(name: string): number {
    return this.indices.numbers[name] ?? 0;
  }

  /** The components of `value` that the write mask selects. */
  written(): number[] {
    return range(this.vector("value").length).filter((i) => (this.indices.writeMask >> i) & 1);
  }
}
