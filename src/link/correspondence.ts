import type { Relocate } from "../execute/memory.js";
import type { Pair } from "../lower/index.js";
import type { Family, Space } from "../core/program.js";
import { Sites, type Location, type Site } from "../execute/sites.js";

/**
 * Learns which word of *after* stands for which word of *before*, where the text does not say: a lowering keeps the
 * order of accesses, so the nth word that one touches is the nth of the other. What is learned holds for all later
 * runs and is one to one, so a shader that mixes two resources up still disagrees.
 */
export class Correspondence {
  /** Set when, access for access, *after* reads one word where *before* reads two different ones. */
  overlap?: [Location, Location];
  private readonly meaning = new Map<Site, Location>();
  private readonly claimed = new Set<Site>();
  private readonly aligned = new Map<Site, Location>();
  private readonly sites = new Sites();
  private readonly openness = new Map<Space, boolean>();
  private touched: Location[] = [];
  private touchedAfter: Location[] = [];

  constructor(
    private readonly pair: Pair,
    private readonly families: Set<Family>,
  ) {}

  private idOf({ space, keys, address }: Location): Site {
    return this.sites.at(space, keys, address, 0);
  }

  private isOpen(space: Space): boolean {
    let isOpen = this.openness.get(space);
    if (isOpen === undefined) this.openness.set(space, (isOpen = this.findsOpen(space)));
    return isOpen;
  }

  private findsOpen(space: Space): boolean {
    const isCommon =
      space.byName && [this.pair.before, this.pair.after].every(({ footprint }) => footprint.spaces.has(space.name));
    return this.families.has(space.family) && !isCommon && space.name !== "output VARYING_SLOT_POS";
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
    return (location) => {
      if (!this.isOpen(location.space)) return location;
      this.touchedAfter.push(location);
      const known = this.meaning.get(this.idOf(location));
      if (known) return known;
      const { family } = location.space;
      let i = next.get(family) ?? 0;
      while (
        i < this.touched.length &&
        (this.touched[i].space.family !== family || this.claimed.has(this.idOf(this.touched[i])))
      )
        i++;
      next.set(family, i);
      if (i === this.touched.length)
        return { ...location, space: { ...location.space, name: `unmatched ${location.space.name}` } };
      this.meaning.set(this.idOf(location), this.touched[i]);
      this.claimed.add(this.idOf(this.touched[i]));
      return this.touched[i];
    };
  }

  /** Call after both runs. Buffers may alias by design, so only uniforms count. */
  lookForOverlap(): void {
    const [before, after] = [this.touched, this.touchedAfter].map((list) =>
      list.filter(({ space }) => space.family === "constants"),
    );
    if (before.length !== after.length) return;
    after.forEach((shared, i) => {
      const [first, second] = [this.aligned.get(this.idOf(shared)) ?? before[i], before[i]];
      const ofOneVariable = first.space.variable !== undefined && first.space.variable === second.space.variable;
      if (ofOneVariable && this.idOf(first) !== this.idOf(second)) this.overlap ??= [first, second];
      this.aligned.set(this.idOf(shared), first);
    });
  }
}
