import type { Verdict } from "../check/outcome.js";
import type { Pictures } from "../explain/picture.js";
import type { DiffRow } from "../nir/diff/diff.js";
import type { StepExercise } from "../series/exercise.js";
import type { Result } from "../series/result.js";
import type { StepRule } from "../series/rules.js";
import type { FailingFile, NotCompared } from "../series/series.js";
import type { SnapshotResult } from "../series/snapshots.js";
import { groupBy } from "./style.js";

/** What a check or a replay found. Plain JSON: `--json` prints it, and every other report is made from it alone. */
export interface Report {
  command: "check" | "replay" | "bisect";
  sources: SourceRef[];
  results: Reported[];
  snapshots?: (SnapshotResult & { source: string })[];
  failingAtBase?: FailingFile[];
  notCompared?: NotCompared[];
  /** For each real commit of a replay. */
  exercise?: (StepExercise & { source: string })[];
  /** The algebraic rules that those commits add or change. */
  rules?: StepRule[];
  baseline?: { file: string; stale: BaselineEntry[] };
}

export interface SourceRef {
  name: string;
  /** What its steps are. A check has one source, without steps. */
  kind: "passes" | "commits" | "pairs";
  /** The two sides of a check are commits, not files. */
  areCommits?: true;
}

/** Stands between the two sides in the name of a check's source. */
export const ARROW = " -> ";

export interface Reported extends Result {
  /** The name of its source, in a replay. */
  source?: string;
  /** Gathered only for the reports that show it. */
  evidence?: Evidence;
}

/** A shader's NIR instructions. A side without NIR has no count. */
export interface Counts {
  before?: number;
  after?: number;
}

/** What the reports show of the NIR behind a result. Plain JSON, so that a shard can carry it. */
export interface Evidence extends Counts {
  hunks?: DiffRow[][];
  /** Rows of the diff that were left out for its size. */
  omitted?: number;
  /** What the diff calls the values and blocks of *after* that the result cites. */
  numbers?: Record<string, string>;
  pictures?: EncodedPictures;
  /** Why some of this is missing. */
  trouble?: string;
}

/** The images are in base64. */
export type EncodedPictures = Omit<Pictures, ImageName> & Record<ImageName, string>;
export type ImageName = "before" | "after" | "difference";

/** A known finding. It names a step by subject or pass, not by number or hash, so that it survives a rebase. */
export interface BaselineEntry {
  /** For a log, or the two files of a check, since every log has a `GLSL1.frag`. */
  source?: string;
  shader: string;
  step?: string;
  verdict: Verdict;
  /** For `unknown`: its gap or obstacle. */
  cause?: string;
  /** How many such results are accepted, when more than one: a pass may run many times. */
  count?: number;
  note?: string;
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
