import type { Reg } from "../core/program.js";
import type { IntrinsicInstr, TexInstr } from "../nir/decode/form.js";
import type { Indices } from "../nir/decode/indices.js";
import { range } from "../nir/spec/alu/idioms.js";
import { MEMORY_INTRINSICS } from "../nir/spec/intrinsics/memory.js";
import { STAGE_INTRINSICS } from "../nir/spec/intrinsics/stage.js";
import type { Def, ValueId } from "../nir/tree/types.js";
import type { Pointer } from "./memory/pointer.js";

/** The lowered values of the function that is being inlined. Both throw `Unsupported`. */
export interface Values {
  vector(id: ValueId): Reg[];
  pointer(id: ValueId): Pointer;
}

/** Adds a vector to `values`, under an id that no instruction has. */
export function withValue(values: Values, id: ValueId, vector: Reg[]): Values {
  return { vector: (each) => (each === id ? vector : values.vector(each)), pointer: (each) => values.pointer(each) };
}

let lastSpareId = -1;

export const spareId = (): ValueId => --lastSpareId;

/** What to change in a call. What is absent stays. */
export interface Rewriting {
  /** One of NIR's own intrinsics. It takes the operands that have its roles. */
  name?: string;
  operands?: Record<string, Reg[]>;
  indices?: Partial<Omit<Indices, "numbers">>;
  numbers?: Record<string, number>;
  result?: Pick<Def, "components" | "bits">;
}

const NO_RESULT: Def = { id: -1, components: 0, bits: 32 };

/** One intrinsic, with its operands by role. */
export class Call {
  /** Zero components when it has no result. */
  readonly def: Def;
  readonly indices: Readonly<Indices>;

  constructor(
    readonly instr: IntrinsicInstr,
    readonly values: Values,
  ) {
    this.def = instr.source.def ?? NO_RESULT;
    this.indices = instr.indices;
  }

  get name(): string {
    return this.instr.source.name;
  }

  /** The call that this one stands for under a convention. */
  rewritten({ name = this.name, operands = {}, indices, numbers, result }: Rewriting): Call {
    const op = name === this.name ? this.instr.op : (MEMORY_INTRINSICS[name] ?? STAGE_INTRINSICS[name]);
    let { values } = this;
    const srcs = op.roles!.map((role) => {
      if (!(role in operands)) return this.source(role);
      const id = spareId();
      values = withValue(values, id, operands[role]);
      return id;
    });
    const source = { ...this.instr.source, name, srcs, ...(result && { def: { ...this.def, ...result } }) };
    const merged = { ...this.indices, ...indices, numbers: { ...this.indices.numbers, ...numbers } };
    return new Call({ ...this.instr, source, op, indices: merged }, values);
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

/** A lookup with another value for one of its sources. */
export function withSource(tex: TexInstr, values: Values, role: string, vector: Reg[]): [TexInstr, Values] {
  const id = spareId();
  return [{ ...tex, sources: new Map(tex.sources).set(role, id) }, withValue(values, id, vector)];
}
