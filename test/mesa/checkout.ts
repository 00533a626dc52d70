// A scratch repository of a Mesa release, and nirvet run on it as a user would.
import assert from "node:assert";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";

const { MESA_SOURCE, MESA_SCRATCH, MESA_NIRVET_OPTIONS } = process.env;
// nirvet takes any such variable for one of Mesa's, and would keep its captures under it.
for (const name of ["MESA_SOURCE", "MESA_SCRATCH", "MESA_NIRVET_OPTIONS"]) delete process.env[name];
if (!MESA_SOURCE) throw new Error("set MESA_SOURCE to a Mesa source tree, which is only read");
export const folder = MESA_SCRATCH ?? mkdtempSync(path.join(tmpdir(), "nirvet-mesa-"));

export const version = readFileSync(path.join(MESA_SOURCE, "VERSION"), "utf8").trim();
export const repo = path.join(folder, `mesa-${version}`);

const more = MESA_NIRVET_OPTIONS?.split(" ") ?? [];
export const placeOptions = ["--repo", repo, "--cache", path.join(folder, "cache"), ...more];

// Nothing slow is synchronous here: vitest gives up on a worker that does not answer for a minute.
export async function git(...args: string[]) {
  const config = ["user.name=nirvet", "user.email=nirvet@localhost", "gc.auto=0", "core.compression=0"];
  const options = { cwd: repo, env: { PATH: process.env.PATH } };
  return (await promisify(execFile)("git", [...config.flatMap((it) => ["-c", it]), ...args], options)).stdout.trim();
}

/** Leaves the work tree at the release, which is tagged so. */
export async function checkOutRelease() {
  mkdirSync(repo, { recursive: true });
  await git("init", "--quiet");
  if (!(await git("tag", "--list", "release"))) {
    await git(`--work-tree=${path.resolve(MESA_SOURCE!)}`, "add", "--force", "--", ":/", ":(top,exclude)build");
    await git("commit", "--quiet", "--message", `Mesa ${version}`);
    await git("tag", "release");
  }
  await git("reset", "--quiet", "--hard", "release");
}

export function edit(file: string, change: (text: string) => string) {
  const before = readFileSync(path.join(repo, file), "utf8");
  assert(change(before) !== before, `the edit to ${file} finds no place`);
  writeFileSync(path.join(repo, file), change(before));
}

export async function commit(subject: string, file: string, change: (text: string) => string) {
  edit(file, change);
  await git("commit", "--quiet", "--message", subject, "--", file);
  return git("rev-parse", "HEAD");
}

export async function nirvet(...args: string[]) {
  const start = performance.now();
  const child = spawn(process.execPath, ["dist/cli/main.js", ...args, ...placeOptions, "--json"]);
  let progress = "";
  child.stderr.on("data", (chunk) => {
    progress += chunk;
    process.stderr.write(chunk);
  });
  const [stdout, [status]] = await Promise.all([text(child.stdout), once(child, "close")]);
  assert(stdout, progress);

  const builds = [...progress.matchAll(/buil[td] in ([\d.]+) s(?:, captured in ([\d.]+) s)?/g)];
  const inCommands = builds.reduce((sum, [, build, capture]) => sum + Number(build) + Number(capture ?? 0), 0);
  const seconds = (performance.now() - start) / 1000;
  console.log(
    `nirvet ${args.join(" ")}: ${seconds.toFixed(0)} s, ${inCommands.toFixed(0)} s of it in builds and captures`,
  );
  return { status, progress, builds: builds.length, ...JSON.parse(stdout) };
}

/** MESA_SCRATCH keeps the builds for the next run. */
export async function cleanUp() {
  if (!MESA_SCRATCH) await rm(folder, { recursive: true, force: true });
}
