/**
 * A workgroup that shares memory is often defined only when every invocation has an item to work on, which small random
 * counts never give it. Such a run is long, so it is a last resort.
 */
import type { Suggestion } from "../execute/lane.js";
import type { Cell } from "../execute/sites.js";
import type { World } from "../execute/world.js";
import type { Changes } from "./steer.js";

/** Enough for 256 invocations that each visit 256 items. */
export const FULL_WORKGROUP_FUEL = 6_000_000;

/** Watching a larger one's accesses costs several times the run, so it is run only to find a difference. */
export const WATCHED_WORKGROUP = 64;

const isInteger = ({ hint }: Cell): boolean => hint === "int" || hint === "fields";

/** A driver may pass the workgroup's number in any of its registers. */
const mayNumberWorkgroup = (cell: Cell): boolean =>
  cell.hint === "pixel" || (isInteger(cell) && (cell.space.family === "fixed" || cell.space.family === "driver"));

/** Runs the first workgroup, and sets each input that was compared with several values to its size. */
export function fillWorkgroup({ cells }: World, suggestions: Suggestion[], size: number): Changes {
  const firstCompared = new Map<Cell, Suggestion["bits"]>();
  const counts = new Set<Cell>();
  for (const { origin, bits } of suggestions) {
    if (!firstCompared.has(origin.cell)) firstCompared.set(origin.cell, bits);
    else if (isInteger(origin.cell) && firstCompared.get(origin.cell) !== bits) counts.add(origin.cell);
  }
  if (counts.size === 0) return [];
  return cells.flatMap((cell): Changes => {
    if (cell.element !== undefined) return [];
    return counts.has(cell) ? [[cell.site.id, size]] : mayNumberWorkgroup(cell) ? [[cell.site.id, 0]] : [];
  });
}
