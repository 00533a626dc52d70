import { InputError } from "../nir/tree/input-error.js";
import { nothingCompared } from "../report/headline.js";
import type { Report, Reported, SourceRef } from "../report/report.js";
import type { ShardPlan } from "../report/shard.js";
import { reportText } from "../report/terminal.js";
import { directly, sharingSteps, type Around } from "../series/around.js";
import { isUnexercised } from "../series/exercise.js";
import { isNarrowed, type Selection } from "../series/selection.js";
import type { Meter } from "./meter.js";
import type { CheckingOptions, ReportOptions } from "./options.js";
import { rerunFlags } from "./rerun.js";
import { nothingToDo, version, type Answer } from "./session.js";

/** Turns a report into the command's answer, and writes the files asked for. The run was given `selection` and `flags`. */
export type Publish = (report: Report, selection: Selection, flags: string[]) => Promise<Answer>;

/** Everything is loaded only when asked for: starting up is most of what a small check costs. */
export async function openPublisher(options: ReportOptions): Promise<Publish> {
  const { baseline, updateBaseline = false, html, junit, markdown } = options;
  if (updateBaseline && baseline === undefined) throw new InputError("--update-baseline needs --baseline FILE");
  const files = (html ?? junit ?? markdown) === undefined ? undefined : await import("./report-files.js");
  await files?.checkReportFiles(options);
  const accept =
    baseline === undefined
      ? undefined
      : await (await import("./baseline-file.js")).openBaseline(baseline, updateBaseline);

  return async (found, selection, flags) => {
    const report = (await accept?.(found, isNarrowed(selection))) ?? found;
    const { results, snapshots = [], rules = [] } = report;
    return {
      json: { ...report, results: results.map(withoutEvidence) },
      text: (style) => reportText(report, style),
      changed:
        [...results, ...rules].some(({ status }) => status === "unexpected") ||
        snapshots.some(({ state }) => state === "failed"),
      undecided: [
        ...results.filter(({ status }) => status === "undecided"),
        ...snapshots.filter(({ state }) => state === "undecided"),
        ...rules.filter(({ status }) => status === "undecided").map(({ verdict, reason }) => ({ verdict, reason })),
      ],
      comparedNothing: nothingCompared(results) !== undefined,
      lacksExercise: options.requireExercised && report.exercise?.some(isUnexercised),
      problems: await files?.writeReportFiles(report, options, flags),
    };
  };
}

/** What `--json` prints does not depend on which other reports were asked for. */
function withoutEvidence(result: Reported): Reported {
  return result.evidence ? { ...result, evidence: undefined } : result;
}

/** The part of a check or a replay that serves its reports. */
export interface Reporting {
  /** `size` is how many comparisons it has, or for commits how many steps. */
  around(source: SourceRef, size: number): Around;
  takesSnapshotsOf(source: string): boolean;
  /** `ifEmpty` says what is wrong with a run that had nothing to compare. */
  finish(report: Report, ifEmpty: string): Promise<Answer>;
}

export async function openReporting(
  options: CheckingOptions & ReportOptions & { snapshots?: string | false },
  meter?: Meter,
): Promise<Reporting> {
  const { shard, html, markdown, json } = options;
  const publish = await openPublisher(options);
  const plan: ShardPlan | undefined = shard && new (await import("../report/shard.js")).ShardPlan(shard);
  // A shard cannot know which reports it will be merged into.
  const depth = html !== undefined || (shard && json) ? "all" : markdown !== undefined ? "counts" : undefined;
  const gatherAt = async (wanted: typeof depth): Promise<Around> =>
    wanted ? (await import("../report/evidence.js")).gatherEvidence(wanted) : directly;
  // With --all, the terminal shows each commit's instruction counts.
  const [usual, forCommits] = [
    await gatherAt(depth),
    await gatherAt(depth ?? (options.all && !json ? "counts" : undefined)),
  ];

  return {
    around(source, size) {
      const gather = source.kind === "commits" ? forCommits : usual;
      const [share, count] = [plan?.around(source) ?? directly, meter?.around(source, size) ?? directly];
      const around: Around = (subject, judge) => share(subject, () => count(subject, () => gather(subject, judge)!)!);
      return source.kind === "passes" ? sharingSteps(around) : around;
    },
    takesSnapshotsOf: (source) => plan?.takesSnapshotsOf(source) ?? true,
    async finish(report, ifEmpty) {
      const whole = plan?.whole();
      if ((whole?.results ?? report.results.length) === 0) throw nothingToDo(options, ifEmpty);
      const flags = rerunFlags(options);
      const answer = await publish(report, options, flags);
      if (!shard || !whole) return answer;
      const { seed = 0, solver, shader, stage, step, preset, chip, meson, snapshots } = options;
      const settings = { seed, solver, shader, stage, step, preset, chip, meson, snapshots };
      const note = `Shard ${shard.index}/${shard.count}: ${report.results.length} of ${whole.results} results.\n`;
      return {
        ...answer,
        // Only the merge can tell.
        comparedNothing: false,
        json: { ...report, shard: { ...shard, version: version(), options: settings, flags, ...whole } },
        text: (style) => (report.results.length > 0 ? `${answer.text(style)}\n${note}` : note),
      };
    },
  };
}
