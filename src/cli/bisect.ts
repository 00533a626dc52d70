import type { Command } from "commander";
import type { Reported } from "../report/report.js";
import { bisectReport } from "../report/terminal.js";
import type { BisectOptions, Bisection } from "../series/bisect.js";
import { bisectWindows } from "../series/bisect-windows.js";
import { withCheckoutFlags } from "./checkout.js";
import { declareOption, deliberatePasses, type DeclareOptions } from "./declare.js";
import { worktreeOption } from "./git-options.js";
import {
  addCommonOptions,
  addReportFileOptions,
  addStepOption,
  examples,
  type CheckingOptions,
  type ReportOptions,
} from "./options.js";
import { openReporting } from "./reporting.js";
import { nothingToDo, withJudge, type Answer, type Deliver } from "./session.js";
import { inSourceOrder, LARGE_RUN, logSize, NO_STEPS, SOURCE_HELP, sourceNames, streamSource } from "./source.js";

export function addBisect(program: Command, deliver: Deliver): void {
  addReportFileOptions(addStepOption(addCommonOptions(program.command("bisect"))))
    .summary("find the first step that changed each shader")
    .description("For each shader whose behaviour changed between the ends, find the first step that changed it.")
    .argument("[source]", SOURCE_HELP)
    .addOption(worktreeOption())
    .addOption(declareOption())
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

async function bisectSource(name: string, options: CheckingOptions & ReportOptions & DeclareOptions): Promise<Answer> {
  const reporting =
    (options.html ?? options.junit ?? options.markdown) === undefined ? undefined : await openReporting(options);
  const source = await streamSource(name, { ...options, lastDumps: true }, (steps) => 2 + Math.ceil(Math.log2(steps)));
  const deliberate = source.kind === "passes" ? await deliberatePasses(options) : undefined;
  const ref = { name, kind: source.kind };
  const around = reporting?.around(ref, 0);
  const reported: Reported[] = [];
  const record: BisectOptions["record"] =
    around &&
    (async (subject, result) => void reported.push({ ...(await around(subject, async () => result)!), source: name }));
  const isLarge = ((await logSize(name, options)) ?? 0) > LARGE_RUN;
  const searched = await withJudge(
    options,
    async (plain) => {
      const judge = source.kind === "passes" ? await withCheckoutFlags(plain, options) : plain;
      return bisectWindows(source.windows, { ...options, judge, record, deliberate }, options.jobs);
    },
    isLarge,
  );
  if (searched.length === 0) throw nothingToDo(options, NO_STEPS);

  const sum = (key: "shaders" | "compared" | "evaluated" | "revisions"): number =>
    searched.reduce((n, part) => n + part[key], 0);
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
    compared: sum("compared"),
    evaluated: sum("evaluated"),
    revisions: sum("revisions"),
    ...source.leftOut(),
  };
  const written = await reporting?.finish(
    {
      command: "bisect",
      sources: [ref],
      results: inSourceOrder(source, reported),
      ...source.leftOut(),
    },
    NO_STEPS,
  );
  return {
    json: bisection,
    text: (style) => bisectReport(bisection, style),
    changed: bisection.results.length > 0,
    undecided: bisection.undecided,
    comparedNothing: bisection.compared === 0,
    problems: written?.problems,
  };
}
