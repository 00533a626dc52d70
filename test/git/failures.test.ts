import { readFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { wrongMesa } from "../../src/sources/git/loaded-mesa.js";
import { nirvet } from "../cli/nir.js";
import { brief, makeRepo, plus0, prints, times1, times3 } from "./repo.js";

const piglitFails = `echo 'PIGLIT: {"result": "fail" }'; exit 1`;

test.each([
  ["a build error", { broken: "a typo" }, "build", /does not build[^]*error: a typo/],
  ["a hung build", { "hook.sh": "echo linking; sleep 600" }, "timeout", /timed out after 5 s\n\| linking/],
  ["a crash", { "passes/a": `${prints(plus0)}kill -SEGV $$` }, "crash", /died of SIGSEGV/],
  ["an assertion", { "passes/a": "echo \"Assertion 'x' failed.\" >&2; kill -ABRT $$" }, "crash", /failed an assertion/],
  ["a failed link", { "passes/a": `${prints(plus0)}echo Failed to link; ${piglitFails}` }, "crash", /status 1/],
  ["a hung compiler", { "passes/a": `${prints(plus0)}sleep 600` }, "timeout", /timed out after 5 s/],
  ["no NIR", { "passes/a": "echo hello" }, "no-nir", /no NIR[^]*\| hello/],
])("%s is reported with its log", async (_, files, kind, reason) => {
  const repo = makeRepo();
  repo.commit("fail", files);
  const { status, results } = await repo.run("replay", "base..", "--timeout", "5", "--build-timeout", "5");
  expect(results).toMatchObject([{ verdict: "unknown", cause: { kind }, reason: expect.stringMatching(reason) }]);
  expect(results[0].reason).toContain(results[0].cause.log);
  expect(readFileSync(results[0].cause.log, "utf8")).toMatch(/\w/);
  expect(status).toBe(125);
});

test("a failed probe does not hide the NIR that explains it", async () => {
  const repo = makeRepo();
  repo.commit("break", { "passes/a": prints(times3) + piglitFails });
  expect((await repo.run("replay", "base..")).results.map(brief)).toEqual(["1 a differs"]);
});

test("a change made while nothing built is still found, and a crash costs only its own file", async () => {
  const repo = makeRepo({ a: plus0, b: plus0 });
  repo.commit("typo", { broken: "", "passes/a": prints(times3) });
  repo.commit("mend", { broken: null, "passes/b": "exit 3" });
  const { results } = await repo.run("replay", "base..");
  expect(results.map(brief)).toEqual(["1 a build", "1 b build", "1..2 a differs", "2 b crash"]);
});

test("a range in which nothing builds is not clean", async () => {
  const repo = makeRepo();
  repo.commit("one");
  for (const command of ["replay", "bisect"]) {
    const { status, stdout } = await nirvet([command, "base..", ...repo.flags, "--build", "false"]);
    expect([status, stdout]).toEqual([125, expect.stringMatching(/^Nothing was compared: the commit does not build/)]);
  }
});

const alternating = (file: string, one: string, other: string) =>
  `if rm ${file} 2>/dev/null; then\n${prints(one)}else touch ${file}\n${prints(other)}fi\n`;

test("output that varies is blamed on no commit", async () => {
  const repo = makeRepo();
  repo.commit("vary", { "passes/a": alternating(repo.at("turn"), times1, times3) });
  repo.commit("innocent");
  const { status, results } = await repo.run("replay", "base..");
  expect([status, results.map(brief)]).toEqual([125, ["1 a unstable", "2 a unstable"]]);
  expect(await repo.run("bisect", "base..")).toMatchObject({ status: 125, results: [] });
});

test("numbering may vary", async () => {
  const repo = makeRepo();
  repo.commit("vary", { "passes/a": alternating(repo.at("turn"), times1, times1.replaceAll("%3", "%9")) });
  expect((await repo.run("replay", "base..")).status).toBe(0);
});

test("a preset refuses a capture that did not load its Mesa", async () => {
  const repo = makeRepo();
  repo.commit("one");
  const { status, results } = await repo.run("replay", "base..", "--preset", "softpipe");
  expect([status, results.map(brief)]).toEqual([125, ["1 a wrong-mesa"]]);
});

test("tells the Mesa that was built from another", () => {
  const [ours, system] = ["/w/prefix/lib/libEGL_mesa.so.0", "/usr/lib/x86_64-linux-gnu/dri/swrast_dri.so"];
  expect(wrongMesa([ours], "/w/prefix")).toBeUndefined();
  expect(wrongMesa([ours, system], "/w/prefix")).toContain(system);
  expect(wrongMesa([system], undefined)).toContain(system);
  // The Vulkan loader opens every driver that it finds.
  expect(wrongMesa([ours, system], undefined)).toBeUndefined();
});

test("a file that fails at the base is listed once, blames no commit, and is checked once it is mended", async () => {
  const repo = makeRepo({ a: plus0, b: plus0, c: plus0 });
  const skip = `echo 'Test requires GL_ARB_foo'; echo 'PIGLIT: {"result": "skip" }'`;
  repo.commit("start", { "passes/b": "exit 3", "passes/c": skip });
  repo.change("mend", plus0, "b");
  const { status, results, failingAtBase } = await repo.run("replay", "HEAD^!");
  expect([status, results.map(brief)]).toEqual([0, ["1 a identical"]]);
  expect(failingAtBase).toMatchObject([
    { file: "b", cause: { kind: "crash" } },
    { file: "c", reason: expect.stringMatching(/^piglit skipped the test on this driver: Test requires GL_ARB_foo/) },
  ]);
  expect(await repo.run("bisect", "HEAD^!")).toMatchObject({ status: 0, failingAtBase });
  expect(await repo.run("check", "HEAD~1", "HEAD")).toMatchObject({ status: 0, failingAtBase });
  expect((await repo.run("run", "HEAD")).status).toBe(125);

  repo.change("break", times3, "b");
  const { stdout } = await nirvet(["replay", "HEAD~2..", ...repo.flags, "--all"]);
  expect(stdout).toMatch(/ 2 {2}break .*\n +b: differs, instructions: 6 -> 6\n[^]*at the base: 2 files/);
});

test("a tree with a missing file costs only its own commit", async () => {
  const repo = makeRepo();
  repo.commit("lose a file", { lost: "never fetched" });
  const blob = repo.git("rev-parse", "HEAD:lost");
  repo.commit("go on", { lost: null, notes: "" });
  rmSync(`${repo.folder}/.git/objects/${blob.slice(0, 2)}/${blob.slice(2)}`);
  const { results } = await repo.run("replay", "base..");
  expect(results.map(brief)).toEqual(["1 a build", "1..2 a identical"]);
  expect(results[0].reason).toContain("cannot be checked out");
});
