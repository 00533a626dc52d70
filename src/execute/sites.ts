import type { Hint } from "../core/program.js";
import { hashText } from "../core/random.js";
import { cellId, type Space, type Location } from "../core/resources.js";
import { keyOf } from "../core/words.js";

/** A word that the world has supplied. */
export interface Cell extends Location {
  /** Whose it is, in a space where each invocation has its own. */
  element?: number;
  bits: number;
  hint: Hint;
  site: Site;
}

/** What is true of a cell in every world. */
export class Site {
  /** Its cell in `world`, which was the last to read it. */
  cell: Cell | undefined = undefined;
  world: object | undefined = undefined;
  private ownId: string | undefined = undefined;
  private commonId: string | undefined = undefined;

  constructor(
    private readonly name: string,
    readonly nameHash: number,
    readonly keys: number[],
    readonly address: number,
    /** Whose it is, in a space where each invocation has its own. */
    readonly element: number | undefined,
  ) {}

  get id(): string {
    return (this.ownId ??= cellId(this.name, this.keys, this.address, this.element));
  }

  /** The id under which it is pinned for every invocation. */
  get laneless(): string {
    return (this.commonId ??= cellId(this.name, this.keys, this.address));
  }
}

/** The cells met so far. Worlds that share these spare making the same names again. */
export class Sites {
  /** The world whose cells the sites all point to. */
  world: object | undefined = undefined;
  private readonly bySpace = new Map<string, { hash: number; sites: Map<number | string, Site> }>();

  at(space: Space, keys: number[], address: number, lane: number): Site {
    const { name } = space;
    let known = this.bySpace.get(name);
    if (!known) this.bySpace.set(name, (known = { hash: hashText(name), sites: new Map() }));
    const element = space.perLane ? lane : undefined;
    const key = keyOf(keys, address, element);
    let site = known.sites.get(key);
    if (!site) known.sites.set(key, (site = new Site(name, known.hash, keys, address, element)));
    return site;
  }
}
