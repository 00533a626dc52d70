import type { Command } from "commander";
import { runReport, type Ran } from "../report/terminal.js";
import { findingFor } from "../series/judge.js";
import { selectsShader } from "../series/selection.js";
import type { Compiled, Failed } from "../series/series.js";
import { entryFor, readShaders } from "../sources/files.js";
import { shadersAt } from "./commits.js";
import { asksForCommits } from "./git-options.js";
import { addCommonOptions, examples, type CommonOptions } from "./options.js";
import { nothingToDo, type Answer, type Deliver } from "./session.js";

export function addRun(program: Command, deliver: Deliver): void {
  addCommonOptions(program.command("run"), { checks: false })
    .summary("execute each shader's last dump")
    .description("Execute each shader's last dump on inputs from the seed, and print what it reads and does.")
    .argument("<file>", "a dump or a log, or - for standard input; with --repo, a commit")
    .addHelpText("after", examples("nirvet run shader.nir", "nirvet run app.log --stage vertex --seed 7 --all"))
    .action(async (file, options) => deliver("run", options, await runFile(file, options)));
}

async function shadersOf(name: string, options: CommonOptions): Promise<[string, Compiled | Failed][]> {
  if (asksForCommits(options)) return shadersAt(name, options);
  return (await readShaders(name)).map(({ id, last }) => [id, entryFor(last)]);
}

async function runFile(file: string, options: CommonOptions): Promise<Answer> {
  const shaders = (await shadersOf(file, options)).filter(([id, { stage }]) => selectsShader(options, id, stage));
  if (shaders.length === 0) throw nothingToDo(options, "there are no shaders to run");
  const { run } = await import("../machine/run.js");

  const runShader = ([id, entry]: [string, Compiled | Failed]): Ran => {
    const place = { shader: id, stage: entry.stage ?? "unknown", ...entry.origin };
    const nothing = { status: "unknown" as const, inputs: [], effects: [] };
    if (entry.kind === "failed") return { ...place, ...nothing, gap: "failed", reason: entry.reason };
    try {
      return { ...place, ...run(entry.shader(), { seed: options.seed }) };
    } catch (error) {
      const { gap, reason } = findingFor(error);
      return { ...place, ...nothing, gap, reason };
    }
  };
  const results = shaders.map(runShader);
  return {
    json: { results },
    text: (style) => runReport(results, style),
    changed: false,
    undecided: results.filter(({ status }) => status !== "ran"),
  };
}
