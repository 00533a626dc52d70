/** Lanes take their turns in one order, which may give the right values even after a barrier between them is gone. */
import { groupBy } from "../core/group-by.js";
import { cellId } from "../core/resources.js";
import type { AccessEntry, Entry, Journal } from "../execute/journal.js";

interface Timed {
  entry: AccessEntry;
  /** How many barriers its lane had waited at. */
  phase: number;
}

const isWait = (entry: Entry): boolean => entry.kind === "barrier" && entry.barrier.waits;

function accessesByWord(journal: Journal): Map<string, Timed[]> {
  const phases: number[] = [];
  const accesses: Timed[] = [];
  for (const entry of journal) {
    const phase = phases[entry.lane.element] ?? 0;
    if (isWait(entry)) phases[entry.lane.element] = phase + 1;
    else if ("space" in entry && !entry.space.perLane && entry.space.kind !== "input") accesses.push({ entry, phase });
  }
  return groupBy(accesses, ({ entry }) => cellId(entry.space.name, entry.keys, entry.address));
}

/** Whether a write meets another subgroup's read or other write, with no barrier between them. */
function isRacy(accesses: Timed[], subgroupSize: number): boolean {
  const subgroupOf = ({ entry }: Timed): number => Math.floor(entry.lane.element / subgroupSize);
  const commute = ({ entry: a }: Timed, { entry: b }: Timed): boolean => a.kind === b.kind && a.bits === b.bits;
  return [...groupBy(accesses, ({ phase }) => phase).values()].some((together) => {
    const write = together.find(({ entry }) => entry.kind !== "load");
    return write && together.some((other) => subgroupOf(other) !== subgroupOf(write) && !commute(write, other));
  });
}

/** A word on which *after* races and *before* does not, if there is one. `subgroupSize` is the least there may be. */
export function newRace(before: Journal, after: Journal, subgroupSize: number): string | undefined {
  if (before.length === after.length && before.every((entry, i) => isWait(entry) === isWait(after[i])))
    return undefined;
  let older: Map<string, Timed[]> | undefined;
  for (const [word, accesses] of accessesByWord(after)) {
    if (accesses.length < 2 || !isRacy(accesses, subgroupSize)) continue;
    const was = (older ??= accessesByWord(before)).get(word);
    // An added load is speculative, and may race harmlessly.
    if (!was || was.length < accesses.length || isRacy(was, subgroupSize)) continue;
    const { space, keys, address } = accesses[0].entry;
    return `in after, no barrier orders the invocations that share ${space.describe(keys, address)}`;
  }
  return undefined;
}
