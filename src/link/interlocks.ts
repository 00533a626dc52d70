/**
 * Between the two ends of a fragment shader's interlock, no overlapping fragment runs. The executor runs none anyway,
 * so an access's place between them is a guarantee that it must keep.
 */
import { annotations, type Annotations } from "../core/annotations.js";
import type { Code, Stmt } from "../core/program.js";
import { actionsOf } from "../core/statements.js";

const endOf = (stmt: Stmt): "start" | "end" | undefined =>
  stmt.kind === "opaque" ? stmt.opacity.interlock : undefined;

export const isOfInterlock = (guarantee: string): boolean => guarantee.includes(" of the interlock");

/**
 * For each access to writable memory, its annotations with the starts that precede it in the text and the ends that
 * follow it. It may thus move into the critical section and never out. Empty for a shader without an interlock.
 */
export function interlockedAccesses(code: Code): Map<Stmt, Annotations> {
  const found = new Map<Stmt, Annotations>();
  if (code.stage !== "fragment") return found;
  const total = { start: 0, end: 0 };
  const count = (counts: typeof total, stmt: Stmt): void => {
    const end = endOf(stmt);
    if (end) counts[end]++;
  };
  for (const stmt of actionsOf(code)) count(total, stmt);
  if (total.start + total.end === 0) return found;

  const passed = { start: 0, end: 0 };
  const places = (words: string, length: number): string[] =>
    Array.from({ length }, (_, i) => `${words} of the interlock${i ? ` (${i + 1})` : ""}`);
  for (const stmt of actionsOf(code)) {
    count(passed, stmt);
    if (!("place" in stmt) || stmt.place.space.kind !== "memory") continue;
    const guarantees = [
      ...(stmt.annotations?.guarantees ?? []),
      ...places("after the start", passed.start),
      ...places("before the end", total.end - passed.end),
    ];
    found.set(stmt, annotations({ ...stmt.annotations, guarantees }));
  }
  return found;
}
