// Small real repositories whose "compiler" is a script: the build copies passes/, and a capture prints from the copy.
import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { onTestFinished, vi } from "vitest";
import { json, MAIN, nir, scratch } from "../cli/nir.js";

export const [plus0, times1, times3] = [nir("iadd", 0), nir("imul", 1), nir("imul", 3)];

const BUILD = `echo "$PWD" >> "$1/builds"
if test -f broken; then echo "pass.c:1: error: $(cat broken)"; exit 1; fi
if test -f hook.sh; then . ./hook.sh; fi
rm -rf "$NIRVET_BUILD" && cp -r passes "$NIRVET_BUILD"
`;

/** A corpus file holds the name of the script that prints its NIR. */
const COMPILE = `. "$NIRVET_BUILD/$(cat "$1")"\n`;

export const prints = (text: string) => `cat <<'END'\n${text}END\n`;

export const CLI = [process.execPath, MAIN];
export const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };

export function makeRepo(shaders: Record<string, string> = { a: plus0 }) {
  const at = scratch(Object.fromEntries(Object.keys(shaders).map((name) => [`corpus/${name}`, name])));
  const folder = at("the repo");
  mkdirSync(folder);
  const git = (...args: string[]) =>
    execFileSync("git", args, { cwd: folder, env: GIT_ENV, encoding: "utf8", stdio: "pipe" }).trim();
  const write = (files: Record<string, string | Buffer | null>) => {
    for (const [name, content] of Object.entries(files)) {
      const file = path.join(folder, name);
      mkdirSync(path.dirname(file), { recursive: true });
      if (content === null) rmSync(file);
      else writeFileSync(file, content);
    }
  };
  /** With no files, the commit still has a tree of its own. */
  const commit = (subject: string, files: Parameters<typeof write>[0] = { notes: subject }) => {
    write(files);
    git("add", "--all");
    git("commit", "--quiet", "--message", subject);
    return git("rev-parse", "HEAD");
  };

  git("init", "--quiet", "--initial-branch=main");
  git("config", "user.name", "nirvet");
  git("config", "user.email", "nirvet@localhost");
  const passes = Object.entries(shaders).map(([name, text]) => [`passes/${name}`, prints(text)]);
  commit("base", { "build.sh": BUILD, "compile.sh": COMPILE, ...Object.fromEntries(passes) });
  git("tag", "base");

  const commands = { build: `sh build.sh ${at(".")}`, capture: "sh compile.sh {}" };
  const general = ["--cache", at("cache"), "--quiet", "--no-solver", "--jobs", "1"];
  const flags = ["--repo", folder, "--corpus", at("corpus"), "--build", commands.build, "--capture", commands.capture];
  flags.push(...general);
  return {
    at,
    folder,
    git,
    write,
    commit,
    commands,
    flags,
    general,
    /** Commits a new output for one corpus file. */
    change: (subject: string, text: string, name = "a") => commit(subject, { [`passes/${name}`]: prints(text) }),
    /** Changes if any file of the checkout or its .git is written. */
    state: () =>
      readdirSync(folder, { recursive: true }).map((name) => {
        const { size, mtimeMs } = statSync(path.join(folder, name as string));
        return [name, size, mtimeMs];
      }),
    builds: () => (existsSync(at("builds")) ? readFileSync(at("builds"), "utf8").trim().split("\n") : []),
    run: (command: string, ...args: string[]) => json(command, ...flags, ...args),
    spawn: (command: string, ...args: string[]) => spawn(CLI[0], [...CLI.slice(1), command, ...flags, ...args]),
  };
}

/** Such as `2 a differs`. Which of the passing verdicts the checker gives is not these tests' business. */
export function brief({ step, firstStep, shader, verdict, gap, cause, status }) {
  const outcome = cause?.kind ?? gap ?? (status === "preserved" && verdict !== "identical" ? "preserved" : verdict);
  return `${firstStep ? `${firstStep.index}..` : ""}${step ? `${step.index} ` : ""}${shader} ${outcome}`;
}

/** Notices go straight to the process's standard error. */
export function captureNotices() {
  const spy = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.calls.map(([text]) => text).join("");
}
