import type { Pair } from "../core/program.js";
import {
  isByName,
  newSpace,
  slotOfSpace,
  type Family,
  type Location,
  type Relocate,
  type Space,
} from "../core/resources.js";
import { isSameWord, WordMap } from "../core/words.js";

/**
 * Learns which word of *after* stands for which word of *before*, where the text does not say: a lowering keeps the
 * order of accesses, so the nth word that one touches is the nth of the other. What is learned holds for all later
 * runs and is one to one, so a shader that mixes two resources up still disagrees.
 */
export class LearnedBinding {
  /** Set when, access for access, *after* reads one word where *before* reads two different ones. */
  overlap: [Location, Location] | undefined = undefined;
  /** What has been learned, as a word of *before* and a word of *after*. */
  readonly pairs: [Location, Location][] = [];
  private readonly meaning = new WordMap<Location>();
  private readonly claimed = new WordMap<true>();
  private readonly aligned = new WordMap<Location>();
  private readonly openness = new Map<Space, boolean>();
  private readonly unmatched = new Map<Space, Space>();
  private touched: Location[] = [];
  private touchedAfter: Location[] = [];

  constructor(
    private readonly pair: Pair,
    private readonly families: Set<Family>,
  ) {}

  private isOpen(space: Space): boolean {
    let isOpen = this.openness.get(space);
    if (isOpen === undefined) this.openness.set(space, (isOpen = this.findsOpen(space)));
    return isOpen;
  }

  private findsOpen(space: Space): boolean {
    const isCommon =
      isByName(space) && [this.pair.before, this.pair.after].every(({ footprint }) => footprint.spaces.has(space.name));
    const isPosition = space.family === "outputs" && slotOfSpace(space)?.role === "position";
    return this.families.has(space.family) && !isCommon && !isPosition;
  }

  /** For a run of *before*. */
  recorder(): Relocate {
    this.touched = [];
    return (location) => {
      if (this.isOpen(location.space)) this.touched.push(location);
      return location;
    };
  }

  /** For the run of *after* that follows it. */
  translator(): Relocate {
    this.touchedAfter = [];
    const next = new Map<Family, number>();
    const translate: Relocate = (location) => {
      if (!this.isOpen(location.space)) return location;
      this.touchedAfter.push(location);
      const known = this.meaning.get(location);
      if (known) return known;
      const { family } = location.space;
      let i = next.get(family) ?? 0;
      while (i < this.touched.length && (this.touched[i].space.family !== family || this.claimed.get(this.touched[i])))
        i++;
      next.set(family, i);
      if (i === this.touched.length)
        return { space: this.unmatchedOf(location.space), keys: location.keys, address: location.address };
      this.meaning.set(location, this.touched[i]);
      this.pairs.push([this.touched[i], location]);
      this.claimed.set(this.touched[i], true);
      return this.touched[i];
    };
    translate.splitsWords = (space) => this.isOpen(space) && this.isNamed(space.family);
    return translate;
  }

  private unmatchedOf(space: Space): Space {
    if (!this.unmatched.has(space)) this.unmatched.set(space, newSpace({ kind: "unmatched", of: space.id }, space));
    return this.unmatched.get(space)!;
  }

  /** Whether *before* knows all that is open in a family by name, which gives even a narrow scalar a word. */
  private isNamed(family: Family): boolean {
    if (family !== "buffers" && family !== "constants") return false;
    return [...this.pair.before.footprint.spaces.values()].every(
      ({ space, live }) => space.family !== family || live.size === 0 || isByName(space),
    );
  }

  /** Call after both runs. Buffers may alias by design, so only uniforms count. */
  lookForOverlap(): void {
    if (!this.families.has("constants")) return;
    const [before, after] = [this.touched, this.touchedAfter].map((list) =>
      list.filter(({ space }) => space.family === "constants"),
    );
    if (before.length !== after.length) return;
    after.forEach((shared, i) => {
      const [first, second] = [this.aligned.get(shared) ?? before[i], before[i]];
      const [a, b] = [first.space.id, second.space.id];
      const ofOneVariable =
        a.kind === "variable" && b.kind === "variable" && a.declaredAs !== undefined && a.declaredAs === b.declaredAs;
      if (ofOneVariable && !isSameWord(first, second)) this.overlap ??= [first, second];
      this.aligned.set(shared, first);
    });
  }
}
