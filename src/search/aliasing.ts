/** Two storage buffers may be one unless either is `restrict`. The executor keeps them apart, so order is compared. */
import { groupBy } from "../core/group-by.js";
import { cellId, isMemory } from "../core/resources.js";
import { hasSameKeys } from "../core/words.js";
import type { AccessEntry, Entry, Journal } from "../execute/journal.js";

const UNALIASED = ["restrict", "reorderable", "readonly"];

function mayAlias(entry: Entry): entry is AccessEntry {
  if (entry.kind === "barrier" || entry.kind === "call" || !isMemory(entry.space, "ssbo")) return false;
  return !entry.annotations?.promises.some((promise) => UNALIASED.includes(promise));
}

const wordOf = ({ lane, space, keys, address }: AccessEntry): string =>
  `${cellId(space.name, keys, address & ~3, lane.element)} ${lane.sampleId}`;

/** When each word was first and last read, and written. */
class Times {
  readonly reads = new Map<string, { entry: AccessEntry; first: number; last: number }>();
  readonly writes: Times["reads"] = new Map();

  constructor(entries: AccessEntry[]) {
    for (const [time, entry] of entries.entries()) {
      const [times, word] = [entry.kind === "load" ? this.reads : this.writes, wordOf(entry)];
      times.set(word, { entry, first: times.get(word)?.first ?? time, last: time });
    }
  }
}

/** Beyond this many words of a lane, the pairs are too many to compare. */
const MAX_WRITES = 64;

/** A read that *after* has moved across a write to another buffer, if there is one. */
export function crossedAlias(before: Journal, after: Journal): string | undefined {
  const entries = before.filter(mayAlias);
  if (entries.every((entry) => hasSameKeys(entry, entries[0]))) return undefined;
  const [older, newer] = [new Times(entries), new Times(after.filter(mayAlias))];
  const writesByLane = groupBy([...older.writes], ([, { entry }]) => entry.lane);
  for (const [word, read] of older.reads) {
    const moved = newer.reads.get(word);
    for (const [other, write] of moved ? (writesByLane.get(read.entry.lane) ?? []).slice(0, MAX_WRITES) : []) {
      const kept = newer.writes.get(other);
      if (!kept || hasSameKeys(write.entry, read.entry)) continue;
      const isHoisted = read.last > write.last && moved!.last < kept.first;
      const isSunk = read.first < write.first && moved!.first > kept.last;
      if (!isHoisted && !isSunk) continue;
      const [what, across] = [read, write].map(({ entry }) => entry.space.describe(entry.keys, entry.address));
      return `after moves the read of ${what} across the write of ${across}, which may be the same`;
    }
  }
  return undefined;
}
