import type { Command } from "commander";
import pMap from "p-map";
import { InputError } from "../nir/tree/input-error.js";
import type { Report } from "../report/report.js";
import type { DeliberatePasses } from "../series/deliberate.js";
import type { Judge } from "../series/judge.js";
import { exerciseOfSteps, replay } from "../series/replay.js";
import type { Result } from "../series/result.js";
import { rememberRevisions } from "../series/revisions.js";
import { rulesOfSteps } from "../series/rules.js";
import type { Series } from "../series/series.js";
import { streamDumps } from "../sources/dumps.js";
import { Ledger } from "../sources/ledger.js";
import { replayLog } from "../sources/replay-log.js";
import { withCheckoutFlags } from "./checkout.js";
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
import {
  inSourceOrder,
  LARGE_RUN,
  logSize,
  NO_STEPS,
  SOURCE_HELP,
  sourceKind,
  sourceNames,
  streamSource,
} from "./source.js";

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

interface Opening {
  name: string;
  isStreamed: boolean;
  /** Of a log that is a plain file. */
  size?: number;
}

/** Without snapshots a log is checked as it is read. With them it is taken a window at a time. */
async function openingOf(name: string, options: Options): Promise<Opening> {
  const isStreamed = !options.snapshots && !options.update && (await sourceKind(name, options)) === "log";
  return { name, isStreamed, size: await logSize(name, options) };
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
    notCompared: joined(parts.map(({ notCompared }) => notCompared)),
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
  const labelled = <T extends object>(items: T[]): (T & { source: string })[] =>
    items.map((item) => Object.assign(item, { source: name }));
  if (isStreamed) {
    const judge = await withCheckoutFlags(plain, options);
    const ref = { name, kind: "passes" as const };
    const [around, ledger] = [reporting.around(ref, 0), new Ledger(options)];
    const results = await replayLog(streamDumps(name), { ...options, judge, deliberate: ofPasses, around }, ledger);
    return { command: "replay", sources: [ref], results: labelled(results), notCompared: ledger.notCompared() };
  }
  const source = await streamSource(name, { ...options, measures: true });
  const { kind, commits } = source;
  const judge = kind === "passes" ? await withCheckoutFlags(plain, options) : plain;
  const deliberate = kind === "passes" ? ofPasses : undefined;
  const folder = options.snapshots ?? commits?.snapshotFolder;
  if (options.update && !folder) throw new InputError("--update needs a folder to write to: give --snapshots", name);

  const ref = { name, kind };
  const around = reporting.around(ref, commits?.steps.length ?? 0);
  const found: Result[][] = [];
  const replayWindow = async (window: Series[]): Promise<void> => {
    const each = (one: Series): Promise<Result[]> => replay(one, { ...options, judge, around, deliberate });
    found.push((await pMap(window, each, { concurrency: options.jobs })).flat());
  };
  async function* replayed(): AsyncGenerator<Series[]> {
    for await (const window of source.windows) {
      const remembered = window.map(rememberRevisions);
      await replayWindow(remembered);
      yield remembered;
    }
  }

  let snapshots: Report["snapshots"];
  if (folder && reporting.takesSnapshotsOf(name)) {
    const { compareSnapshots, updateSnapshots } = await import("../series/snapshots.js");
    const visit = options.update ? updateSnapshots : compareSnapshots;
    snapshots = labelled(await visit(replayed(), folder, { ...options, judge }));
  } else for await (const window of source.windows) await replayWindow(window);
  const exercise = commits && (await exerciseOfSteps(commits, options));
  return {
    command: "replay",
    sources: [ref],
    results: labelled(inSourceOrder(source, found.flat())),
    snapshots,
    ...source.leftOut(),
    exercise: exercise && labelled(exercise),
    rules: commits && reporting.takesSnapshotsOf(name) ? await rulesOfSteps(commits, options) : undefined,
  };
}
