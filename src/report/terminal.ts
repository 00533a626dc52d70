import { isSuspectedHang } from "../check/outcome.js";
import type { Bisection } from "../series/bisect.js";
import type { StepExercise } from "../series/exercise.js";
import type { Result, Status } from "../series/result.js";
import type { StepRule } from "../series/rules.js";
import type { SnapshotResult } from "../series/snapshots.js";
import { baselineLines } from "./baseline.js";
import { exerciseLines } from "./exercise.js";
import { changeParagraphs, stepLabel, tally, undecidedParagraphs } from "./findings.js";
import { headlineOf, nothingCompared, type Findings } from "./headline.js";
import { leftOutLines, type LeftOut } from "./left-out.js";
import { resultsBySource, type Report, type Reported } from "./report.js";
import { ruleParagraphs } from "./rules.js";
import { snapshotParagraphs } from "./snapshots.js";
import { columns } from "./columns.js";
import { count, groupBy, indent, page, plain, plainLines, screenful, type Style } from "./style.js";

/** What replaying one source gave. */
export interface Replayed {
  source: string;
  /** What its steps are. */
  kind: "passes" | "commits";
  results: Result[];
  snapshots: SnapshotResult[];
}

/** In columns. */
const MAX_LABEL = 90;

export function reportText(report: Report, style: Style): string {
  const replayed = resultsBySource(report).map(({ name, kind, results }) => ({
    source: name,
    kind: kind as Replayed["kind"],
    results,
    snapshots: report.snapshots?.filter(({ source }) => source === name) ?? [],
  }));
  const text =
    report.command === "check"
      ? checkReport(report.results, style)
      : replayReport(replayed, style, report.exercise, report.rules);
  return page([[text.trimEnd()], leftOutLines(report, style), baselineLines(report, style)]);
}

export function checkReport(results: Result[], style: Style): string {
  const rows = results.length > 1 ? [] : results.filter(({ status }) => status === "preserved");
  return page([
    [
      answer({ results }, style),
      `${count(results.length, "shader")}: ${tally(results, style)}`,
      ...rows.map(({ reason }) => `  ${plain(reason)}`),
    ],
    ...changeParagraphs(results, style),
    ...undecidedParagraphs(results, style),
  ]);
}

export function replayReport(
  replayed: Replayed[],
  style: Style,
  exercise?: StepExercise[],
  rules?: StepRule[],
): string {
  const results = replayed.flatMap((source) => source.results);
  const snapshots = replayed.flatMap((source) => source.snapshots);
  const logs = replayed.filter(({ kind }) => kind === "passes");
  return page([
    [answer({ results, snapshots, exercise, rules }, style)],
    ...replayed.filter(({ kind }) => kind === "commits").map((source) => commitTable(source, style)),
    logs.length > 0 ? logTable(logs, style) : [],
    ...changeParagraphs(results, style),
    ...undecidedParagraphs(results, style),
    ...ruleParagraphs(rules, style),
    exerciseLines(exercise, style),
    ...snapshotParagraphs(snapshots, style),
  ]);
}

export function bisectReport(bisection: Bisection & LeftOut, style: Style): string {
  const { results, undecided, shaders, evaluated, revisions } = bisection;
  const { bold, red, yellow, green } = style.colours;
  const unsure = new Set(undecided.map(({ shader }) => shader)).size;
  const hangs = undecided.filter(isSuspectedHang);
  const culprits = groupBy(results.length > 0 ? results : hangs, stepLabel).sort(
    (a, b) => a[0].step!.index - b[0].step!.index,
  );
  const culpritLine = (group: Result[]): string => {
    const who = group.length === 1 ? plain(group[0].shader) : count(group.length, "shader");
    const passes = [...new Set(group.flatMap(({ pass }) => (pass?.name && !pass.firstName ? pass.name : [])))];
    return `${stepLabel(group[0])}: ${who}${passes.length > 0 ? `, in ${plain(passes.join(", "))}` : ""}${group.every(is("as-declared")) ? ", as declared" : ""}`;
  };
  const unchecked = bisection.compared === 0 ? nothingCompared(undecided) : undefined;
  const headline =
    results.length > 0
      ? red(`${results.length} of ${count(shaders, "shader")} changed, first at:`)
      : hangs.length > 0
        ? yellow(
            `${new Set(hangs.map(({ shader }) => shader)).size} of ${count(shaders, "shader")} may no longer end, first at:`,
          )
        : unsure > 0
          ? yellow(
              unchecked ?? `No changing step found, but ${unsure} of ${count(shaders, "shader")} could not be cleared.`,
            )
          : green(`No change between the ends, in ${count(shaders, "shader")}.`);
  return page([
    [
      bold(headline),
      ...indent(screenful(culprits, 20, style, culpritLine)),
      ...(results.some(({ firstStep }) => firstStep)
        ? ["A range is left where the revisions inside it have no NIR or could not be compared."]
        : []),
      ...bisection.skipped.map(({ step }) => plain(`Step ${step.index} does not build: ${step.name}`)),
      `Evaluated ${evaluated} of ${count(revisions, "revision")}.`,
    ],
    ...changeParagraphs(results, style),
    ...undecidedParagraphs(undecided, style),
    ...bisection.skipped
      .filter(({ reason }) => !undecided.some((result) => result.reason.endsWith(reason)))
      .map(({ step, reason }) => [bold(plain(`Step ${step.index}, ${step.name}`)), ...indent(plainLines(reason))]),
    leftOutLines(bisection, style),
  ]);
}

function is(status: Status): (result: Result) => boolean {
  return (result) => result.status === status;
}

function answer(findings: Findings, { colours }: Style): string {
  const { tone, text } = headlineOf(findings);
  return colours.bold({ good: colours.green, unsure: colours.yellow, bad: colours.red }[tone](text));
}

/** In a series too long for a screen, the commits that preserve everything share a line. */
function commitTable({ source, results }: Replayed, style: Style): string[] {
  const commits = groupBy(results, ({ step }) => step!.index);
  const shaders = new Set(results.map(({ shader }) => shader)).size;
  const digits = Math.max(2, String(results.at(-1)?.step!.index ?? 0).length);
  const label = ([{ step }]: Result[]): string => `${String(step!.index).padStart(digits)}  ${plain(step!.name)}`;
  const isFolded = (group: Result[]): boolean => commits.length > 20 && !style.all && group.every(is("preserved"));
  const rows = commits.filter((group) => !isFolded(group)).map((group) => [label(group), tally(group, style)]);
  const folded = commits.filter(isFolded);
  if (folded.length > 0)
    rows.push([`${count(folded.length, "commit")} without findings (--all)`, tally(folded.flat(), style)]);
  const lines = columns(rows, MAX_LABEL).flatMap((row, i) => (style.all ? [row, ...affectedLines(commits[i])] : row));
  return [`${plain(source)}: ${count(commits.length, "commit")}, ${count(shaders, "shader")}`, ...lines];
}

/** The shaders whose NIR a commit changed, or could not be compared. */
function affectedLines(results: Reported[]): string[] {
  const line = ({ shader, verdict, gap, evidence: { before, after } = {} }: Reported): string => {
    const counts = before === undefined || after === undefined ? "" : `, instructions: ${before} -> ${after}`;
    return `        ${plain(shader)}: ${gap ?? verdict}${counts}`;
  };
  return results.filter(({ verdict }) => verdict !== "identical").map(line);
}

/** A line for each shader of one log, or for each of several logs. Those that need a look come first. */
function logTable(logs: Replayed[], style: Style): string[] {
  const results = logs.flatMap((log) => log.results);
  const groups: [string, Result[]][] =
    logs.length === 1
      ? groupBy(results, ({ shader }) => shader).map((group) => [group[0].shader, group])
      : logs.map((log) => [log.source, log.results]);
  const urgency = ([, group]: [string, Result[]]): number => Number(group.some(is("unexpected")));
  const rows = groups
    .toSorted((a, b) => urgency(b) - urgency(a))
    .map(([name, group]) => [plain(name), tally(group, style)]);
  const title = logs.length === 1 ? plain(logs[0].source) : count(logs.length, "log");
  return [
    `${title}: ${count(results.length, "step")}: ${tally(results, style)}`,
    ...screenful(columns(rows, MAX_LABEL), 8, style, (row) => row),
  ];
}
