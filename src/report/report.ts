import type { Result } from "../series/result.js";
import type { SnapshotResult } from "../series/snapshots.js";
import type { BaselineEntry } from "./baseline.js";
import type { Evidence } from "./evidence.js";
import { groupBy } from "./style.js";

/** What a check or a replay found. Plain JSON: `--json` prints it, and every other report is made from it alone. */
export interface Report {
  command: "check" | "replay";
  sources: SourceRef[];
  results: Reported[];
  snapshots?: (SnapshotResult & { source: string })[];
  baseline?: { file: string; stale: BaselineEntry[] };
}

export interface SourceRef {
  name: string;
  /** What its steps are. A check has one source, without steps. */
  kind: "passes" | "commits" | "pairs";
}

export interface Reported extends Result {
  /** The name of its source, in a replay. */
  source?: string;
  /** Gathered only for the reports that show it. */
  evidence?: Evidence;
}

/** Results that are shown together: those of one series, of all the logs, or of a check. */
export interface Section extends SourceRef {
  results: Reported[];
}

export function resultsBySource({ sources, results }: Report): Section[] {
  const groups = new Map(groupBy(results, ({ source }) => source).map((group) => [group[0].source, group]));
  return sources.map((ref) => ({ ...ref, results: groups.get(ref.kind === "pairs" ? undefined : ref.name) ?? [] }));
}

export function sectionsOf(report: Report): Section[] {
  const all = resultsBySource(report).filter(({ results }) => results.length > 0);
  const logs = all.filter(({ kind }) => kind === "passes");
  if (logs.length < 2) return all;
  return [
    ...all.filter(({ kind }) => kind !== "passes"),
    { name: `${logs.length} logs`, kind: "passes", results: logs.flatMap(({ results }) => results) },
  ];
}

/** Each shader's results, in order. */
export function byShader(results: Reported[]): Reported[][] {
  return groupBy(results, ({ source }) => source).flatMap((group) => groupBy(group, ({ shader }) => shader));
}

/** The results of each commit, or of each pass wherever it ran. */
export function byStep({ kind, results }: Section): Reported[][] {
  return groupBy(results, ({ step }) => (kind === "passes" ? step?.name : step?.index));
}
