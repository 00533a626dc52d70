import { realpathSync } from "node:fs";
import path from "node:path";
import type { Command } from "commander";
import type { CheckOptions } from "../check/outcome.js";
import { InputError } from "../nir/tree/input-error.js";
import { instrsOf } from "../nir/tree/traverse.js";
import type { Shader } from "../nir/tree/types.js";
import { reduceReport, type Reduced } from "../report/reduction.js";
import { compare } from "../series/compare.js";
import { judgeFor, shaderOf, type Pair } from "../series/judge.js";
import type { Finding } from "../series/result.js";
import { alignedDiff } from "../nir/diff/diff.js";
import { printShader } from "../nir/syntax/print.js";
import { checkoutFlags } from "./checkout.js";
import { addCommonOptions, addStepOption, examples, type CheckingOptions } from "./options.js";
import { savedText } from "./saved.js";
import { nothingToDo, type Answer, type Deliver } from "./session.js";
import { sidesOf, type Sides } from "./sides.js";
import { writeTextFile } from "./text-files.js";

interface Options extends CheckingOptions {
  output?: string;
}

const FILES = ["before.nir", "after.nir", "counterexample.json"];

export function addReduce(program: Command, deliver: Deliver): void {
  addStepOption(addCommonOptions(program.command("reduce"), { checks: false }))
    .summary("cut a differing pair down to what shows the difference")
    .description("Cut the first differing pair down to a small valid pair that still differs in the same observable.")
    .argument("<before>", "a file or folder with NIR; alone, a log or series to find the pair in")
    .argument("[after]", "the same after the change")
    .option("-o, --output <folder>", `write ${FILES.join(", ")} there`)
    .addHelpText("after", examples("nirvet reduce before.nir after.nir -o small", "nirvet reduce app.log --step 12"))
    .action(async (before, after, options) => deliver("reduce", options, await reduceFirst(before, after, options)));
}

async function firstDiffering(pairs: AsyncIterable<Sides>, options: Options): Promise<[Sides, Pair]> {
  const judge = judgeFor(options);
  const findings: Finding[] = [];
  for await (const sides of pairs) {
    let judged: Pair | undefined;
    const { id, before, after, steps = [], areFiles } = sides;
    const intrinsics = areFiles ? await checkoutFlags(options) : undefined;
    const finding = await compare(
      (pair) => judge((judged = { ...pair, intrinsics: intrinsics ?? pair.intrinsics, program: undefined })),
      id,
      before,
      after,
      steps,
    );
    if (finding.verdict === "differs" && judged) return [sides, judged];
    if (finding.gap === "malformed") throw new InputError(finding.reason);
    findings.push(finding);
  }
  if (findings.length === 0) throw nothingToDo(options, "give two dumps, or a log with two dumps of one shader");
  const [{ verdict, reason }] = findings;
  const why =
    findings.length === 1 ? `the verdict is ${verdict} (${reason})` : `none of ${findings.length} pairs differs`;
  throw new InputError(`there is nothing to reduce: ${why}`);
}

function realPath(file: string): string {
  try {
    return realpathSync(file);
  } catch {
    return path.resolve(file);
  }
}

async function reduceFirst(first: string, second: string | undefined, options: Options): Promise<Answer> {
  const { output, seed, solver } = options;
  const files = output === undefined ? [] : FILES.map((name) => path.join(output, name));
  const clash = files.find((file) => [first, second ?? first].map(realPath).includes(realPath(file)));
  if (clash) throw new InputError("--output would overwrite this input", clash);

  const [{ id, step }, pair] = await firstDiffering(sidesOf(first, second, options), options);
  const originals = [shaderOf(pair.before), shaderOf(pair.after)] as const;
  const settings: CheckOptions = {
    seed,
    solver,
    assume: pair.assume,
    linked: pair.linked,
    intrinsics: pair.intrinsics,
  };
  const { reduce } = await import("../reduce/index.js");
  const { before, after, outcome, complete } = await reduce(...originals, settings);

  const sizes = (...shaders: Shader[]): number[] => shaders.map((shader) => instrsOf(shader).length);
  const result: Reduced = {
    shader: id,
    stage: after.stage,
    step,
    ...outcome,
    complete,
    instructions: { original: sizes(...originals), reduced: sizes(before, after) },
    before: printShader(before),
    after: printShader(after),
    files,
  };
  const texts = [result.before, result.after, savedText({ ...result, step: undefined })];
  for (const [i, file] of files.entries()) await writeTextFile(file, texts[i]);
  return {
    json: { results: [result] },
    text: (style) => reduceReport(result, alignedDiff(before, after), style),
    changed: false,
    undecided: [],
  };
}
