import type { SnapshotResult, SnapshotState } from "../series/snapshots.js";
import { findingLines, paragraphs } from "./findings.js";
import { groupBy, indent, plain, plainLines, screenful, type Style } from "./style.js";

const WORST_FIRST: SnapshotState[] = [
  "failed",
  "undecided",
  "equivalent",
  "missing",
  "obsolete",
  "written",
  "removed",
  "matches",
];

export function snapshotParagraphs(snapshots: SnapshotResult[], style: Style): string[][] {
  if (snapshots.length === 0) return [];
  if (snapshots.every(({ state }) => state === "missing")) return [["No snapshots yet; --update records them."]];
  const sorted = snapshots.toSorted((a, b) => WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state));
  const counts = groupBy(sorted, ({ state }) => state).map(
    (group) => `${group.length} ${group[0].state === "matches" ? "unchanged" : group[0].state}`,
  );
  const stale = sorted.some(({ state }) => !["matches", "written", "removed"].includes(state));
  const compared = sorted.filter(({ state }) => ["failed", "undecided", "equivalent"].includes(state));
  const listed = sorted.filter(({ state }) => ["missing", "obsolete", "written", "removed"].includes(state));
  return [
    [
      `Snapshots: ${counts.join(", ")}.${stale ? " --update records today's output." : ""}`,
      ...indent(screenful(listed, 8, style, ({ state, file }) => `${state.padEnd(8)}  ${plain(file)}`)),
    ],
    ...paragraphs(compared, 3, style, (snapshot) => comparisonLines(snapshot, style)),
  ];
}

function comparisonLines(snapshot: SnapshotResult, style: Style): string[] {
  const { file, state, verdict = "unknown", reason = "", diff = "" } = snapshot;
  const { bold, green, red } = style.colours;
  const paint = (line: string): string => (line[0] === "+" ? green(line) : line[0] === "-" ? red(line) : line);
  return [
    bold(`Snapshot ${state}: ${plain(file)}`),
    ...indent(findingLines("", { ...snapshot, verdict, reason }, style)),
    ...indent(screenful(plainLines(diff), 20, style, paint)),
  ];
}
