import { stat } from "node:fs/promises";
import type { Command } from "commander";
import pMap from "p-map";
import { InputError } from "../nir/tree/input-error.js";
import type { Report } from "../report/report.js";
import type { DeliberatePasses } from "../series/deliberate.js";
import type { Judge } from "../series/judge.js";
import { exerciseOfSteps, replay } from "../series/replay.js";
import { rememberRevisions } from "../series/revisions.js";
import { rulesOfSteps } from "../series/rules.js";
import { streamDumps } from "../sources/dumps.js";
import { replayLog } from "../sources/replay-log.js";
import { withCheckoutFlags } from "./checkout.js";
import { failingAtBase } from "./commits.js";
import { worktreeOption } from "./git-options.js";
import { declareOption, deliberatePasses, type DeclareOptions } from "./declare.js";
import { meterFor } from "./meter.js";
import {
  addCommonOptions,
  addReportOptions,
  addShardOption,
  addStepOption,
  examples,
  requireExercisedOption,
  type CheckingOptions,
  type ReportOptions,
} from "./options.js";
import { openReporting, type Reporting } from "./reporting.js";
import { withJudge, type Answer, type Deliver } from "./session.js";
import { inSourceOrder, NO_STEPS, openSource, SOURCE_HELP, sourceKind, sourceNames } from "./source.js";

interface Options extends CheckingOptions, ReportOptions, DeclareOptions {
  update?: boolean;
  /** A folder, or false for none. */
  snapshots?: string | false;
}

export function addReplay(program: Command, deliver: Deliver): void {
  addShardOption(addReportOptions(addStepOption(addCommonOptions(program.command("replay")))))
    .summary("check every step against the one before it")
    .description("Check every step of a series or pass log against the one before it, and against its snapshots.")
    .argument("[source...]", SOURCE_HELP)
    .addOption(worktreeOption())
    .addOption(requireExercisedOption())
    .option("--no-coverage", "commits: do not measure which changed lines run")
    .option("--last-dumps", "commits: take pass logs only for shaders whose last dump changed")
    .addOption(declareOption())
    .option("--update", "record snapshots instead of comparing with them")
    .option("--snapshots <folder>", "keep snapshots here (default: where the series says)")
    .option("--no-snapshots", "leave snapshots out")
    .addHelpText(
      "after",
      examples(
        "nirvet replay series/upstream",
        "nirvet replay origin/main..HEAD --worktree",
        "NIR_DEBUG=print ./app > app.log 2>&1; nirvet replay app.log",
      ),
    )
    .action(async (sources, options) =>
      deliver("replay", options, await replayAll(sourceNames(sources, options), options)),
    );
}

/** In bytes. */
const SHORT_LOG = 16 << 20;
const LARGE_RUN = 4 << 20;

interface Opening {
  name: string;
  isStreamed: boolean;
  /** Of a streamed log that is a plain file. */
  size?: number;
}

/** Snapshots need every revision at hand. Without them a log is streamed. */
async function openingOf(name: string, options: Options): Promise<Opening> {
  const isStreamed = !options.snapshots && !options.update && (await sourceKind(name, options)) === "log";
  const stats = isStreamed ? await stat(name).catch(() => undefined) : undefined;
  return { name, isStreamed, size: stats?.isFile() ? stats.size : undefined };
}

async function replayAll(names: string[], options: Options): Promise<Answer> {
  if (options.snapshots && names.length > 1) throw new InputError("--snapshots serves one source at a time");
  const meter = meterFor(options, new Set(names).size);
  const reporting = await openReporting(options, meter);
  const deliberate = await deliberatePasses(options);
  const openings = await pMap(new Set(names), (name) => openingOf(name, options), { concurrency: 1 });
  // Short logs end often, and the workers would stand idle behind the last step of each.
  const areShort = options.jobs > 1 && openings.every(({ size }) => size !== undefined && size < SHORT_LOG);
  const concurrency = areShort ? 4 * options.jobs : options.jobs;
  const parts = await withJudge(
    options,
    (judge) =>
      pMap(openings, (opening) => replaySource(opening, options, judge, reporting, deliberate), { concurrency }),
    openings.reduce((sum, { size = 0 }) => sum + size, 0) > LARGE_RUN,
  ).finally(() => meter?.clear());
  const report: Report = {
    command: "replay",
    sources: parts.flatMap(({ sources }) => sources),
    results: parts.flatMap(({ results }) => results),
    snapshots: parts.flatMap(({ snapshots = [] }) => snapshots),
    failingAtBase: joined(parts.map(({ failingAtBase }) => failingAtBase)),
    exercise: joined(parts.map(({ exercise }) => exercise)),
    rules: joined(parts.map(({ rules }) => rules)),
  };
  return reporting.finish(report, NO_STEPS);
}

/** A list that no source has is absent from the report. */
function joined<T>(lists: (T[] | undefined)[]): T[] | undefined {
  return lists.some(Boolean) ? lists.flatMap((list) => list ?? []) : undefined;
}

async function replaySource(
  { name, isStreamed }: Opening,
  options: Options,
  plain: Judge,
  reporting: Reporting,
  ofPasses: DeliberatePasses,
): Promise<Report> {
  if (isStreamed) {
    const judge = await withCheckoutFlags(plain, options);
    const ref = { name, kind: "passes" as const };
    const results = await replayLog(streamDumps(name), {
      ...options,
      judge,
      deliberate: ofPasses,
      around: reporting.around(ref, 0),
    });
    return { command: "replay", sources: [ref], results: results.map((it) => Object.assign(it, { source: name })) };
  }
  const source = await openSource(name, { ...options, measures: true });
  const judge = source.kind === "passes" ? await withCheckoutFlags(plain, options) : plain;
  const deliberate = source.kind === "passes" ? ofPasses : undefined;
  const folder = options.snapshots ?? source.series[0].snapshotFolder;
  if (options.update && !folder) throw new InputError("--update needs a folder to write to: give --snapshots", name);

  const ref = { name, kind: source.kind };
  const around = reporting.around(
    ref,
    source.series.reduce((sum, { steps }) => sum + steps.length, 0),
  );
  const series = folder ? source.series.map(rememberRevisions) : source.series;
  const found = await pMap(series, (one) => replay(one, { ...options, judge, around, deliberate }), {
    concurrency: options.jobs,
  });
  const exercise = await exerciseOfSteps(source.series[0], options);
  const labelled = <T>(items: T[]): (T & { source: string })[] => items.map((item) => ({ ...item, source: name }));
  const report: Report = {
    command: "replay",
    sources: [ref],
    results: labelled(inSourceOrder(source, found.flat())),
    failingAtBase: failingAtBase(source.series),
    exercise: exercise && labelled(exercise),
    rules: reporting.takesSnapshotsOf(name) ? await rulesOfSteps(source.series[0], options) : undefined,
  };
  if (!folder || !reporting.takesSnapshotsOf(name)) return report;

  const { compareSnapshots, updateSnapshots } = await import("../series/snapshots.js");
  const visit = options.update ? updateSnapshots : compareSnapshots;
  return { ...report, snapshots: labelled(await visit(series, folder, { ...options, judge })) };
}
