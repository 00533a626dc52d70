/**
 * The executor's memory is sequentially consistent, so it never shows what a barrier is for. This compares, for each
 * word that a lane shares with others, how the lane's barriers order its accesses to it.
 */
import { groupBy } from "../core/group-by.js";
import type { Barrier } from "../core/program.js";
import { cellId, type Space } from "../core/resources.js";
import { hasSameKeys } from "../core/words.js";
import type { AccessEntry, Entry, Journal } from "../execute/journal.js";
import { SCOPES, type Scope } from "../nir/decode/indices.js";

const MEMORIES = ["shared", "shader_out", "task_payload", "image", "buffer"] as const;
type Memory = (typeof MEMORIES)[number];

const MOST_SAMPLES = 32;

function memoryOf({ id, kind, family }: Space): Memory | undefined {
  if (kind === "input") return undefined;
  if (id.kind === "texels") return "image";
  if (kind === "output") return family === "buffers" ? "task_payload" : "shader_out";
  return family === "buffers" ? "buffer" : "shared";
}

/** Passes turn buffer accesses into global ones and leave the barriers as they are. */
const covers = ({ modes }: Barrier, memory: Memory): boolean =>
  memory === "buffer" ? modes.includes("ssbo") || modes.includes("global") : modes.includes(memory);

const rank = (scope: Scope): number => SCOPES.indexOf(scope);

/** What one or more adjacent barriers do for one memory. */
interface Fence {
  /** The rank of the widest scope. */
  scope: number;
  /** How many atomics and opaque effects the lane had done. Those are what a barrier synchronises through. */
  synchronisations: number;
}

const NO_FENCE: Fence = { scope: 0, synchronisations: 0 };

/** How one lane's accesses are ordered. */
class Orders {
  /** By word: the acquire that precedes each read, without repeats. */
  readonly reads = new Map<string, { entry: AccessEntry; fences: Fence[] }>();
  /** By word: the release that follows its last write. */
  readonly writes = new Map<string, { entry: AccessEntry; fence: Fence | undefined; isFollowed: boolean }>();
  /** The execution scope of each run of waiting barriers that has no access in it. */
  readonly waits: number[] = [];
  /** The words that it read after they were made visible, and wrote before they were made available. */
  readonly coherent = new Map<string, AccessEntry>();
  /** How many atomics and opaque effects it has done. */
  synchronisations = 0;
  private readonly visible = new Set<Memory>();
  private readonly acquires = new Map<Memory, Fence>();
  /** The memories that it has touched since their last acquire, and ever. */
  private readonly fresh = new Set<Memory>();
  private readonly touched = new Set<Memory>();
  private isWaitOpen = false;
  /** Whether a write has been released since the last access. */
  private hasUnfollowed = false;

  /** Mesa drops a mode from a barrier that no access of that mode precedes, so such a mode demands nothing. */
  constructor(
    entries: Entry[],
    private readonly isDemand: boolean,
    private readonly isWritten: (memory: Memory) => boolean,
  ) {
    for (const entry of entries) {
      if (entry.kind === "barrier") this.barrier(entry.barrier);
      else if (entry.kind !== "call") this.access(entry);
      else if (entry.call.opacity.isFence && entry.call.opacity.purity === "effect") this.opaqueEffect();
    }
  }

  private access(entry: AccessEntry): void {
    const memory = entry.space.perLane ? undefined : memoryOf(entry.space);
    if (!memory) return;
    const word = cellId(entry.space.name, entry.keys, entry.space.scalars ? entry.address : entry.address & ~3);
    if (this.hasUnfollowed) for (const write of this.writes.values()) write.isFollowed ||= write.fence !== undefined;
    this.hasUnfollowed = this.isWaitOpen = false;
    this.fresh.add(memory);
    this.touched.add(memory);
    if (entry.kind === "atomic") this.synchronisations++;
    const isCached = entry.kind !== "atomic" && (memory === "buffer" || memory === "image");
    const isMadeVisible = entry.kind === "load" && this.visible.has(memory);
    const isCoherent = !this.isDemand && entry.annotations?.guarantees.includes("coherent");
    if (isCached && (isMadeVisible || isCoherent) && !entry.annotations?.promises.includes("reorderable"))
      this.coherent.set(`${entry.kind} ${word}`, entry);
    if (entry.kind === "store") this.writes.set(word, { entry, fence: undefined, isFollowed: false });
    const isOwnValue = this.writes.has(word) && !this.writes.get(word)!.fence;
    if (entry.kind !== "load" || isOwnValue || entry.annotations?.promises.includes("reorderable")) return;
    const fence = this.acquires.get(memory) ?? NO_FENCE;
    const { fences } = this.reads.get(word) ?? this.reads.set(word, { entry, fences: [] }).get(word)!;
    if (fences.at(-1) !== fence) fences.push(fence);
  }

  private opaqueEffect(): void {
    const fence = { scope: rank("DEVICE"), synchronisations: ++this.synchronisations };
    for (const memory of MEMORIES) this.acquires.set(memory, fence);
  }

  private barrier(barrier: Barrier): void {
    const { synchronisations } = this;
    if (barrier.waits) {
      this.waits.push(Math.max(rank(barrier.executionScope), this.isWaitOpen ? this.waits.pop()! : 0));
      this.isWaitOpen = true;
    }
    for (const memory of MEMORIES.filter((each) => covers(barrier, each))) {
      const isLocal = memory !== "buffer" && memory !== "image";
      const scope = Math.min(rank(barrier.memoryScope), isLocal ? rank("WORKGROUP") : Infinity);
      if (barrier.semantics.includes("ACQ") && (!this.isDemand || this.touched.has(memory) || this.isWritten(memory))) {
        const adjacent = this.fresh.delete(memory) ? undefined : this.acquires.get(memory);
        this.acquires.set(memory, { scope: Math.max(scope, adjacent?.scope ?? 0), synchronisations });
      }
      if (barrier.semantics.includes("VISIBLE")) this.visible.add(memory);
      if (barrier.semantics.includes("AVAILABLE") && !isLocal)
        for (const [word, { entry }] of this.writes)
          if (memoryOf(entry.space) === memory) this.coherent.set(`store ${word}`, entry);
      if (!barrier.semantics.includes("REL")) continue;
      for (const write of this.writes.values()) {
        if (memoryOf(write.entry.space) !== memory || write.isFollowed) continue;
        write.fence = { scope: Math.max(scope, write.fence?.scope ?? 0), synchronisations };
        this.hasUnfollowed = true;
      }
    }
  }
}

const entriesByLane = (journal: Journal): Map<number, Entry[]> =>
  groupBy(journal, ({ lane }) => lane.element * MOST_SAMPLES + lane.sampleId);

/** The memories that some lane wrote ahead of the first barrier. */
function writtenEarly(journal: Journal): Set<Memory | undefined> {
  const written = new Set<Memory | undefined>();
  for (const entry of journal) {
    if (entry.kind === "barrier") return written;
    if (entry.kind === "store") written.add(memoryOf(entry.space));
  }
  return new Set();
}

/** Whether two lanes did the same to the same words, but for one shift of the addresses in each space. */
function areAlike(ours: Entry[], theirs: Entry[], shifts: Map<string, number>): boolean {
  const isAlike = (a: Entry, b: Entry): boolean => {
    if (a.kind === "barrier") return b.kind === "barrier" && a.barrier === b.barrier;
    if (a.kind === "call") return b.kind === "call" && a.call === b.call;
    if (b.kind !== a.kind || a.space !== b.space || a.annotations !== b.annotations) return false;
    const shift = a.address - b.address;
    if (!shifts.has(a.space.name)) shifts.set(a.space.name, shift);
    return shift % 4 === 0 && shift === shifts.get(a.space.name) && hasSameKeys(a, b);
  };
  return ours.length === theirs.length && ours.every((entry, i) => isAlike(entry, theirs[i]));
}

const nameOf = ({ space, keys, address }: AccessEntry): string => space.describe(keys, address);

function weakening(was: Orders, is: Orders): string | undefined {
  const isNarrower = (older: number[], newer: number[]): boolean =>
    older.length === newer.length
      ? older.some((scope, i) => newer[i] < scope)
      : newer.length > 0 && Math.max(...newer) < Math.max(...older);
  if (isNarrower(was.waits, is.waits)) return "after has a barrier with a narrower execution scope";

  // Mesa lowers these two semantics to `coherent` on the accesses.
  for (const [key, entry] of was.coherent) {
    const word = key.slice(key.indexOf(" ") + 1);
    if ((entry.kind === "load" ? is.reads : is.writes).has(word) && !is.coherent.has(key))
      return `after no longer makes ${nameOf(entry)} ${entry.kind === "load" ? "visible" : "available"}`;
  }

  // One lane may do the atomics of a whole subgroup. A fence has crossed one only if it gained on one side and lost on the other.
  const gained = is.synchronisations - was.synchronisations;
  const isLate = (older: Fence, newer: Fence): boolean =>
    newer.scope >= older.scope && newer.synchronisations >= older.synchronisations + Math.min(gained, 0);
  for (const [word, { entry, fences }] of was.reads) {
    const kept = is.reads.get(word)?.fences;
    if (!kept) continue;
    const pairs =
      kept.length === fences.length ? fences.map((fence, i) => [fence, kept[i]]) : [[fences.at(-1)!, kept.at(-1)!]];
    if (!pairs.every(([older, newer]) => isLate(older, newer)))
      return `after reads ${nameOf(entry)} without the barrier or effect that came before that read`;
  }
  for (const [word, { entry, fence, isFollowed }] of was.writes) {
    const write = is.writes.get(word);
    if (!fence || !isFollowed || !write) continue;
    if (
      !write.fence ||
      write.fence.scope < fence.scope ||
      write.fence.synchronisations > fence.synchronisations + Math.max(gained, 0)
    )
      return `after writes ${nameOf(entry)} without the barrier that released that write`;
  }
  return undefined;
}

/** An access that *before* ordered and *after* does not, if there is one. */
export function lostOrdering(before: Journal, after: Journal): string | undefined {
  const [newer, written] = [entriesByLane(after), writtenEarly(before)];
  const isWritten = (memory: Memory): boolean => written.has(memory);
  const shifts = new Map<string, number>();
  let judged: Entry[][] = [[], []];
  for (const [lane, was] of entriesByLane(before)) {
    const is = newer.get(lane);
    if (shifts.size > 0) shifts.clear();
    // Most lanes of a large workgroup do as their neighbour does.
    if (!is || (areAlike(was, judged[0], shifts) && areAlike(is, judged[1], shifts))) continue;
    const found = weakening(new Orders(was, true, isWritten), new Orders(is, false, isWritten));
    if (found) return found;
    judged = [was, is];
  }
  return undefined;
}
