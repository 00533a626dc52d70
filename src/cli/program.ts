import { Command, CommanderError } from "commander";
import { InputError } from "../nir/tree/input-error.js";
import { plainLines } from "../report/style.js";
import { messageOf } from "../series/judge.js";
import { addBisect } from "./bisect.js";
import { addBisectStep, BISECT_STEP, statusForGit } from "./bisect-step.js";
import { addCache } from "./cache.js";
import { addCheck } from "./check.js";
import { addDiff } from "./diff.js";
import { addDoctor } from "./doctor.js";
import { addGitOptions } from "./git-options.js";
import { addHunt } from "./hunt.js";
import { addImport } from "./import.js";
import { addInit } from "./init.js";
import { addMerge } from "./merge.js";
import { examples } from "./options.js";
import { addReduce } from "./reduce.js";
import { addReplay } from "./replay.js";
import { addRules } from "./rules.js";
import { addRun } from "./run.js";
import { addSaveOption, withSaving } from "./saved.js";
import { EXIT, present, version, type Deliver, type Io } from "./session.js";

const TAKE_COMMITS = ["check", "replay", "bisect", "run", "diff", "reduce", BISECT_STEP];
const FIND_DIFFERENCES = ["check", "replay", "bisect"];

const EXIT_HELP = `
Exit status:
  0    behaviour preserved, or changed just as the series declares
  1    an undeclared change, invalid NIR, a false declaration, a failed snapshot; bisect found a step
  2    bad usage or bad input
  125  something is unknown or could not run`;

/** Runs a command line, without the program's name, and returns its exit status. It never throws. */
export async function main(argv: string[], io: Io): Promise<number> {
  const status = await run(argv, io);
  return argv[0] === BISECT_STEP ? statusForGit(status) : status;
}

async function run(argv: string[], io: Io): Promise<number> {
  const complain = (text: string): void => io.stderr(`${plainLines(text).join("\n")}\n`);
  let status: number = EXIT.preserved;
  const deliver: Deliver = (command, options, answer) =>
    (status = present(io, command, options, withSaving(answer, options.save)));
  try {
    const program = new Command("nirvet")
      .description("Find the commit or pass that changes what a shader does.")
      .version(version())
      .exitOverride()
      .configureOutput({ writeOut: io.stdout, writeErr: complain })
      .addHelpText("after", `${examples("nirvet replay series/upstream", "nirvet help check")}\n${EXIT_HELP}`);
    for (const add of [addCheck, addReplay, addBisect, addRun, addDiff, addReduce, addMerge, addInit, addImport])
      add(program, deliver);
    for (const add of [addRules, addHunt, addBisectStep, addDoctor, addCache]) add(program, deliver);
    for (const command of program.commands) if (TAKE_COMMITS.includes(command.name())) addGitOptions(command);
    for (const command of program.commands.filter((it) => FIND_DIFFERENCES.includes(it.name()))) {
      addSaveOption(command).setOptionValue("matched", new Set());
    }
    await program.parseAsync(argv, { from: "user" });
    return status;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.preserved : EXIT.badInput;
    if (error instanceof InputError) {
      complain(`nirvet: ${error.message}`);
      return EXIT.badInput;
    }
    const detail = io.env.NIRVET_DEBUG && error instanceof Error ? error.stack : messageOf(error);
    complain(`nirvet: internal error: ${detail}`);
    return EXIT.undecided;
  }
}
