import type { BaselineEntry, Report, Reported } from "./report.js";
import { count, groupBy, indent, plain, screenful, type Style } from "./style.js";

/** Whether the run would have met an entry's shader and step, if they still existed. */
export type Covers = (entry: BaselineEntry) => boolean;

const placeOf = ({ source, shader, step }: BaselineEntry): string => JSON.stringify([source, shader, step]);
const keyOf = (entry: BaselineEntry): string => `${placeOf(entry)} ${entry.verdict} ${entry.cause}`;

/** Bad input and nirvet's own faults say nothing about a shader, so no baseline excuses them. */
function isAcceptable({ status, gap }: Reported): boolean {
  return (status === "unexpected" || status === "undecided") && gap !== "malformed" && gap !== "crashed";
}

/** The source of a check of files or folders. */
export function filesChecked({ sources: [first] }: Report): string | undefined {
  return first?.kind === "pairs" && !first.areCommits ? first.name : undefined;
}

/** The first release wrote a check's entries without a source, and they stand for any two files. */
export const isUnsourced = ({ source, step }: BaselineEntry): boolean => source === undefined && step === undefined;

function entryMaker(report: Report): (result: Reported) => BaselineEntry {
  const logs = new Set<unknown>(report.sources.filter(({ kind }) => kind === "passes").map(({ name }) => name));
  return ({ source, shader, step, verdict, gap, obstacle }) => ({
    source: logs.has(source) ? source : filesChecked(report),
    shader,
    step: step?.name,
    verdict,
    cause: gap ?? obstacle,
  });
}

function inRun(entry: BaselineEntry, report: Report): BaselineEntry {
  return isUnsourced(entry) ? { ...entry, source: filesChecked(report) } : entry;
}

/** A narrowed run speaks only for the places it has results for. */
export function placesIn(report: Report): Covers {
  const places = new Set(report.results.map(entryMaker(report)).map(placeOf));
  return (entry) => places.has(placeOf(inRun(entry, report)));
}

/** A run of commits speaks only for the commits it has: the others may be in another range. */
export function commitsIn(report: Report): Covers {
  const entries = report.results.map(entryMaker(report)).filter(({ source }) => source === undefined);
  const steps = new Set(entries.map(({ step }) => step));
  return ({ step }) => steps.has(step);
}

/** Gives known findings the status `accepted`, and lists the entries left over. Verdicts stay as they are. */
export function applyBaseline(report: Report, file: string, entries: BaselineEntry[], covers: Covers): Report {
  const entryOf = entryMaker(report);
  const unused = new Map<string, BaselineEntry & { count: number }>();
  for (const entry of entries) {
    const key = keyOf(inRun(entry, report));
    unused.set(key, { ...entry, count: (entry.count ?? 1) + (unused.get(key)?.count ?? 0) });
  }
  const results = report.results.map((result): Reported => {
    const entry = isAcceptable(result) ? unused.get(keyOf(entryOf(result))) : undefined;
    if (!entry?.count) return result;
    entry.count--;
    return { ...result, status: "accepted" };
  });
  const stale = [...unused.values()].filter((entry) => entry.count > 0 && covers(entry));
  return { ...report, results, baseline: { file, stale } };
}

/** Entries for everything this run found, with their notes kept, after the old ones that it did not cover. */
export function updatedBaseline(report: Report, old: BaselineEntry[], covers: Covers): BaselineEntry[] {
  const entryOf = entryMaker(report);
  const notes = new Map(old.map((entry) => [keyOf(inRun(entry, report)), entry.note]));
  const found = groupBy(report.results.filter(isAcceptable), (result) => keyOf(entryOf(result))).map((group) => {
    const entry = entryOf(group[0]);
    const note = notes.get(keyOf(entry)) ?? plain(group[0].reason);
    return { ...entry, count: group.length > 1 ? group.length : undefined, note };
  });
  return [...old.filter((entry) => !covers(entry)), ...found];
}

export function baselineLines({ baseline, results }: Report, style: Style): string[] {
  if (!baseline) return [];
  const { file, stale } = baseline;
  const accepted = `${plain(file)} accepts ${count(results.filter((r) => r.status === "accepted").length, "result")}.`;
  if (stale.length === 0) return [accepted];
  const line = ({ source, shader, step, verdict, cause, count = 1 }: BaselineEntry): string =>
    plain(
      `${source === undefined ? "" : `${source}: `}${shader}${step === undefined ? "" : ` at ${step}`}: ` +
        `${verdict}${cause ? ` (${cause})` : ""}${count > 1 ? `, ${count} times` : ""}`,
    );
  const leftOver = stale.length === 1 ? "1 entry no longer applies" : `${stale.length} entries no longer apply`;
  return [
    `${accepted} ${style.colours.yellow(leftOver)} (--update-baseline):`,
    ...indent(screenful(stale, 5, style, line)),
  ];
}
