import type { Code, Pair, Stmt } from "../core/program.js";
import { isMemory, type Location } from "../core/resources.js";
import { childLists, forEachStmt } from "../core/statements.js";
import { isSameWord, WordMap } from "../core/words.js";
import type { AccessEntry, Entry, Journal } from "../execute/journal.js";
import { crossedAlias } from "./aliasing.js";
import { lostOrdering } from "./ordering.js";
import { newRace } from "./races.js";

/** The names of the spaces that are accessed under a branch, in a loop, or after a jump. */
function guardedSpaces(body: Stmt[], isGuarded = false, found = new Set<string>()): Set<string> {
  for (const stmt of body) {
    if (isGuarded && "place" in stmt) found.add(stmt.place.space.name);
    for (const list of childLists(stmt)) guardedSpaces(list, isGuarded || stmt.kind !== "scope", found);
    if (stmt.kind === "if" || stmt.kind === "loop") forEachStmt([stmt], ({ kind }) => (isGuarded ||= kind === "jump"));
  }
  return found;
}

/** Loads are widened to a vec4 at no risk. */
const chunkOf = ({ space, keys, address }: AccessEntry): Location => ({ space, keys, address: address >>> 4 });

function chunksOf(entries: AccessEntry[]): WordMap<true> {
  const chunks = new WordMap<true>();
  for (const entry of entries) chunks.set(chunkOf(entry), true);
  return chunks;
}

/** Judges how a run went, where the values that it leaves behind cannot show it. */
export class Conduct {
  /** Whether there is anything to judge. */
  readonly needsJournal: boolean;
  private readonly guarded: Set<string>;
  private isOrdered = false;
  private waits = false;
  private readonly leastSubgroup: number;
  private maySpeculate = false;
  private readonly mayAlias: boolean;

  constructor({ before, after }: Pair<Code>) {
    this.guarded = guardedSpaces(before.body);
    this.leastSubgroup = Math.min(...after.dispatch.subgroupSizes);
    let hasCalls = false;
    const bufferAccesses = new Set<string>();
    forEachStmt(before.body, (stmt) => {
      if ("place" in stmt && isMemory(stmt.place.space, "ssbo")) bufferAccesses.add(stmt.kind);
      hasCalls ||= stmt.kind === "opaque";
      this.waits ||= stmt.kind === "barrier" && stmt.waits;
      this.isOrdered ||= stmt.kind === "barrier" || (stmt.kind === "opaque" && stmt.opacity.isFence);
    });
    forEachStmt(after.body, (stmt) => {
      hasCalls ||= stmt.kind === "opaque";
      this.maySpeculate ||=
        stmt.kind === "load" && !!stmt.annotations?.mayFault && this.guarded.has(stmt.place.space.name);
    });
    this.mayAlias = bufferAccesses.has("load") && bufferAccesses.size > 1;
    this.needsJournal = hasCalls || this.isOrdered || this.maySpeculate || this.mayAlias;
  }

  hazardIn(before: Journal, after: Journal): string | undefined {
    return (
      (this.isOrdered ? lostOrdering(before, after) : undefined) ??
      (this.waits ? newRace(before, after, this.leastSubgroup) : undefined) ??
      (this.mayAlias ? crossedAlias(before, after) : undefined) ??
      (this.maySpeculate ? this.speculation(before, after) : undefined)
    );
  }

  private speculation(before: Journal, after: Journal): string | undefined {
    if (before.some((entry) => entry.kind === "load" && entry.isAdrift && entry.annotations?.mayFault))
      return undefined;
    const isGuarded = (entry: Entry): entry is AccessEntry =>
      entry.kind !== "barrier" && entry.kind !== "call" && this.guarded.has(entry.space.name);
    const known = before.filter(isGuarded);
    let touched: WordMap<true> | undefined;
    let next = 0;
    for (const entry of after) {
      if (!isGuarded(entry)) continue;
      // Most steps keep the accesses in their order.
      if (next < known.length && isSameWord(entry, known[next++])) continue;
      if (entry.kind !== "load" || !entry.annotations?.mayFault) continue;
      if (!(touched ??= chunksOf(known)).get(chunkOf(entry)))
        return `after loads ${entry.space.describe(entry.keys, entry.address)} where before does not, and the load is not speculatable`;
    }
    return undefined;
  }
}
