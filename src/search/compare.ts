import { FIRM, isUndefined, LOOSE, TINY, UNDEFINED } from "../core/primitives/doubt.js";
import type { Ignorable } from "../core/neutral.js";
import type { Dispatch } from "../core/program.js";
import type { Family, Space, Location } from "../core/resources.js";
import { keyOf } from "../core/words.js";
import type { Emitted, Lane, Value, Contents, Stored } from "../execute/lane.js";
import type { Execution } from "../execute/machine.js";
import { emissions, finalCoverage, observedWords, ownerName, SAMPLE_MASK } from "../execute/observables.js";
import { hex, showValue } from "../execute/show.js";
import type { World } from "../execute/world.js";
import { isLinkable } from "../link/doubts.js";
import { compareDraws, hasDraw, type Judge } from "./draws.js";
import { LostGuarantees } from "./guarantees.js";
import { isIgnored } from "./ignored.js";
import { judgeGap } from "./latitude.js";

export type Hang = "endless" | "outlasting";

export interface Difference {
  observable: string;
  before: string;
  after: string;
  /** Absent for coverage and for the number of vertices. */
  family?: Family;
  /** Whether *after* is undefined there, as opposed to wrong. */
  isUndefined?: boolean;
  /** Whether it is a varying, whose contents are for linking to decide. */
  isLinkable?: boolean;
  /** The word that differs, and what each side left in it. */
  word?: { location: Location; before: Value; after: Value };
  /** Whose it is, unless it is in memory that all share. */
  lanes?: [before: Lane, after: Lane];
  /** Set if *after* did not finish. `endless` is proved, and a run that is `outlasting` has only used up its fuel. */
  hang?: Hang;
}

/** Most differences are never shown, so they are put into words only on demand. */
export interface Sighting {
  /** Absent for coverage and for the number of vertices. */
  space: Space | undefined;
  describe(): Difference;
}

export interface Setting {
  stage: string;
  dispatch: Dispatch;
  /** Whether anything in *before* must preserve NaN, infinity or the sign of zero. If not, *after* may disregard them. */
  preservesSpecials: boolean;
  isDropped(location: Location): boolean;
  ignoring?: readonly Ignorable[];
  /** The name of a memory whose final contents nothing reads. */
  unobserved?: string;
}

const BYTE_MASKS = Array.from({ length: 16 }, (_, bytes) =>
  [0, 1, 2, 3].reduce((mask, i) => (bytes & (1 << i) ? mask | (0xff << (8 * i)) : mask), 0),
);

const ABSENT = { bits: 0, doubt: UNDEFINED, origin: undefined, defined: 0 };

const find = (contents: Contents, { space, keys }: Location, address: number): Stored | undefined =>
  contents.get(space.name)?.get(keys.length ? keyOf(keys, address) : address);

/** Whether a word of a draw is still keyed by its vertex or primitive, or describes the draw as a whole. */
const isAssembled = ({ space: { id }, keys }: Location): boolean =>
  id.kind === "drawn" && (keys.length > 0 || id.of === "workgroup");

/** A geometry shader's slots count only when it emits a vertex, unlike what it sends to the hardware itself. */
function withoutSlots(contents: Contents): Contents {
  const isSentDirectly = ({ kind, id }: Space): boolean => kind === "output" && id.kind === "state";
  return new Map([...contents].filter(([, words]) => [...words.values()].some(({ space }) => isSentDirectly(space))));
}

function shapeOf(emitted: Emitted[]): string {
  const words = emitted.map(
    ({ stream, what }) => (what === "miscount" ? "a wrong count" : what) + (stream ? `:${stream}` : ""),
  );
  return words.join(", ") || "nothing";
}

/** Whether one run of *after* does only what one run of *before* was allowed to do. */
export class Comparison {
  /** How many defined things were compared. */
  compared = 0;
  /** How many were passed over because *before* left them undefined. */
  skipped = 0;
  /** The largest gap that the float rules excused. */
  excused: "slight" | "gross" | undefined = undefined;
  /** An output that *before* defined and *after* no longer has. */
  dropped: string | undefined = undefined;
  /** A float guarantee that held of a result in *before* and does not in *after*, though the bits agree. */
  weakened: string | undefined = undefined;
  readonly differences: Sighting[] = [];
  /** The words of both sides that agreed, or that nothing needs. Empty unless `everDefined` is given. */
  readonly observed: Value[] = [];
  private readonly fragile: boolean;
  private readonly lost: LostGuarantees;
  private owners: Difference["lanes"] | undefined = undefined;

  constructor(
    private readonly setting: Setting,
    private readonly world: World,
    before: Execution,
    after: Execution,
    /** The outputs that *before* has been seen to define. This adds to them. */
    private readonly everDefined?: Set<string>,
  ) {
    this.fragile = before.findings.fragile;
    this.lost = new LostGuarantees(before.findings.precision, after.findings.precision, world);
    const lanes = before.lanes.filter((lane) => lane.coverage !== 0);
    const others: Lane[][] = [];
    for (const lane of after.lanes) (others[lane.element] ??= []).push(lane);
    for (const lane of lanes) {
      const owner = (): string => ownerName(setting.stage, lane, lanes.length > 1, setting.dispatch.perSample);
      for (const other of others[lane.element] ?? [])
        if (lane.coverage & other.coverage) this.lanes(lane, other, owner);
    }
    this.owners = undefined;
    this.memories(before.shared, after.shared, () => "");
    if (hasDraw(before.shared)) this.draws(before.shared, after.shared);
    if (this.compared > 0 && !this.fragile && !before.findings.racy) this.weakened ??= this.lost.ofOperation();
  }

  /** Takes what differed to be undefined after all. */
  waiveDifferences(): void {
    for (const { word } of this.differences.splice(0).map((sighting) => sighting.describe())) {
      this.skipped++;
      if (word) this.compared--;
      if (word) this.observed.push(word.before, word.after);
    }
  }

  private differ(
    difference: () => Difference,
    doubt = FIRM,
    space?: Space,
    words?: { before: Value; after: Value },
  ): void {
    const lanes = this.owners;
    const contested = this.lost.contested(words);
    if (doubt === LOOSE || this.fragile) this.excused = "gross";
    else if (contested) this.weakened ??= contested;
    else this.differences.push({ space, describe: () => ({ ...difference(), lanes }) });
  }

  private lanes(before: Lane, after: Lane, owner: () => string): void {
    this.owners = [before, after];
    if (this.setting.stage === "geometry") {
      this.vertices(before, after, owner);
      return this.memories(withoutSlots(before.own), after.own, owner);
    }
    if (this.setting.stage === "fragment") {
      const was = finalCoverage(before);
      const is = finalCoverage(after);
      const common = before.coverage & after.coverage;
      if (isUndefined(was.doubt)) return void this.skipped++;
      if (after.helper && this.setting.ignoring?.includes("discarded fragments")) return void this.skipped++;
      if ((was.mask ^ is.mask) & common) {
        const show = (lane: Lane, mask: number): string =>
          lane.helper ? "discarded" : `kept, with samples ${hex(mask, 8)}`;
        return this.differ(
          () => ({ observable: `coverage${owner()}`, before: show(before, was.mask), after: show(after, is.mask) }),
          was.doubt,
        );
      }
      if ((was.mask & common) === 0) return void this.compared++;
    }
    this.memories(before.own, after.own, owner);
  }

  private draws(before: Contents, after: Contents): void {
    const judge: Judge = {
      compared: 0,
      skipped: 0,
      observed: this.observed,
      compare: (was, is, owner) => this.memories(was, is, () => owner),
      differ: (observable, was, is) => this.differ(() => ({ observable, before: was, after: is })),
      agrees: (was, is) => {
        const { compared, skipped, excused, dropped, weakened, differences } = this;
        const [{ length }, observed] = [differences, this.observed.length];
        this.memories(was, is, () => "");
        Object.assign(this, { compared, skipped, excused, dropped, weakened });
        this.observed.length = observed;
        return differences.splice(length).length === 0;
      },
    };
    compareDraws(before, after, judge);
    this.compared += judge.compared;
    this.skipped += judge.skipped;
  }

  private vertices(before: Lane, after: Lane, owner: () => string): void {
    const was = emissions(before, this.setting.dispatch.emitsPoints);
    const is = emissions(after, this.setting.dispatch.emitsPoints);
    const isAlike = (each: Emitted, i: number): boolean => each.stream === is[i].stream && each.what === is[i].what;
    if (was.length !== is.length || !was.every(isAlike))
      return this.differ(() => ({ observable: `what is emitted${owner()}`, before: shapeOf(was), after: shapeOf(is) }));
    let vertex = 0;
    was.forEach(({ outputs }, i) => {
      const index = outputs ? vertex++ : 0;
      if (outputs) this.memories(outputs, is[i].outputs ?? new Map(), () => ` of vertex ${index}${owner()}`);
    });
  }

  private memories(before: Contents, after: Contents, owner: () => string): void {
    before.forEach((words, name) => {
      const others = after.get(name);
      for (const [key, word] of words) {
        if (word.space.kind === "scratch" || name === SAMPLE_MASK || name === this.setting.unobserved) break;
        if (isAssembled(word)) break;
        if (word.written && !this.isPlainlyKept(word, others?.get(key))) this.words(word, before, after, owner);
      }
    });
    if (this.everDefined) this.observeUnmatched(before, after);
    // An output that before left alone is undefined, but memory that it left alone must stay as it was.
    after.forEach((words) => {
      for (const word of words.values()) {
        if (word.space.kind !== "memory" || word.space.name === this.setting.unobserved) break;
        if (word.written && !find(before, word, word.address)?.written) this.words(word, before, after, owner);
      }
    });
  }

  /** What only *after* writes, and what nothing will read, has nothing to be compared with. */
  private observeUnmatched(before: Contents, after: Contents): void {
    for (const word of observedWords(after))
      if (word.space.kind === "output" && !find(before, word, word.address)?.written) this.observe(word, ABSENT, word);
    for (const contents of [before, after])
      for (const name of [SAMPLE_MASK, this.setting.unobserved ?? ""])
        for (const word of contents.get(name)?.values() ?? []) this.observed.push(word);
  }

  /** The usual outcome of `words`, without its lookups. */
  private isPlainlyKept(was: Stored, is: Stored | undefined): boolean {
    const isKept = is?.written && is.defined && was.defined && was.bits === is.bits && was.doubt === is.doubt;
    if (!isKept) return false;
    this.compared++;
    this.observe(was, was, is);
    return true;
  }

  /** A value that goes where *before* is undefined has been tested only if nothing else is ever found there. */
  private observe({ space, address }: Location, was: Value & { defined: number }, is: Value): void {
    if (!this.everDefined) return;
    const place = `${space.name} ${address}`;
    if (!isUndefined(was.doubt) && was.defined !== 0) this.everDefined.add(place);
    else if (this.everDefined.has(place)) return;
    this.observed.push(was, is);
  }

  private valueAt(contents: Contents, location: Location, address: number): Value & { defined: number } {
    const stored = find(contents, location, address);
    if (stored?.written) return stored;
    if (location.space.kind !== "memory") return ABSENT;
    return {
      bits: this.world.read(location.space, location.keys, address, 0, "bits").bits,
      doubt: FIRM,
      origin: undefined,
      defined: 0xf,
    };
  }

  private words(location: Location, before: Contents, after: Contents, owner: () => string): void {
    const { space, keys, address } = location;
    const was = this.valueAt(before, location, address);
    const is = this.valueAt(after, location, address);
    const { length } = this.observed;
    this.observe(location, was, is);
    if (isUndefined(was.doubt) || was.defined === 0) return void this.skipped++;
    const isAbsent = is.defined === 0 && isUndefined(is.doubt);
    if (isIgnored(this.setting, space, was, isAbsent)) return;
    if (isAbsent && this.setting.isDropped(location)) return void (this.dropped ??= space.describe(keys, address));
    this.compared++;
    if (!isAbsent && (((was.bits as number) ^ (is.bits as number)) & BYTE_MASKS[was.defined]) === 0) {
      const loss = this.fragile || this.weakened ? undefined : this.lost.ofResult(was, is, space.kind === "memory");
      if (loss) this.weakened = `after ${loss} on the way to ${space.describe(keys, address)}`;
      return;
    }

    const halves = (contents: Contents): Value[] =>
      [address & ~4, address | 4].map((half) => this.valueAt(contents, location, half));
    const isDouble = was.doubt < 0 && halves(before).every(({ doubt }) => doubt === was.doubt);
    const gap = isAbsent ? "wrong" : judgeGap(was, is, isDouble ? [halves(before), halves(after)] : undefined);
    // Where any result would have been excused, nothing has been observed.
    if (gap !== "slight") this.observed.length = length;
    if (gap !== "wrong") return void (this.excused = this.excused === "gross" ? "gross" : gap);
    if (is.doubt === LOOSE && !this.setting.preservesSpecials && this.world.hasSpecialFloats())
      return void (this.excused = "gross");
    const areZeros = (((was.bits as number) | (is.bits as number)) & 0x7fffffff) === 0;
    if (areZeros && Math.abs(is.doubt) >= TINY && !this.setting.preservesSpecials)
      return void (this.excused ??= "slight");
    const afterIsUndefined = isUndefined(is.doubt) || (was.defined & ~is.defined) !== 0;
    this.differ(
      () => ({
        observable: space.describe(keys, address) + owner(),
        before: showValue(was),
        after: afterIsUndefined ? "undefined" : showValue(is),
        word: { location, before: was, after: is },
        family: space.family,
        isLinkable: isLinkable(space),
        isUndefined: afterIsUndefined && !isAbsent,
      }),
      FIRM,
      space,
      { before: was, after: is },
    );
  }
}
