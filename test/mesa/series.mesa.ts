// MESA_SOURCE=/path/to/mesa-25.0.7 npm run test:mesa
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { cp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { BROKEN, COMMITS, MISCOMPILE, VALID } from "./commits.js";

const folder = mkdtempSync(path.join(tmpdir(), "nirvet-mesa-"));
const repo = path.join(folder, "mesa");
const range = `HEAD~${COMMITS.length}..HEAD`;
const spent = { total: 0, commands: 0 };

// Nothing slow is synchronous here: vitest gives up on a worker that does not answer for a minute.
async function git(...args: string[]) {
  const identity = ["-c", "user.name=nirvet", "-c", "user.email=nirvet@localhost", "-c", "gc.auto=0"];
  const env = { PATH: process.env.PATH };
  return (await promisify(execFile)("git", [...identity, ...args], { cwd: repo, env })).stdout.trim();
}

async function nirvet(command: string) {
  const options = ["--repo", repo, "--corpus", "test/mesa/shaders", "--cache", path.join(folder, "cache"), "--json"];
  const start = performance.now();
  const child = spawn(process.execPath, ["--import", "tsx", "src/cli/main.ts", command, range, ...options]);
  let progress = "";
  child.stderr.on("data", (chunk) => {
    progress += chunk;
    process.stderr.write(chunk);
  });
  const [stdout, [status]] = await Promise.all([text(child.stdout), once(child, "close")]);
  expect(stdout, progress).not.toBe("");

  const builds = [...progress.matchAll(/buil[td] in ([\d.]+) s(?:, captured in ([\d.]+) s)?/g)];
  spent.total += (performance.now() - start) / 1000;
  spent.commands += builds.reduce((sum, [, build, capture]) => sum + Number(build) + Number(capture ?? 0), 0);
  return { status, builds: builds.length, ...JSON.parse(stdout) };
}

beforeAll(async () => {
  const source = process.env.MESA_SOURCE;
  if (!source) throw new Error("set MESA_SOURCE to a Mesa 25.0 source tree, which is only read");
  expect(readFileSync(path.join(source, "VERSION"), "utf8")).toMatch(/^25\.0\./);
  const filter = (file: string) => !["build", ".git"].includes(path.relative(source, file));
  await cp(source, repo, { recursive: true, verbatimSymlinks: true, filter });
  await git("init", "--quiet");
  await git("add", "--all", "--force");
  await git("commit", "--quiet", "--message", "Mesa 25.0");

  for (const { subject, file, edit } of COMMITS) {
    writeFileSync(path.join(repo, file), edit(readFileSync(path.join(repo, file), "utf8")));
    await git("commit", "--quiet", "--message", subject, "--", file);
  }
});

afterAll(async () => {
  const share = (100 * (spent.total - spent.commands)) / spent.total;
  console.log(`${spent.total.toFixed(0)} s in all, ${share.toFixed(1)}% of it outside builds and captures`);
  await rm(folder, { recursive: true, force: true });
});

test("bisect names the bad commit and its pass", async () => {
  const { status, results, undecided, builds } = await nirvet("bisect");
  const hash = await git("rev-parse", `:/${MISCOMPILE}`);
  expect(results).toMatchObject([
    {
      shader: "average.shader_test/shader.frag",
      verdict: "differs",
      step: { name: MISCOMPILE, commit: hash },
      pass: { name: "nir_opt_algebraic_late" },
      fixes: `Fixes: ${hash.slice(0, 12)} ("${MISCOMPILE}")`,
    },
  ]);
  expect(results[0].pass.firstName).toBeUndefined();
  expect([status, undecided]).toEqual([1, []]);
  // The two ends, the halvings, and one for stepping around the broken commit.
  expect(builds).toBeLessThanOrEqual(2 + Math.ceil(Math.log2(COMMITS.length)) + 1);
});

test("replay clears the good commits, and reports the broken one as broken", async () => {
  const { status, results } = await nirvet("replay");
  const at = (subject: string) => results.filter(({ step }) => step.name === subject);
  for (const { subject } of COMMITS) {
    const statuses = [...new Set(at(subject).map((result) => result.status))].sort();
    const expected = { [BROKEN]: ["undecided"], [MISCOMPILE]: ["preserved", "unexpected"] }[subject] ?? ["preserved"];
    expect(statuses, subject).toEqual(expected);
  }
  expect(at(BROKEN)[0]).toMatchObject({ cause: { kind: "build" }, reason: expect.stringContaining("shadre") });
  // The new optimisations did fire, which only the Mesa just built can have done.
  for (const subject of VALID) {
    const changed = at(subject).filter(({ verdict }) => verdict !== "identical");
    expect(changed.map(({ shader }) => shader)).toEqual(["bit-sums.shader_test/shader.frag"]);
  }
  expect(status).toBe(1);
});

test("a second run builds nothing, and the checkout is as it was", async () => {
  expect((await nirvet("replay")).builds).toBe(0);
  expect(await git("status", "--porcelain", "--ignored")).toBe("");
});
