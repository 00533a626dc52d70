import type { Command } from "commander";
import { readText } from "../sources/bytes.js";
import { addAnswerOptions, addReportOptions, examples, requireExercisedOption, type ReportOptions } from "./options.js";
import { openPublisher } from "./reporting.js";
import { rerunFlags } from "./rerun.js";
import type { Deliver } from "./session.js";

/** Just under the longest string that V8 holds. */
const MAX_SHARD = 500 << 20;

export function addMerge(program: Command, deliver: Deliver): void {
  addReportOptions(addAnswerOptions(program.command("merge")))
    .summary("join the shards of a run into its reports")
    .description("Join the JSON of all the shards of one check or replay, and report as one machine would have.")
    .argument("<shard...>", "what check or replay printed with --shard I/N and --json")
    .addOption(requireExercisedOption())
    .addHelpText("after", examples("nirvet merge shard-*.json --html report.html --junit junit.xml"))
    .action(async (files: string[], options: ReportOptions) => {
      const publish = await openPublisher(options);
      const { mergeShards, parseShard } = await import("../report/merge.js");
      const shards = [];
      for (const file of files) shards.push(parseShard(await readText(file, MAX_SHARD), file));
      const report = mergeShards(shards);
      const { options: given, flags = rerunFlags(given) } = shards[0].report.shard;
      deliver(report.command, options, await publish(report, given, flags));
    });
}
