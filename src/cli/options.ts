import { availableParallelism } from "node:os";
import { InvalidArgumentError, Option, type Command } from "commander";
import type { Selection } from "../series/selection.js";

export interface CommonOptions extends Selection {
  json?: boolean;
  all?: boolean;
  allowUnknown?: boolean;
  seed?: number;
}

export interface CheckingOptions extends CommonOptions {
  jobs: number;
  solver: boolean;
}

function integer(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = /^(?:\d+|0x[\da-f]+)$/i.test(text) ? Number(text) : NaN;
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** The options of every command. `run` takes --jobs and --no-solver too, so that one set of flags serves a script. */
export function addCommonOptions(command: Command, { checks = true } = {}): Command {
  const jobs = new Option("-j, --jobs <n>", "worker processes for large runs")
    .argParser(integer(1, 1024))
    .default(availableParallelism(), "one per core");
  return command
    .option("--json", "print one JSON document")
    .option("--all", "print long lists in full")
    .option("--shader <text>", "only shaders whose name contains this (repeatable)", collect)
    .option("--stage <stage>", "only this stage, such as fragment (repeatable)", collect)
    .option("--seed <n>", "choose other inputs", integer(0, 2 ** 32 - 1))
    .addOption(jobs.hideHelp(!checks))
    .addOption(new Option("--no-solver", "leave the solver out").hideHelp(!checks))
    .option("--allow-unknown", "exit 0 instead of 125 when something is unknown");
}

export function addStepOption(command: Command): Command {
  return command.option(
    "--step <step>",
    "only these steps: a number, a range such as 3..7, a commit hash or part of a name (repeatable)",
    collect,
  );
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}
