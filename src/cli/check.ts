import type { Command } from "commander";
import { ARROW, type SourceRef } from "../report/report.js";
import { checkPairs } from "../series/pairs.js";
import { pairInputs } from "../sources/files.js";
import { withCheckoutFlags } from "./checkout.js";
import { pairCommits } from "./commits.js";
import { areCommits } from "./git-options.js";
import { meterFor } from "./meter.js";
import {
  addCommonOptions,
  addReportOptions,
  addShardOption,
  examples,
  type CheckingOptions,
  type ReportOptions,
} from "./options.js";
import { openReporting } from "./reporting.js";
import { withJudge, type Answer, type Deliver } from "./session.js";

export function addCheck(program: Command, deliver: Deliver): void {
  addShardOption(addReportOptions(addCommonOptions(program.command("check"))))
    .summary("compare two dumps, logs or folders")
    .description("Compare two dumps, two logs (each shader's last dump) or two folders (paired by path).")
    .argument("<before>", "a file or folder with NIR, or - for standard input; or, with --repo, a commit")
    .argument("<after>", "the same after the change")
    .addHelpText("after", examples("nirvet check before.nir after.nir", "nirvet check old/ new/ --stage fragment"))
    .action(async (before, after, options) => deliver("check", options, await check(before, after, options)));
}

export async function check(before: string, after: string, options: CheckingOptions & ReportOptions): Promise<Answer> {
  const meter = meterFor(options, 1);
  const reporting = await openReporting(options, meter);
  const areFiles = !areCommits(before, after, options);
  const source: SourceRef = { name: before + ARROW + after, kind: "pairs", ...(!areFiles && { areCommits: true }) };
  const { pairs, ...leftOut } = areFiles ? await pairInputs(before, after) : await pairCommits(before, after, options);
  const around = reporting.around(source, pairs.length);
  const results = await withJudge(options, async (plain) => {
    const judge = areFiles ? await withCheckoutFlags(plain, options) : plain;
    return checkPairs(pairs, { ...options, judge, around });
  }).finally(() => meter?.clear());
  return reporting.finish(
    { command: "check", sources: [source], results, ...leftOut },
    "there are no shaders to compare",
  );
}
