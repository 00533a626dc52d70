import type { Hint, Space } from "./program.js";
import { hashText, mix, Random } from "./random.js";
import { drawValue, STYLES, type Pool, type Style } from "./values.js";

/** One word of a space. `address` is in bytes. */
export interface Location {
  space: Space;
  keys: number[];
  address: number;
}

/** A word that the world has supplied. */
export interface Cell extends Location {
  /** Whose it is, in a space where each invocation has its own. */
  element?: number;
  bits: number;
  hint: Hint;
}

/** Words by `cellId`. A pin without an element holds for every invocation. */
export type Pins = ReadonlyMap<string, number>;

export function cellId(space: string, keys: number[], address: number, element?: number): string {
  return `${space}[${keys.join()}]+${address}${element === undefined ? "" : `#${element}`}`;
}

export const idOf = ({ space, keys, address, element }: Cell): string => cellId(space.name, keys, address, element);

/** Tells the words of one space apart. The usual cases make no string. */
export function keyOf(keys: number[], address: number, element = 0): number | string {
  if (keys.length > 1 || keys[0] >= 1024) return `${keys.join()}+${address}#${element}`;
  return ((keys[0] ?? 0) * 2048 + element) * 2 ** 32 + address;
}

const nameHashes = new WeakMap<Space, number>();

/**
 * Everything outside the shader: a function of the seed and the cell, under an overlay of pinned values. A cell's type
 * is that of its first reader, so both shaders of a pair must run in the same world, the older first.
 */
export class World {
  /** In the order in which they were first read. */
  readonly cells: Cell[] = [];
  private readonly bySpace = new Map<string, Map<number | string, Cell>>();
  private readonly style: Style;
  /** Equal inputs across lanes keep control flow uniform, and so keep derivatives defined. */
  private readonly lanesAgree: boolean;
  private handles = 0;

  constructor(
    readonly seed: number,
    private readonly pool: Pool,
    readonly pins: Pins = new Map(),
  ) {
    this.style = STYLES[seed % STYLES.length];
    this.lanesAgree = seed % 3 === 2;
  }

  with(changes: Iterable<[string, number]>): World {
    return new World(this.seed, this.pool, new Map([...this.pins, ...changes]));
  }

  read({ space, keys, address }: Location, lane: number, hint: Hint): Cell {
    const element = space.perLane ? lane : undefined;
    let cells = this.bySpace.get(space.name);
    if (!cells) this.bySpace.set(space.name, (cells = new Map()));
    const key = keyOf(keys, address, element);
    let cell = cells.get(key);
    if (!cell) {
      cell = { space, keys, address, element, hint, bits: 0 };
      cell.bits = this.pinned(cell) ?? this.draw(cell);
      cells.set(key, cell);
      this.cells.push(cell);
    }
    return cell;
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
  choose(name: string, draw: (random: Random) => number): number {
    const space: Space = { name, kind: "input", family: "fixed", perLane: false, describe: () => name };
    const isNew = !this.bySpace.has(name);
    const cell = this.read({ space, keys: [], address: 0 }, 0, "bits");
    if (isNew) cell.bits = this.pinned(cell) ?? draw(new Random(cell.bits));
    return cell.bits;
  }

  protected pinned(cell: Cell): number | undefined {
    if (this.pins.size === 0) return undefined;
    return this.pins.get(idOf(cell)) ?? this.pins.get(cellId(cell.space.name, cell.keys, cell.address));
  }

  private draw({ space, keys, address, element, hint }: Cell): number {
    if (hint === "handle") return ++this.handles;
    if (!nameHashes.has(space)) nameHashes.set(space, hashText(space.name));
    const isWide = hint === "double" || hint === "long";
    let hash = mix(mix(this.seed, nameHashes.get(space) ?? 0), isWide ? address & ~7 : address);
    for (const key of keys) hash = mix(hash, key);
    if (element && !this.lanesAgree) hash = mix(hash, element);
    const value = drawValue(new Random(hash), hint, this.style, this.pool);
    return typeof value === "number" ? value : Number(address & 4 ? value >> 32n : value & 0xffffffffn);
  }
}
