import { availableParallelism } from "node:os";
import { InvalidArgumentError, Option, type Command } from "commander";
import type { Shard } from "../report/shard.js";
import type { Selection } from "../series/selection.js";
import type { GitOptions } from "./git-options.js";
import { integer } from "./integer.js";

export interface CommonOptions extends Selection, GitOptions {
  json?: boolean;
  all?: boolean;
  allowUnknown?: boolean;
  seed?: number;
  /** A folder for counterexamples. */
  save?: string;
}

export interface CheckingOptions extends CommonOptions {
  jobs: number;
  solver: boolean;
}

export interface ReportOptions extends Pick<CommonOptions, "json" | "all" | "allowUnknown"> {
  html?: string;
  junit?: string;
  markdown?: string;
  baseline?: string;
  updateBaseline?: boolean;
  requireExercised?: boolean;
  shard?: Shard;
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** The options of every command. `run` takes --jobs and --no-solver too, so that one set of flags serves a script. */
export function addCommonOptions(command: Command, { checks = true } = {}): Command {
  addAnswerOptions(command)
    .option("--shader <text>", "only shaders whose name contains this (repeatable)", collect)
    .option("--stage <stage>", "only this stage, such as fragment (repeatable)", collect);
  return addEffortOptions(command, { checks });
}

export function addEffortOptions(command: Command, { checks = true } = {}): Command {
  const jobs = new Option("-j, --jobs <n>", "worker processes for large runs")
    .argParser(integer(1, 1024))
    .default(availableParallelism(), "one per core");
  return command
    .option("--seed <n>", "choose other inputs", integer(0, 2 ** 32 - 1))
    .addOption(jobs.hideHelp(!checks))
    .addOption(new Option("--no-solver", "leave the solver out").hideHelp(!checks));
}

export function addAnswerOptions(command: Command): Command {
  return command
    .option("--json", "print one JSON document")
    .option("--all", "print long lists in full")
    .option(
      "--allow-unknown",
      "exit 0 instead of 125 when something is unknown, but for a suspected hang or if nothing was compared",
    );
}

export function addReportFileOptions(command: Command): Command {
  return command
    .option("--html <file>", "write a page to explore the results in")
    .option("--junit <file>", "write JUnit XML for GitLab")
    .option("--markdown <file>", "write a summary to paste into a merge request");
}

export function addReportOptions(command: Command): Command {
  return addReportFileOptions(command)
    .option("--baseline <file>", "accept the differences and unknowns listed here")
    .option("--update-baseline", "make the baseline list what this run finds");
}

export function requireExercisedOption(): Option {
  return new Option("--require-exercised", "commits: exit 125 if the shaders did not reach one");
}

function parseShard(text: string): Shard {
  const [index, count] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [0, 0];
  if (index >= 1 && index <= count && count <= 1024) return { index, count };
  throw new InvalidArgumentError("It must be I/N, such as 2/8, with I from 1 to N and N at most 1024.");
}

/** A shard sees too little to judge a baseline or to rewrite snapshots. */
export function addShardOption(command: Command): Command {
  return command.addOption(
    new Option("--shard <i/n>", "do one of n parts of the work; merge joins their --json")
      .argParser(parseShard)
      .conflicts(["baseline", "updateBaseline", "update"]),
  );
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
