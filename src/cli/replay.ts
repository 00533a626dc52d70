import type { Command } from "commander";
import pMap from "p-map";
import { InputError } from "../ir/input-error.js";
import { replayReport, type Replayed } from "../report/terminal.js";
import type { Judge } from "../series/judge.js";
import { replay } from "../series/replay.js";
import { rememberRevisions } from "../series/revisions.js";
import { addCommonOptions, addStepOption, examples, type CheckingOptions } from "./options.js";
import { nothingToDo, withJudge, type Answer, type Deliver } from "./session.js";
import { inSourceOrder, NO_STEPS, openSource, SOURCE_HELP } from "./source.js";

interface Options extends CheckingOptions {
  update?: boolean;
  /** A folder, or false for none. */
  snapshots?: string | false;
}

export function addReplay(program: Command, deliver: Deliver): void {
  addStepOption(addCommonOptions(program.command("replay")))
    .summary("check every step against the one before it")
    .description("Check every step of a series or pass log against the one before it, and against its snapshots.")
    .argument("<source...>", SOURCE_HELP)
    .option("--update", "record snapshots instead of comparing with them")
    .option("--snapshots <folder>", "keep snapshots here (default: where the series says)")
    .option("--no-snapshots", "leave snapshots out")
    .addHelpText(
      "after",
      examples("nirvet replay series/upstream", "NIR_DEBUG=print ./app > app.log; nirvet replay app.log"),
    )
    .action(async (sources, options) => deliver("replay", options, await replayAll(sources, options)));
}

async function replayAll(names: string[], options: Options): Promise<Answer> {
  if (options.snapshots && names.length > 1) throw new InputError("--snapshots serves one source at a time");
  const replayed = await withJudge(options, (judge) =>
    pMap(names, (name) => replaySource(name, options, judge), { concurrency: options.jobs }),
  );
  const results = replayed.flatMap(({ source, results }) => results.map((result) => ({ ...result, source })));
  const snapshots = replayed.flatMap((source) => source.snapshots);
  if (results.length === 0) throw nothingToDo(options, NO_STEPS);
  return {
    json: { results, snapshots },
    text: (style) => replayReport(replayed, style),
    changed: results.some(({ status }) => status === "unexpected") || snapshots.some(({ state }) => state === "failed"),
    undecided: [
      ...results.filter(({ status }) => status === "undecided"),
      ...snapshots.filter(({ state }) => state === "undecided"),
    ],
  };
}

async function replaySource(name: string, options: Options, judge: Judge): Promise<Replayed> {
  const source = await openSource(name);
  const folder = options.snapshots ?? source.series[0].snapshotFolder;
  if (options.update && !folder) throw new InputError("--update needs a folder to write to: give --snapshots", name);

  const series = folder ? source.series.map(rememberRevisions) : source.series;
  const results = await pMap(series, (one) => replay(one, { ...options, judge }), { concurrency: options.jobs });
  const replayed = { source: name, kind: source.kind, results: inSourceOrder(source, results.flat()) };
  if (!folder) return { ...replayed, snapshots: [] };

  const { compareSnapshots, updateSnapshots } = await import("../series/snapshots.js");
  const visit = options.update ? updateSnapshots : compareSnapshots;
  return { ...replayed, snapshots: await visit(series, folder, { ...options, judge }) };
}
