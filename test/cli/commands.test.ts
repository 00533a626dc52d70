import { existsSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { json, nir, nirvet, scratch } from "./nir.js";

const [plus0, times1, times3] = [nir("iadd", 0), nir("imul", 1), nir("imul", 3)];
const vertex = nir("iadd", 5, "VERTEX");
const unsupported = nir("ifrobnicate", 1);
const malformed = plus0.replace("%3 = iadd", "%3 == iadd");
const log = (fragment = times3) =>
  `${plus0}${vertex}nir_opt_cse\n${times1}nir_opt_dce\n${vertex}nir_no_progress\nnir_opt_algebraic\n${fragment}nir_sweep\n${fragment}`;

describe("check", () => {
  test("exits 0, 1 or 125 by the verdict", async () => {
    const at = scratch({ plus0, times1, times3, unsupported });
    expect(await json("check", at("plus0"), at("times1"), "--no-solver")).toMatchObject({ status: 0, format: 1 });
    expect(await json("check", at("plus0"), at("times3"))).toMatchObject({
      status: 1,
      results: [{ shader: "GLSL1.frag", stage: "fragment", verdict: "differs", counterexample: { format: 1 } }],
    });
    expect((await nirvet(["check", at("plus0"), at("unsupported")])).status).toBe(125);
    expect((await nirvet(["check", at("plus0"), at("unsupported"), "--allow-unknown"])).status).toBe(0);
  });

  test("compares each shader's last dump in two logs, compressed or not", async () => {
    const at = scratch({ "good.log.gz": gzipSync(log(plus0)), "bad.log": log() });
    const { results } = await json("check", at("good.log.gz"), at("bad.log"));
    expect(results.map((r) => `${r.stage} ${r.verdict}`)).toEqual(["fragment differs", "vertex identical"]);
  });

  test("pairs folders by path, and reports what only one has", async () => {
    const at = scratch({
      "a/d/x": plus0,
      "b/d/x": plus0,
      "a/old": plus0,
      "b/new": plus0,
      "a/x.glsl": "void main() {}",
    });
    const { status, results } = await json("check", at("a"), at("b"));
    expect(results.map((r) => `${r.shader} ${r.gap ?? r.verdict}`)).toEqual([
      "d/x identical",
      "new appeared",
      "old vanished",
    ]);
    expect(status).toBe(125);
  });
});

describe("a pass log", () => {
  test("replays in the log's order, with each dump's line", async () => {
    const { status, results } = await json("replay", scratch({ log: log() })("log"));
    expect(results.map((r) => `${r.stage} ${r.step.index} ${r.step.name} ${r.status}`)).toEqual([
      "fragment 1 nir_opt_cse preserved",
      "vertex 1 nir_opt_dce preserved",
      "fragment 2 nir_opt_algebraic unexpected",
      "fragment 3 nir_sweep preserved",
    ]);
    for (const { line, step } of results) expect(log().split("\n")[line - 2]).toBe(step.name);
    expect(status).toBe(1);
  });

  test("bisects to the pass", async () => {
    const at = scratch({ bad: log(), good: log(plus0) });
    expect(await json("bisect", at("bad"))).toMatchObject({
      status: 1,
      results: [{ step: { name: "nir_opt_algebraic" } }],
    });
    expect(await json("bisect", at("good"))).toMatchObject({ status: 0, results: [] });
  });

  test("is narrowed by stage, shader and step, but never to nothing", async () => {
    const file = scratch({ log: log() })("log");
    for (const flags of [
      ["--stage", "vertex"],
      ["--shader", ".vert"],
      ["--step", "sweep"],
    ]) {
      expect(await json("replay", file, ...flags)).toMatchObject({ status: 0, results: [{ verdict: "identical" }] });
    }
    expect(await nirvet(["replay", file, "--stage", "pixel"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("nothing matches"),
    });
  });

  test("that is cut off is checked up to the cut, which is named", async () => {
    const file = scratch({ log: `${plus0}nir_opt_cse\n${plus0}nir_opt_dce\n${plus0.slice(0, -60)}` })("log");
    const { status, results } = await json("replay", file);
    expect(results.map((r) => r.reason)).toEqual(["the same text", `the dump at ${file}:41 is cut off`]);
    expect(status).toBe(125);
  });

  test("with a malformed dump is bad input, and the other results are kept", async () => {
    const file = scratch({ log: `${plus0}nir_opt_cse\n${plus0}nir_opt_dce\n${malformed}` })("log");
    const { status, results, stderr } = await json("replay", file, "--allow-unknown");
    expect([status, ...results.map((r) => r.gap ?? r.verdict)]).toEqual([2, "identical", "malformed"]);
    expect(stderr).toContain(`${file}:53: `);
  });

  test("is held against its snapshots", async () => {
    const at = scratch({ log: log(plus0) });
    const replay = (...flags) => nirvet(["replay", at("log"), "--snapshots", at("kept"), ...flags]);
    expect((await replay()).stdout).toContain("No snapshots yet");
    expect(existsSync(at("kept"))).toBe(false);
    expect((await replay("--update")).stdout).toContain("Snapshots: 4 written.");
    expect((await replay()).stdout).toContain("Snapshots: 4 unchanged.");

    writeFileSync(at("log"), log(plus0).replaceAll(vertex, nir("iadd", 6, "VERTEX")));
    const { status, stdout } = await replay();
    expect(stdout).toMatch(/^Behaviour changed against 1 snapshot\./);
    expect(status).toBe(1);
  });
});

describe("run", () => {
  test("prints what each shader reads and does, and repeats for a seed", async () => {
    const file = scratch({ log: log() })("log");
    const ran = await json("run", file, "--seed", "3");
    expect(ran).toMatchObject({ status: 0, results: [{ status: "ran" }, { status: "ran" }] });
    expect(await json("run", file, "--seed", "3")).toEqual(ran);
    expect((await nirvet(["run", file, "--seed", "3"])).stdout).toContain(ran.results[0].effects[0].value);
  });

  test("exits 125 when a shader cannot run", async () => {
    const { status, stdout } = await nirvet(["run", scratch({ unsupported })("unsupported")]);
    expect(stdout).toContain("ifrobnicate");
    expect(status).toBe(125);
  });
});

describe("bad usage and bad input exit 2", () => {
  test.each([
    ["check @ok @missing", /missing: no such file/],
    ["check @ok @empty", /empty: no NIR found/],
    ["check @malformed @malformed", /malformed:13: /],
    ["check @ok @folder", /folder: this is a folder/],
    ["check @ok @bad.gz", /bad\.gz: cannot read it/],
    ["check @ok", /missing required argument/],
    ["check @ok @ok --jobs 0", /whole number from 1/],
    ["check @ok @ok --seed 1.5", /whole number from 0/],
    ["run @malformed", /malformed:13: /],
    ["run @folder", /folder: this is a folder/],
    ["replay @ok", /there are no steps/],
    ["replay @ok --update", /give --snapshots/],
    ["bisect @folder", /series\.yaml/],
    ["chekc", /Did you mean check/],
  ])("%s", async (line, message) => {
    const at = scratch({ ok: plus0, empty: "", malformed, "folder/x": plus0, "bad.gz": gzipSync(plus0).fill(255, 12) });
    const { status, stderr } = await nirvet(line.split(" ").map((arg) => (arg[0] === "@" ? at(arg.slice(1)) : arg)));
    expect(stderr).toMatch(message);
    expect(status).toBe(2);
  });
});

test.each(["check", "replay", "bisect", "run"])("the help of %s has an example", async (command) => {
  const { status, stdout } = await nirvet([command, "--help"]);
  expect(stdout).toContain(`Examples:\n  nirvet ${command} `);
  expect(status).toBe(0);
});

test("colour is for terminals without NO_COLOR", async () => {
  const file = scratch({ plus0 })("plus0");
  const coloured = async (io) => (await nirvet(["check", file, file], io)).stdout.includes("\x1b[");
  expect(await coloured({ isTerminal: true })).toBe(true);
  expect(await coloured({ isTerminal: true, env: { NO_COLOR: "1" } })).toBe(false);
  expect(await coloured({ isTerminal: false })).toBe(false);
});

test("a failure of our own is one line and exit 125", async () => {
  const file = scratch({ plus0 })("plus0");
  const stdout = () => {
    throw new TypeError("oops");
  };
  const outcome = await nirvet(["check", file, file, "--allow-unknown"], { stdout });
  expect(outcome).toMatchObject({ status: 125, stderr: "nirvet: internal error: oops\n" });
});
