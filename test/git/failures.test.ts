import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { wrongMesa } from "../../src/sources/git/loaded-mesa.js";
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
    expect((await repo.run(command, "base..", "--build", "false")).status).toBe(125);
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
