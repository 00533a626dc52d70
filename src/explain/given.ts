import type { Dispatch, Hint } from "../core/program.js";
import { hashText, type Random } from "../core/random.js";
import type { Reading } from "../core/reading.js";
import type { Space } from "../core/resources.js";
import type { NamedInput } from "../execute/show.js";
import type { Site, Cell } from "../execute/sites.js";
import type { Pool } from "../execute/values.js";
import { idOf, World, type Pins } from "../execute/world.js";
import { canonicalText } from "../nir/diff/canonical.js";
import type { Shader } from "../nir/tree/types.js";
import { pinsOf } from "./inputs.js";

/** What it takes, besides a counterexample's seed and inputs, to repeat either of its runs on that dump alone. */
export interface Replay extends Pick<Reading, "assume" | "uniformUnit"> {
  stage: string;
  /** How the pair was launched. */
  dispatch: Dispatch;
  /** By cell, the words that were read and are not among the inputs. */
  others: Record<string, number>;
  before: ReplaySide;
  after: ReplaySide;
}

export interface ReplaySide {
  /** Tells this side's dump from any other. */
  digest: string;
  /** For each cell that has another name when the dump stands alone: that name, and its name in the pair. */
  aliases: Record<string, string>;
  /** The observable and its cell, if this side never writes it. */
  unwritten?: { name: string; cell: string };
}

/** The part of a counterexample that fixes a run. */
export interface Saved {
  seed: number;
  inputs: NamedInput[];
  observable?: string;
  replay?: Replay;
}

/** Every word that the pair read. */
export function savedPins({ inputs, replay }: Saved): Pins {
  return new Map([...Object.entries(replay?.others ?? {}), ...pinsOf(inputs)]);
}

const digestOfText = (text: string): string => `${hashText(text).toString(16)}-${text.length}`;

export const digestOf = (shader: Shader): string => digestOfText(canonicalText(shader));

/** Which side of its pair a shader is. Some files of format 1 digest a copy's empty access as Mesa prints it, `0`. */
export function sideOf(replay: Replay, shader: Shader): "before" | "after" | undefined {
  const text = canonicalText(shader);
  const digests = [text, text.replace(/\b((?:src|dst)_access)=none\b/g, "$1=0")].map(digestOfText);
  return (["before", "after"] as const).find((side) => digests.includes(replay[side].digest));
}

/** State that is of no use at 0. */
const PLAINEST: Partial<Record<Hint, number>> = { extent: 16, levels: 1, size: 1024 };

/** The value of a cell that nothing is said about. Surfaces stay distinct. */
export function plainest(cell: Cell): number {
  return cell.hint === "handle" ? 0x100 + (hashText(idOf(cell)) & 0xffffff) : (PLAINEST[cell.hint] ?? 0);
}

const NO_CONSTANTS: Pool = { integers: [0n], floats: [1] };

/** A world that asks for each cell's value, and draws it from the seed only if it gets no answer. */
export class GivenWorld extends World {
  onRead?: (cell: Cell) => void;
  private readonly choices = new Set<string>();

  constructor(
    seed: number,
    private readonly answer: (cell: Cell, world: GivenWorld) => number | undefined,
    pool = NO_CONSTANTS,
  ) {
    super(seed, pool);
  }

  /** Whether it is a choice about the launch, for which only some values make sense. */
  isChoice({ space }: Cell): boolean {
    return this.choices.has(space.name);
  }

  override choose(name: string, draw: (random: Random) => number, usualLimit?: number): number {
    this.choices.add(name);
    return super.choose(name, draw, usualLimit);
  }

  override readSite(site: Site, space: Space, hint: Hint): Cell {
    const cell = super.readSite(site, space, hint);
    this.onRead?.(cell);
    return cell;
  }

  protected override pinned(cell: Cell): number | undefined {
    return this.answer(cell, this);
  }
}

/** A world in which whatever is not pinned has its plainest value. */
export function plainWorld(seed: number, pins: Pins): GivenWorld {
  return new GivenWorld(
    seed,
    (cell, world) => pins.get(idOf(cell)) ?? (world.isChoice(cell) ? undefined : plainest(cell)),
  );
}
