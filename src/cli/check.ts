import type { Command } from "commander";
import { checkReport } from "../report/terminal.js";
import { checkPairs } from "../series/pairs.js";
import { pairInputs } from "../sources/files.js";
import { addCommonOptions, examples, type CheckingOptions } from "./options.js";
import { nothingToDo, withJudge, type Answer, type Deliver } from "./session.js";

export function addCheck(program: Command, deliver: Deliver): void {
  addCommonOptions(program.command("check"))
    .summary("compare two dumps, logs or folders")
    .description("Compare two dumps, two logs (each shader's last dump) or two folders (paired by path).")
    .argument("<before>", "a file or folder with NIR, or - for standard input")
    .argument("<after>", "the same after the change")
    .addHelpText("after", examples("nirvet check before.nir after.nir", "nirvet check old/ new/ --stage fragment"))
    .action(async (before, after, options) => deliver("check", options, await check(before, after, options)));
}

async function check(before: string, after: string, options: CheckingOptions): Promise<Answer> {
  const pairs = await pairInputs(before, after);
  const results = await withJudge(options, (judge) => checkPairs(pairs, { ...options, judge }));
  if (results.length === 0) throw nothingToDo(options, "there are no shaders to compare");
  return {
    json: { results },
    text: (style) => checkReport(results, style),
    changed: results.some(({ status }) => status === "unexpected"),
    undecided: results.filter(({ status }) => status === "undecided"),
  };
}
