import { CHAINED, FIRM, isUndefined, LOOSE, TINY } from "../core/primitives/doubt.js";
import { FORMATS, isDenormal } from "../core/primitives/float-format.js";
import type { Value } from "../execute/lane.js";
import { EXACTNESS, GUARANTEE, ROUNDING, type FloatEvent, type PrecisionLog } from "../execute/precision-log.js";
import type { World } from "../execute/world.js";

const { nan, inf, signedZero, denormalMode } = GUARANTEE;

/** A set that is wholly lost is named before its parts. */
const NAMES: [guarantees: number, name: string][] = [
  [EXACTNESS, "exact"],
  [GUARANTEE.noContract, "no-contract"],
  [GUARANTEE.noReassoc, "no-reassoc"],
  [GUARANTEE.noTransform, "no-transform"],
  [nan, "preserve:nan"],
  [inf, "preserve:inf"],
  [signedZero, "preserve:sz"],
  [denormalMode, "the denormal mode"],
  [GUARANTEE.rte, "rounding to nearest"],
  [GUARANTEE.rtz, "rounding toward zero"],
];

const nameOf = (set: number): string => NAMES.find(([each]) => (set & each) === each)?.[1] ?? "a float guarantee";

const relied = ({ needs, holds }: FloatEvent): number => needs & holds;
const lacked = ({ needs, holds }: FloatEvent): number => needs & ~holds;

function byKey({ events }: PrecisionLog, select: (event: FloatEvent) => number): Map<number, number> {
  const sets = new Map<number, number>();
  for (const event of events) if (select(event)) sets.set(event.key, select(event) | (sets.get(event.key) ?? 0));
  return sets;
}

/** Whether two words differ only in the sign of a zero of any width, or of a 32-bit infinity. */
function differInSpecialSigns(a: number, b: number): boolean {
  const [changed, upper] = [a ^ b, a & 0x7fff0000];
  if (changed & 0x7fff7fff || (changed & 0x8000 && a & 0x7fff)) return false;
  return changed >= 0 || upper === 0 || upper === 0x7f800000;
}

/** Finds the float guarantees that one run of *before* relied on and one run of *after* lacks. */
export class LostGuarantees {
  private newlyLacked: number | undefined = undefined;

  constructor(
    private readonly before: PrecisionLog,
    private readonly after: PrecisionLog,
    private readonly world: World,
  ) {}

  /**
   * An operation that both sides apply to the same operands, always with a guarantee in *before* and never in *after*.
   * The sign of zero is left to `ofResult`, since it often cannot reach a result.
   */
  ofOperation(): string | undefined {
    const candidates = this.before.relied & this.after.lacked & (EXACTNESS | ROUNDING | nan | inf | denormalMode);
    if (candidates === 0) return undefined;
    const [had, hadNot, has] = [byKey(this.before, relied), byKey(this.before, lacked), byKey(this.after, relied)];
    for (const event of this.after.events) {
      const { key, line } = event;
      const lost = candidates & lacked(event) & (had.get(key) ?? 0) & ~(hadNot.get(key) ?? 0) & ~(has.get(key) ?? 0);
      if (lost) return `after drops ${nameOf(lost)} from an operation${line ? ` (line ${line})` : ""} that needs it`;
    }
    return undefined;
  }

  /** Given a word on which both sides agree: what *after* does that leaves it more open than *before* did. */
  ofResult(was: Value, is: Value, isMemory: boolean): string | undefined {
    const [before, after] = [Math.abs(was.doubt), Math.abs(is.doubt)];
    if (!(after > before) || after === CHAINED || isUndefined(after)) return undefined;
    if (after === LOOSE) return this.lostSpecials() ?? (before === FIRM ? this.addedFlush(isMemory) : undefined);
    if (before > CHAINED) return undefined;
    const isZero = ((was.bits as number) & 0x7fffffff) === 0;
    if (after === TINY)
      return isZero ? dropping(this.before.relied & this.lackedOnlyByAfter() & signedZero) : undefined;
    if (before !== FIRM || (this.before.relied & EXACTNESS) === 0) return undefined;
    const magnitude = Math.abs(FORMATS[32].decode(was.bits));
    const producing = ({ events }: PrecisionLog, select: (event: FloatEvent) => number): number =>
      events.reduce((set, event) => (event.magnitude === magnitude ? set | select(event) : set), 0);
    return dropping(producing(this.before, relied) & producing(this.after, lacked) & EXACTNESS);
  }

  /** A difference that *before*'s flags both forbid and, as an identity of the real numbers, allow. */
  contested(words?: { before: Value; after: Value }): string | undefined {
    const { contested } = this.before;
    const isOnlyASign =
      words !== undefined && differInSpecialSigns(words.before.bits as number, words.after.bits as number);
    const set = contested & (isOnlyASign ? nan | inf | signedZero : nan | inf);
    if (set === 0) return undefined;
    return `a result under ${nameOf(set)} changed, which an identity of the real numbers may do unless it is exact`;
  }

  private lostSpecials(): string | undefined {
    const candidates = this.before.relied & this.after.lacked & (nan | inf | signedZero | denormalMode);
    return dropping(candidates && candidates & this.lackedOnlyByAfter());
  }

  /** Bits that *before* only moved, or read as an integer, and that *after* reads as a denormal. */
  private addedFlush(isMemory: boolean): string | undefined {
    if (this.before.readsDenormal || !this.after.readsDenormal || !(this.after.lacked & denormalMode)) return undefined;
    // A float that is passed on to an output may be flushed there anyway. An integer or a word of memory may not.
    const hasDenormalFloats = this.world.cells.some(
      ({ hint, bits }) =>
        hint === "half" || hint === "double" || (hint === "float" && isDenormal(FORMATS[32].decode(bits), FORMATS[32])),
    );
    return isMemory || !hasDenormalFloats ? "adds a float operation that may flush a denormal" : undefined;
  }

  /** The guarantees that *after* lacked on operands on which *before* did not. */
  private lackedOnlyByAfter(): number {
    if (this.newlyLacked !== undefined) return this.newlyLacked;
    const hadNot = byKey(this.before, lacked);
    const add = (set: number, event: FloatEvent): number => set | (lacked(event) & ~(hadNot.get(event.key) ?? 0));
    return (this.newlyLacked = this.after.events.reduce(add, 0));
  }
}

const dropping = (lost: number): string | undefined => (lost ? `drops ${nameOf(lost)}` : undefined);
