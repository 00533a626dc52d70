import { existsSync, statSync } from "node:fs";
import { InvalidArgumentError, Option, type Command } from "commander";
import type { GitSettings } from "../sources/git/settings.js";
import { integer } from "./integer.js";

export interface GitOptions extends GitSettings {
  quiet?: boolean;
  /** Set by the command that reports what was exercised. */
  measures?: boolean;
}

/** Any of these says that the arguments are commits. */
const ASK_FOR_COMMITS = [
  "repo",
  "base",
  "worktree",
  "preset",
  "chip",
  "meson",
  "build",
  "capture",
  "corpus",
  "piglit",
  "shaderDb",
] as const;
const TUNING = ["timeout", "buildTimeout", "repeat", "retry", "coverage", "lastDumps", "cache", "jobs"] as const;
const PRESET_HELP = "softpipe, radv, radeonsi, iris, panfrost, dxil, r600, nouveau or a YAML file";
const DAY = 86400;

export function addGitOptions(command: Command): Command {
  return addToolOptions(command)
    .option("--base <commit>", "commits: apply patches to this (default: their base-commit, or HEAD)")
    .option("--timeout <seconds>", "commits: the limit for one capture (default: 120)", integer(1, DAY))
    .option("--build-timeout <seconds>", "commits: the limit for one build (default: 7200)", integer(1, DAY))
    .option("--repeat <n>", "commits: capture new output this often (default: 3)", integer(1, 100))
    .option("--retry", "commits: run failed builds and captures again")
    .option("--quiet", "commits: show no progress");
}

export function worktreeOption(): Option {
  return new Option(
    "--worktree",
    "commits: the uncommitted changes are the last step, or without a source the only one",
  );
}

function mesonOption(text: string, earlier: GitSettings["meson"] = {}): GitSettings["meson"] {
  const [, name, value] = /^(?:-D)?([\w.:-]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError("It must be NAME=VALUE, such as llvm=enabled.");
  return { ...earlier, [name]: value };
}

/** The options that decide which programs are needed. */
export function addToolOptions(command: Command): Command {
  return command
    .option("--repo <folder>", "Mesa's checkout, for commits and intrinsics' flags (default: the current folder)")
    .option("--preset <name>", `commits: ${PRESET_HELP} (default: by the paths that they touch)`)
    .option("--chip <name>", "commits: the GPU that the preset compiles for")
    .option("--meson <name=value>", "commits: add or override one of the preset's options (repeatable)", mesonOption)
    .option("--corpus <folder>", "commits: the shaders to compile (default: a smoke test)")
    .addOption(cacheOption())
    .option("--build <command>", "commits: builds one, in its work tree")
    .option("--capture <command>", "commits: prints the NIR of the corpus file {}")
    .option("--piglit <folder>", "commits: the piglit whose shader_runner a preset uses")
    .option("--shader-db <folder>", "commits: use this shader-db's run and shaders instead");
}

export function cacheOption(): Option {
  return new Option("--cache <folder>", "keep builds and captures here (default: ~/.cache/nirvet)").env("NIRVET_CACHE");
}

export function asksForCommits(options: GitOptions): boolean {
  return ASK_FOR_COMMITS.some((key) => options[key] !== undefined);
}

/** A folder must end in `/`, since a branch may have its name. */
function isInput(name: string): boolean {
  return name === "-" || (existsSync(name) && (name.endsWith("/") || !statSync(name).isDirectory()));
}

/** Whether two arguments are commits. `--repo` alone may also name the Mesa that printed two files. */
export function areCommits(before: string, after: string, options: GitOptions): boolean {
  if (asksForCommits({ ...options, repo: undefined })) return true;
  return options.repo !== undefined && ![before, after].every(isInput);
}

/** Only those that were given, so that they can be laid over a series.yaml's. */
export function givenSettings(options: GitOptions): GitSettings {
  const given = [...ASK_FOR_COMMITS, ...TUNING].filter((key) => options[key] !== undefined);
  return Object.fromEntries(given.map((key) => [key, options[key]]));
}

/** The settings of a file, with the command line's in their place. */
export function settingsOver(own: GitSettings | undefined, options: GitOptions): GitSettings {
  const meson = options.meson && { meson: { ...own?.meson, ...options.meson } };
  return { ...own, ...givenSettings(options), ...meson };
}
