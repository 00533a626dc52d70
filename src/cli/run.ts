import { InvalidArgumentError, Option, type Command } from "commander";
import { InputError } from "../nir/tree/input-error.js";
import type { Shader } from "../nir/tree/types.js";
import { runReport, type Ran } from "../report/run.js";
import { findingFor } from "../series/judge.js";
import { selectedSteps, selectsShader } from "../series/selection.js";
import type { Compiled, Failed } from "../series/series.js";
import { entryFor, readShaders } from "../sources/files.js";
import { shadersAt } from "./commits.js";
import { asksForCommits } from "./git-options.js";
import { addCommonOptions, examples, type CommonOptions } from "./options.js";
import type { SavedFile } from "./read-saved.js";
import { nothingToDo, type Answer, type Deliver } from "./session.js";
import { openSource } from "./source.js";

interface Options extends CommonOptions {
  input?: string;
  set?: Record<string, string>;
  trace?: boolean;
}

type Named = [id: string, entry: Compiled | Failed];

const MAX_NAMES_SHOWN = 12;

function addSetting(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^(.+)=([^=]+)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('It must be NAME=VALUE, such as "uniform gain=0.5".');
  return { ...earlier, [name.trim()]: value };
}

export function addRun(program: Command, deliver: Deliver): void {
  addCommonOptions(program.command("run"), { checks: false })
    .summary("execute each shader's last dump")
    .description("Execute each shader's last dump on inputs from the seed, and print what it reads and does.")
    .argument("<file>", "a dump or a log, or - for standard input; with --repo, a commit")
    .addOption(new Option("--input <file>", "take the inputs from a saved counterexample").conflicts("seed"))
    .option("--set <name=value>", "set an input by the name that run prints (repeatable)", addSetting)
    .option("--trace", "print each instruction that ran, with its value")
    .option("--step <step>", "run the dump that this step of a log or series left; 0 is the first", (step) => [step])
    .addHelpText(
      "after",
      examples(
        "nirvet run app.log --stage vertex --seed 7 --all",
        "nirvet run after.nir --input saved/GLSL2.comp.json --trace",
        "nirvet run shader.nir --set gain=0.5 --set tint=1,0,0,1",
      ),
    )
    .action(async (file, options) => deliver("run", options, await runFile(file, options)));
}

async function shadersAtStep(name: string, options: Options): Promise<Named[]> {
  const found: Named[] = [];
  for (const series of (await openSource(name, options)).series) {
    for (const index of options.step?.[0] === "0" ? [0] : selectedSteps(options, series))
      found.push(...(await series.revision(index)).shaders);
  }
  return found;
}

async function shadersOf(name: string, options: Options): Promise<Named[]> {
  if (options.step) return shadersAtStep(name, options);
  if (asksForCommits(options)) return shadersAt(name, options);
  return (await readShaders(name)).map(({ id, last }) => [id, entryFor(last)]);
}

/** The shader that a counterexample was saved for or, without one of that name, all those of its stage. */
function meantBy({ shader, counterexample: { replay } }: SavedFile, shaders: Named[], file?: string): Named[] {
  const ofItsStage = shaders.filter(([, { stage }]) => !replay || !stage || stage === replay.stage);
  if (ofItsStage.length === 0) throw new InputError(`it is for a ${replay?.stage} shader, and there is none`, file);
  return ofItsStage.some(([id]) => id === shader) ? ofItsStage.filter(([id]) => id === shader) : ofItsStage;
}

/** A misspelt name must not pass for a run on the input that was meant. */
function requireAllSet(results: Ran[], names: string[]): void {
  const executed = results.filter(({ status, inputs }) => status === "ran" || inputs.length > 0);
  const stray = names.find((name) => executed.length > 0 && executed.every(({ unset }) => unset?.includes(name)));
  if (stray === undefined) return;
  const read = [...new Set(executed.flatMap(({ inputs }) => inputs.map(({ name }) => name)))];
  const list = read.slice(0, MAX_NAMES_SHOWN).join(", ") + (read.length > MAX_NAMES_SHOWN ? ", ..." : "");
  throw new InputError(`--set ${stray}: the run read no such input. It read ${list || "none"}`);
}

async function runFile(file: string, options: Options): Promise<Answer> {
  const { seed, set, trace, input } = options;
  const saved = input === undefined ? undefined : await (await import("./read-saved.js")).readSaved(input);
  const selected = (await shadersOf(file, options)).filter(([id, { stage }]) => selectsShader(options, id, stage));
  if (selected.length === 0) throw nothingToDo(options, "there are no shaders to run");
  const { run } = await import("../explain/run.js");

  const runShader = ([id, entry]: Named): Ran => {
    const place = { shader: id, stage: entry.stage ?? "unknown", ...entry.origin };
    const nothing = { status: "unknown" as const, inputs: [], effects: [] };
    if (entry.kind === "failed") return { ...place, ...nothing, gap: "failed", reason: entry.reason };
    let shader: Shader | undefined;
    try {
      shader = entry.shader();
      return { ...place, ...run(shader, { seed, set, trace, assume: entry.assume, input: saved?.counterexample }) };
    } catch (error) {
      // Once the text has been read, bad input can only be a bad --set.
      if (shader && error instanceof InputError) throw error;
      const { gap, reason } = findingFor(error);
      return { ...place, ...nothing, gap, reason };
    }
  };
  const results = (saved ? meantBy(saved, selected, input) : selected).map(runShader);
  requireAllSet(results, Object.keys(set ?? {}));
  return {
    json: { results },
    text: (style) => runReport(results, style, saved?.counterexample),
    changed: false,
    undecided: results.filter(({ status }) => status !== "ran"),
  };
}
