import type { Command } from "commander";
import pMap from "p-map";
import { bisectReport } from "../report/terminal.js";
import { bisect, type Bisection } from "../series/bisect.js";
import { withCheckoutFlags } from "./checkout.js";
import { worktreeOption } from "./git-options.js";
import { addCommonOptions, addStepOption, examples, type CheckingOptions } from "./options.js";
import { nothingToDo, withJudge, type Answer, type Deliver } from "./session.js";
import { inSourceOrder, NO_STEPS, openSource, SOURCE_HELP, sourceNames } from "./source.js";

export function addBisect(program: Command, deliver: Deliver): void {
  addStepOption(addCommonOptions(program.command("bisect")))
    .summary("find the first step that changed each shader")
    .description("For each shader whose behaviour changed between the ends, find the first step that changed it.")
    .argument("[source]", SOURCE_HELP)
    .addOption(worktreeOption())
    .addHelpText(
      "after",
      examples(
        "nirvet bisect origin/main..HEAD",
        "nirvet bisect series/upstream",
        "nirvet bisect app.log --stage fragment",
      ),
    )
    .action(async (source, options) => {
      const [name] = sourceNames(source === undefined ? [] : [source], options);
      deliver("bisect", options, await bisectSource(name, options));
    });
}

async function bisectSource(name: string, options: CheckingOptions): Promise<Answer> {
  const source = await openSource(name, options, (steps) => 2 + Math.ceil(Math.log2(steps)));
  const parts = await withJudge(options, async (plain) => {
    const judge = source.kind === "passes" ? await withCheckoutFlags(plain, options) : plain;
    return pMap(source.series, (series) => bisect(series, { ...options, judge }), { concurrency: options.jobs });
  });
  const searched = parts.filter(({ shaders }) => shaders > 0);
  if (searched.length === 0) throw nothingToDo(options, NO_STEPS);

  const sum = (key: "shaders" | "evaluated" | "revisions"): number => searched.reduce((n, part) => n + part[key], 0);
  const list = (key: "results" | "undecided"): Bisection["results"] =>
    inSourceOrder(
      source,
      searched.flatMap((part) => part[key]),
    );
  const bisection = {
    results: list("results"),
    undecided: list("undecided"),
    skipped: searched.flatMap((part) => part.skipped),
    shaders: sum("shaders"),
    evaluated: sum("evaluated"),
    revisions: sum("revisions"),
  };
  return {
    json: bisection,
    text: (style) => bisectReport(bisection, style),
    changed: bisection.results.length > 0,
    undecided: bisection.undecided,
  };
}
