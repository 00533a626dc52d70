import type { FloatRules } from "../nir/decode/float-rules.js";
import type { Rounding } from "../core/primitives/float-format.js";

/** What a flag or a float control promises about one operation. A set of these is a bit mask. */
export const GUARANTEE = {
  noContract: 1,
  noReassoc: 2,
  noTransform: 4,
  signedZero: 8,
  inf: 16,
  nan: 32,
  denormalMode: 64,
  rte: 128,
  rtz: 256,
} as const;

const MASKS = 512;

export const EXACTNESS = GUARANTEE.noContract | GUARANTEE.noReassoc | GUARANTEE.noTransform;
export const ROUNDING = GUARANTEE.rte | GUARANTEE.rtz;

export function guaranteesOf(rules: FloatRules, rounding: Rounding | undefined, hasDenormalMode: boolean): number {
  return (
    (rules.noContract ? GUARANTEE.noContract : 0) |
    (rules.noReassoc ? GUARANTEE.noReassoc : 0) |
    (rules.noTransform ? GUARANTEE.noTransform : 0) |
    (rules.preserveSignedZero ? GUARANTEE.signedZero : 0) |
    (rules.preserveInf ? GUARANTEE.inf : 0) |
    (rules.preserveNan ? GUARANTEE.nan : 0) |
    (hasDenormalMode ? GUARANTEE.denormalMode : 0) |
    (rounding ? GUARANTEE[rounding] : 0)
  );
}

/** One execution of a float operation whose result depends on some guarantee, whether or not it has it. */
export interface FloatEvent {
  /** Equal for the same primitive on the same operands, whatever their order and signs. */
  key: number;
  magnitude: number;
  /** The guarantees that decide its result on these operands. */
  needs: number;
  holds: number;
  /** 0 if it is not known. */
  line: number;
}

/** What one run's arithmetic relied on. It is keyed by value, so it follows results through variables and lanes. */
export class PrecisionLog {
  /** The guarantees that some event both needed and held. */
  relied = 0;
  /** Those that some event needed and lacked. */
  lacked = 0;
  /**
   * Of `signedZero`, `inf` and `nan`: those that an operation held where an identity of the real numbers, which its
   * flags also allow, could change its result.
   */
  contested = 0;
  /** Whether a float operation was given a denormal. */
  readsDenormal = false;
  /**
   * The magnitudes of the sums and products that forbid only one of contraction and reassociation. A sum comes with
   * those of its operands.
   */
  sums: Map<number, number[]> | undefined = undefined;
  products: Set<number> | undefined = undefined;
  /** The operands of `i2imp` that are negative or above 32767, so that only one kind of extension restores them. */
  narrowed: Set<number> | undefined = undefined;

  /** The fields of each event in turn. Few runs' events are ever read, so recording one must not make an object. */
  private readonly fields: number[] = [];
  private decoded: FloatEvent[] | undefined = undefined;

  /** Without events, it knows only what was relied on and what was lacked. */
  constructor(readonly keepsEvents: boolean) {}

  record(key: number, magnitude: number, needs: number, holds: number, line = 0): void {
    if (this.keepsEvents) this.fields.push(key, magnitude, (line * MASKS + needs) * MASKS + holds);
    this.note(needs, holds);
  }

  note(needs: number, holds: number): void {
    this.relied |= needs & holds;
    this.lacked |= needs & ~holds;
  }

  /** To be read once the run is over. */
  get events(): FloatEvent[] {
    return (this.decoded ??= Array.from({ length: this.fields.length / 3 }, (_, i) => {
      const [key, magnitude, packed] = [this.fields[3 * i], this.fields[3 * i + 1], this.fields[3 * i + 2]];
      const [needs, line] = [Math.floor(packed / MASKS) % MASKS, Math.floor(packed / MASKS ** 2)];
      return { key, magnitude, needs, holds: packed % MASKS, line };
    }));
  }

  /** Whether extending these 16 bits gives another number than removing the `i2imp` that made them would. */
  isExtensionOpen(bits: number, signed: boolean): boolean {
    return bits >= 0x8000 && (this.narrowed?.has(signed ? bits : bits - 0x10000) ?? false);
  }
}
