import type { Command } from "commander";
import { check } from "./check.js";
import { addCommonOptions, examples, type CheckingOptions } from "./options.js";
import { EXIT, type Answer, type Deliver } from "./session.js";

export const BISECT_STEP = "bisect-step";

/** Git reads every status from 1 to 127 but 125 as a bad commit, and stops at a higher one. */
export function statusForGit(status: number): number {
  return status === EXIT.badInput ? 128 : status;
}

export function addBisectStep(program: Command, deliver: Deliver): void {
  addCommonOptions(program.command(BISECT_STEP))
    .summary("answer for one commit under git bisect run")
    .description(
      "Compare the commit that git bisect has reached with a good one. Bad usage exits 128, which stops git.",
    )
    .addHelpText("after", examples("git bisect run nirvet bisect-step --corpus ~/shaders"))
    .action(async (options) => deliver("check", options, await bisectStep(options)));
}

async function bisectStep(options: CheckingOptions): Promise<Answer> {
  const { Repository } = await import("../sources/git/repository.js");
  const repo = options.repo ?? ".";
  const { good, current } = await (await Repository.open(repo)).bisection();
  // Chosen by the paths in between, the preset would change as the search narrows.
  const preset = options.preset ?? (options.capture === undefined ? "softpipe" : undefined);
  return check(good, current, { ...options, repo, preset, lastDumps: true });
}
