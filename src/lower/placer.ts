/** What a target tells `link/placement` about the registers and tables in which its drivers hand values to a shader. */
import type { Term } from "../nir/edit/terms.js";
import type { Shader, Stage } from "../nir/tree/types.js";

/** Consecutive bits of a register or table that the driver fills. */
export interface Storage {
  /** Such as `scalar argument 3`. Two homes with different names do not overlap. */
  home: string;
  first: number;
  bits: number;
  /** What else reading it takes for granted. Each subject must have one description throughout the shader. */
  details?: Readonly<Record<string, string>>;
}

/** What has been learned so far. Anything that contradicts it makes the whole placement fail. */
export interface Ledger {
  readonly stage: Stage;
  /** Of *before*. */
  readonly header: Shader["info"];
  /** A value has one place, and no two places overlap. */
  claim(value: string, storage: Storage): void;
  /** A subject has one description, such as `the constant 4`. */
  assume(subject: string, description: string): void;
  /** The same, for a detail that the verdict need not mention. */
  agree(subject: string, description: string): void;
  refuse(reason: string): void;
  /** An index that *before* and *after* both compute. That they are equal is checked with the rest of the shaders. */
  share(before: Term, after: Term): void;
}

/** A descriptor in a register or table. With an `index`, the storage is where it is if that is 0. */
export interface Descriptor extends Storage {
  /** The size that it gives its buffer, if that is a constant. */
  bytes?: number;
  /** `stride` is in bits. A clamp keeps it from going beyond the bit `last`. */
  index?: { term: Term; stride: number; last?: number };
}

export interface Restored {
  before: Shader;
  after: Shader;
  /** It follows the word "taking". */
  assumption: string;
}

/**
 * A term that one of these accepts is copied into the other shader. It must therefore consist only of constants, ALU
 * operations, loads of what does not change during a draw, and shared indices.
 */
export interface Placer {
  /** Whether a shader with these operations reads this target's storage. */
  suits(operations: ReadonlySet<string>): boolean;
  /** Where a load from the driver's storage reads. */
  storageOf(term: Term): Storage | undefined;
  /**
   * Whether `after` is a way to get what the intrinsic `before` gives, having told the ledger how. Undefined leaves it
   * to the general rule: a system value may be any bit field of storage.
   */
  place?(before: Term, after: Term, ledger: Ledger): boolean | undefined;
  /** Where a resource operand comes from. */
  descriptorOf?(words: readonly Term[]): Descriptor | undefined;
  /** If `before` is a word of the descriptor of its first operand: the descriptor of which `after` is that word. */
  descriptorWith?(before: Term, after: Term): Descriptor | undefined;
  /** Which of a resource's descriptors an operation uses, if it is not the main one. */
  descriptorKind?(operation: string): string | undefined;
  /** A copy of *after* with what it reads spelled out under an assumption, if no lining up is needed for that. */
  respell?(after: Shader, operationsBefore: ReadonlySet<string>): { shader: Shader; assumption: string } | undefined;
  /** Copies in which effects that *after* has sent to the driver's storage have their names again, once that is checked. */
  restore?(after: Shader, before: Shader): Restored | undefined;
  /** Edits a copy of *before*, without changing what it does, so that it lines up with *after*. */
  prepare?(before: Shader, operationsAfter: ReadonlySet<string>): void;
}

export function describeStorage({ home, first, bits }: Storage): string {
  if (first === 0 && bits === 32) return home;
  if (first % 32 === 0 && bits % 32 === 0)
    return bits === 32 ? `word ${first / 32} of ${home}` : `words ${first / 32}-${(first + bits) / 32 - 1} of ${home}`;
  return bits === 1 ? `bit ${first} of ${home}` : `bits ${first}-${first + bits - 1} of ${home}`;
}

/** Such as `workgroup_id.y` or `user_clip_plane 2.x`. */
export function nameOfValue({ op, instr, def, component }: Term): string {
  const indices = instr.kind === "intrinsic" ? Object.values(instr.indices) : [];
  return (
    [op.replace(/^load_/, ""), ...indices].join(" ") + (def.components > 1 ? `.${"xyzw"[component] ?? component}` : "")
  );
}
