import type { Hint } from "../core/program.js";
import { mix, Random } from "../core/random.js";
import { cellId, newSpace, type Space } from "../core/resources.js";
import { Sites, type Cell, type Site } from "./sites.js";
import { drawValue, STYLES, type Pool, type Style } from "./values.js";

/** Words by `cellId`. A pin without an element holds for every invocation. */
export type Pins = ReadonlyMap<string, number>;

export const idOf = ({ space, keys, address, element }: Cell): string => cellId(space.name, keys, address, element);

const NO_KEYS: number[] = [];
const NO_PINS: Pins = new Map();

const stateSpaces = new Map<string, Space>();

/** One word that the tester itself makes an input of. */
export function stateSpace(name: string, usualLimit = Infinity): Space {
  let space = stateSpaces.get(name);
  if (space) return space;
  space = newSpace(
    { kind: "state", name },
    { kind: "input", family: "fixed", perLane: false, usualLimits: [usualLimit] },
  );
  stateSpaces.set(name, space);
  return space;
}

/**
 * Everything outside the shader: a function of the seed and the cell, under an overlay of pinned values. A cell's type
 * is that of its first reader, so both shaders of a pair must run in the same world, the older first.
 */
export class World {
  /** In the order in which they were first read. */
  readonly cells: Cell[] = [];

  private readonly style: Style;
  /** Equal inputs across lanes keep control flow uniform, and so keep derivatives defined. */
  private readonly lanesAgree: boolean;
  private handles = 0;

  constructor(
    readonly seed: number,
    private readonly pool: Pool,
    readonly pins: Pins = NO_PINS,
    readonly sites = new Sites(),
  ) {
    this.style = STYLES[seed % STYLES.length];
    this.lanesAgree = seed % 3 === 2;
  }

  with(changes: Iterable<[string, number]>): World {
    const pins = new Map(this.pins.size > 0 ? this.pins : undefined);
    for (const change of changes) pins.set(change[0], change[1]);
    return new World(this.seed, this.pool, pins, this.sites);
  }

  /** Whether every cell that has been read here holds the same in a world with these changes. */
  isKeptBy(changes: [string, number][]): boolean {
    if (changes.length === 0) return true;
    const pins = new Map(changes);
    return this.cells.every(({ site, bits }) => (pins.get(site.id) ?? pins.get(site.laneless) ?? bits) === bits);
  }

  read(space: Space, keys: number[], address: number, lane: number, hint: Hint): Cell {
    return this.readSite(this.sites.at(space, keys, address, lane), space, hint);
  }

  /** For a reader that has kept the site of the place. */
  readSite(site: Site, space: Space, hint: Hint): Cell {
    if (this.sites.world !== this) this.claimSites();
    if (site.world === this) return site.cell!;
    const { keys, address } = site;
    const cell = { space, keys, address, element: site.element, hint, bits: 0, site };
    cell.bits = space.fixedInTests?.(keys, address) ?? this.pinned(cell) ?? this.draw(cell);
    this.cells.push(cell);
    site.cell = cell;
    site.world = this;
    return cell;
  }

  isPinned(space: Space, keys: number[], address: number): boolean {
    return this.pins.size > 0 && this.pins.has(cellId(space.name, keys, address));
  }

  /** Another world has read since this one did. */
  private claimSites(): void {
    this.sites.world = this;
    for (const cell of this.cells) {
      cell.site.cell = cell;
      cell.site.world = this;
    }
  }

  /** Whether a float that was read is NaN, infinite, or so large that arithmetic on it may be. */
  hasSpecialFloats(): boolean {
    return this.cells.some(({ hint, bits, address }) =>
      hint === "double"
        ? (address & 4) !== 0 && (bits & 0x7fffffff) >= 0x7f000000
        : hint === "float" && (bits & 0x7fffffff) >= 0x7e000000,
    );
  }

  /** A choice about the launch, such as which lanes are active. It is an input like any other. */
  choose(name: string, draw: (random: Random) => number, usualLimit?: number): number {
    const { length } = this.cells;
    const cell = this.read(stateSpace(name, usualLimit), NO_KEYS, 0, 0, "bits");
    if (this.cells.length > length) cell.bits = this.pinned(cell) ?? draw(new Random(cell.bits));
    return cell.bits;
  }

  protected pinned({ site, element }: Cell): number | undefined {
    const { pins } = this;
    if (pins.size === 0) return undefined;
    return pins.get(site.id) ?? (element === undefined ? undefined : pins.get(site.laneless));
  }

  private draw({ site, keys, address, element, hint }: Cell): number {
    if (hint === "handle") return ++this.handles;
    if (hint === "pointer" && this.pool.separatesPointers) return address & 4 ? ++this.handles : 0;
    const isWide = hint === "double" || hint === "long";
    let hash = mix(mix(this.seed, site.nameHash), isWide ? address & ~7 : address);
    for (let i = 0; i < keys.length; i++) hash = mix(hash, keys[i]);
    if (element && !this.lanesAgree) hash = mix(hash, element);
    const value = drawValue(new Random(hash), hint, this.style, this.pool);
    return typeof value === "number" ? value : Number(address & 4 ? value >> 32n : value & 0xffffffffn);
  }
}
