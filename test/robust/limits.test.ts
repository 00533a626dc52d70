import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { check } from "../../src/check/check.js";
import { openPool } from "../../src/series/pool.js";
import { entryFor } from "../../src/sources/files.js";
import { MAX_DUMP, MAX_INSTRUCTIONS, MAX_LINE } from "../../src/nir/syntax/limits.js";
import { LogSplitter, splitLog } from "../../src/nir/logs/log.js";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { json, MAIN, nir, nirvet, scratch } from "../cli/nir.js";
import { dump } from "../text/nir.js";
import { PAST_LIMITS, WITHIN_LIMITS } from "./extremes.js";

const outcomeOf = (shader) => check(parseShader(shader(1)), parseShader(shader(2)), { solver: false });

test.each(Object.entries(PAST_LIMITS))("%s is unknown", async (_, shader) => {
  const reason = expect.stringMatching(/more than \d+|recursion|did not finish/);
  expect(await outcomeOf(shader)).toMatchObject({ verdict: "unknown", reason });
});

test.each(Object.entries(WITHIN_LIMITS))("%s is checked", async (_, shader) => {
  expect((await outcomeOf(shader)).verdict).toBe("differs");
});

test("all that is past a limit is answered within a heap of 256 MB", () => {
  const cases = {
    ...PAST_LIMITS,
    "too many instructions": (constant) =>
      nir("iadd", constant).replace(/\}\s*$/, `${"@nop\n".repeat(MAX_INSTRUCTIONS)}}\n`),
    "too deep": (constant) =>
      nir("iadd", constant).replace(/\}\s*$/, `${"loop {\n".repeat(50_000)}${"}\n".repeat(50_001)}`),
    "too large": (constant) =>
      nir("iadd", constant).replace(/\}\s*$/, `${`${"x".repeat(1023)}\n`.repeat(MAX_DUMP / 1024)}}\n`),
  };
  const files = Object.entries(cases).flatMap(([name, shader]) =>
    [1, 2].map((side) => [`${side}/${name}`, shader(side)]),
  );
  const at = scratch(Object.fromEntries(files));
  const command = ["--max-old-space-size=256", MAIN, "check", at("1"), at("2")];
  const { status, stdout } = spawnSync(process.execPath, [...command, "--jobs", "1", "--no-solver", "--json"], {
    encoding: "utf8",
  });
  expect(status).toBe(2);
  const reasons = JSON.parse(stdout).results.map(({ reason }) => reason);
  expect(reasons).toEqual(
    Object.keys(cases).map(() => expect.stringMatching(/more than \d+|limit of|recursion|did not finish/)),
  );
});

describe("text", () => {
  test("an endless line is refused before its end", () => {
    const splitter = new LogSplitter("a.log");
    splitter.push(`one\n${"x".repeat(MAX_LINE)}`);
    expect(() => splitter.push("x")).toThrow("a.log:2: this line is longer than the limit of 8 MiB");
  });

  test("an endless dump is dropped, and the log goes on", () => {
    const filler = `${"x".repeat(1023)}\n`.repeat(MAX_DUMP / 1024);
    const [first, second] = splitLog(`shader: MESA_SHADER_VERTEX\nimpl main {\n${filler}${nir("iadd", 0)}`);
    expect(entryFor(first)).toMatchObject({ kind: "failed", reason: expect.stringContaining("limit of 32 MiB") });
    expect([first.text, entryFor(second).kind]).toEqual(["", "compiled"]);
  });

  test("too many instructions are refused", () => {
    expect(() => parseShader(dump("@nop\n".repeat(MAX_INSTRUCTIONS)))).toThrow(/more than \d+ instructions/);
  });
});

describe("series.yaml", () => {
  const laughs = Array.from({ length: 9 }, (_, i) => `a${i + 1}: &a${i + 1} [${`*a${i},`.repeat(9)}]`).join("\n");
  const rule = `(${"('ineg', ".repeat(5000)}a${")".repeat(5000)}, a)`;
  const withRule = `format: 1\ncommits: []\ntargets: {t: {shaders: ["*"], pipeline: [s]}}\nstages: {s: {rules: ["${rule}"]}}`;
  test.each([
    [`a0: &a0 [x]\n${laughs}`, ":1: its aliases expand past the limit of 1000"],
    ["format: 1\na: &a [*a]", ":2: the alias *a is inside what it stands for"],
    [`format: 1\na: ${"[".repeat(100_000)}`, ":2: it nests deeper than the limit of 32"],
    ["format: 1\n---\nformat: 1", ":2: a series is one YAML document"],
    ["\x7fELF\0", ": this is a binary file"],
    [withRule, ":4: a rule is longer than the limit of 2000"],
  ])("is refused: %#", async (yaml, message) => {
    const at = scratch({ "series.yaml": yaml, "shaders/a.nir": nir("iadd", 0) });
    expect(await nirvet(["replay", at("")])).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });
});

test("a worker that dies costs one result", async () => {
  // Each worker loads this first, and dies as soon as it is sent the marked pair.
  const at = scratch({
    "fault.cjs": `const { emit } = process;
      process.emit = (name, ...args) =>
        name === "message" && JSON.stringify(args).includes("poison")
          ? process.kill(process.pid, "SIGKILL")
          : emit.call(process, name, ...args);`,
  });
  const { NODE_OPTIONS = "" } = process.env;
  process.env.NODE_OPTIONS = `${NODE_OPTIONS} --require ${JSON.stringify(at("fault.cjs"))}`;
  const pool = openPool({ jobs: 2, patience: 0, solver: false });
  try {
    const side = (constant, file) => entryFor(splitLog(nir("iadd", constant), file)[0]);
    const findings = await Promise.all(
      ["a", "b", "poison", "c", "d", "e"].map((file) => pool.judge({ before: side(0, file), after: side(1, file) })),
    );
    expect(findings.map(({ gap, verdict }) => gap ?? verdict).join()).toBe(
      "differs,differs,crashed,differs,differs,differs",
    );
  } finally {
    process.env.NODE_OPTIONS = NODE_OPTIONS;
    await pool.close();
  }
});

describe("snapshots", () => {
  const contents = (folder) =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ path, name }) => [name, readFileSync(`${path}/${name}`, "utf8")]);

  test("are each whole when the disk fills during an update", async () => {
    const large = nir("iadd", 3).replace("impl main {", `impl main {\n${"// padding\n".repeat(20_000)}`);
    const at = scratch({ old: `${nir("iadd", 0)}p\n${nir("iadd", 1)}`, new: `${nir("iadd", 2)}p\n${large}` });
    await json("replay", at("old"), "--update", "--snapshots", at("s"));
    const before = contents(at("s"));
    // Past this limit on a file's size, a write fails half way, as it does on a full disk.
    const command = 'ulimit -f 200; exec "$0" "$1" replay "$2" --update --snapshots "$3"';
    const { status, stderr } = spawnSync("sh", ["-c", command, process.execPath, MAIN, at("new"), at("s")], {
      encoding: "utf8",
    });
    expect([status, stderr]).toEqual([2, expect.stringMatching(/cannot write the snapshot.*may be updated/)]);
    expect(contents(at("s"))).toEqual([["_base.nir", expect.stringContaining(nir("iadd", 2).trim())], before[1]]);
  });

  test.each(["write", "rename"])("are each whole after a kill at the second %s of an update", async (call) => {
    const logOf = (a, b) => `${nir("iadd", a)}p\n${nir("iadd", b)}`;
    const at = scratch({
      old: logOf(0, 1),
      new: logOf(2, 3),
      "kill.cjs": `const fs = require("node:fs"), real = fs.${call};
        let calls = 0;
        fs.${call} = (...args) => {
          if (++calls < 2) return real(...args);
          if (real.name === "write") fs.writeSync(args[0], args[1].subarray(0, 50));
          process.kill(process.pid, "SIGKILL");
        };`,
    });
    const update = (log, folder) => ["replay", at(log), "--no-solver", "--update", "--snapshots", at(folder)];
    const snapshots = (folder) => contents(at(folder)).filter(([name]) => name.endsWith(".nir"));
    await json(...update("old", "s"));
    await json(...update("new", "fresh"));
    const [older, newer] = [snapshots("s"), snapshots("fresh")];

    const { signal } = spawnSync(process.execPath, ["--require", at("kill.cjs"), MAIN, ...update("new", "s")]);
    expect([signal, snapshots("s").length]).toEqual(["SIGKILL", 2]);
    snapshots("s").forEach((left, i) => expect([older[i], newer[i]]).toContainEqual(left));
    expect(snapshots("s")).not.toEqual(newer);

    await json(...update("new", "s"));
    expect(snapshots("s")).toEqual(newer);
  });

  test("stay inside their folder, whatever a log calls its shaders", async () => {
    const log = ["../../x", "/x", ".."].map((name) => `p\n${nir("iadd", 0).replace("GLSL1", name)}`.repeat(2)).join("");
    const at = scratch({ log });
    await json("replay", at("log"), "--update", "--snapshots", at("a/b/c"));
    expect([contents(at("a/b/c")).length, contents(at("")).length]).toEqual([3, 4]);
  });
});
