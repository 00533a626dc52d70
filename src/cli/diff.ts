import type { Command } from "commander";
import { diffReport, type Diffed } from "../report/diff.js";
import { findingFor, shaderOf } from "../series/judge.js";
import { gap } from "../series/result.js";
import { alignedDiff, hunksOf } from "../nir/diff/diff.js";
import { integer } from "./integer.js";
import { addCommonOptions, addStepOption, examples, type CommonOptions } from "./options.js";
import { nothingToDo, type Answer, type Deliver } from "./session.js";
import { sidesOf, type Sides } from "./sides.js";

interface Options extends CommonOptions {
  context: number;
}

export function addDiff(program: Command, deliver: Deliver): void {
  addStepOption(addCommonOptions(program.command("diff"), { checks: false }))
    .summary("show what changed in the text, without the renumbering")
    .description("Show how two dumps differ once values, blocks and temporaries have the same numbers in both.")
    .argument("<before>", "a file or folder with NIR; alone, a log or series whose steps to show")
    .argument("[after]", "the same after the change")
    .option("-U, --context <n>", "unchanged lines around each change", integer(0, 1_000_000), 3)
    .addHelpText(
      "after",
      examples("nirvet diff before.nir after.nir", "nirvet diff app.log --stage fragment --step 12"),
    )
    .action(async (before, after, options) => deliver("diff", options, await diff(before, after, options)));
}

function diffOf({ id, before, after, step }: Sides, context: number): Diffed {
  const place = { shader: id, stage: (after ?? before)?.stage ?? "unknown", step };
  const undecided = ({ gap: kind, reason }: ReturnType<typeof gap>): Diffed => ({
    ...place,
    gap: kind,
    reason,
    hunks: [],
  });
  if (!before || !after)
    return undecided(before ? gap("vanished", "the shader is gone") : gap("appeared", "the shader is new"));
  if (before.kind === "failed") return undecided(gap("failed", before.reason));
  if (after.kind === "failed") return undecided(gap("failed", after.reason));
  try {
    const rows = before.text === after.text ? [] : alignedDiff(shaderOf(before), shaderOf(after));
    return { ...place, before: before.origin, after: after.origin, hunks: hunksOf(rows, context) };
  } catch (error) {
    return undecided(findingFor(error));
  }
}

async function diff(first: string, second: string | undefined, options: Options): Promise<Answer> {
  const results: Diffed[] = [];
  for await (const sides of sidesOf(first, second, options)) results.push(diffOf(sides, options.context));
  if (results.length === 0) throw nothingToDo(options, "give two dumps, or a log with two dumps of one shader");
  return {
    json: { results },
    text: (style) => diffReport(results, style),
    changed: false,
    undecided: results.filter((result) => result.gap),
  };
}
