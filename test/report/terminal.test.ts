import { expect, test } from "vitest";
import { headlineOf } from "../../src/report/headline.js";
import { jsonReport } from "../../src/report/json.js";
import { styleOf } from "../../src/report/style.js";
import { bisectReport, checkReport, replayReport } from "../../src/report/terminal.js";
import { runReport } from "../../src/report/run.js";
import { bisect } from "../../src/series/bisect.js";
import { replay } from "../../src/series/replay.js";
import { nirvet } from "../cli/nir.js";
import { changes, check, fixes, from, toySeries } from "../series/toy.js";

const style = styleOf({});
const report = (kind, results, how = style) => replayReport([{ source: "s", kind, results, snapshots: [] }], how);

test("a series gets the answer, a line per commit, and then the counterexample", async () => {
  const series = toySeries({ x: "a a.2 b", y: "a a a" }, { 2: { name: "nir: tidy", commit: "0123456789abcdef" } });
  expect(report("commits", await replay(series, { check })))
    .toBe(`Behaviour changed: x at step 2, 0123456789ab nir: tidy

s: 2 commits, 2 shaders
   1  commit 1   1 identical, 1 tested
   2  nir: tidy  1 identical, 1 differs

x at step 2, 0123456789ab nir: tidy
  differs: a became b
    colour
      before  a
      after   b
    with no inputs that matter (seed 1)
  Fixes: 0123456789ab ("nir: tidy")
`);
});

test("a fix shows how both sides fare against the source", async () => {
  const text = report("commits", await replay(toySeries({ x: from("b", "a b") }, { 1: fixes("x") }), { check }));
  expect(text).toMatch(/^Behaviour changed only as declared, in 1 shader\./);
  expect(text).toContain("before, against the source: differs");
  expect(text).toContain("after, against the source: tested");
});

test("the headline counts as changed only the shaders that differ", () => {
  const declared = (shader, verdict) => ({ shader, verdict, reason: "", status: "as-declared" });
  const [changed, mended] = [declared("x", "differs"), declared("y", "proved")];
  expect([[changed, mended], [mended]].map((results) => headlineOf({ results }).text)).toEqual([
    "Behaviour changed only as declared, in 1 shader; the declarations also hold for 1 with no difference found.",
    "No difference found, and the declarations hold for 1 shader.",
  ]);
});

test("a healthy log fits a screen however long it is, and --all lifts the limits", () => {
  const results = Array.from({ length: 3000 }, (_, i) => ({
    shader: `shader-${i % 40}`,
    stage: "vertex",
    step: { index: i, name: "nir_opt_dce" },
    ...(i % 10 ? { verdict: "proved", status: "preserved" } : { verdict: "unknown", status: "undecided" }),
    reason: `reason ${i % 300}`,
  }));
  expect(report("passes", results).split("\n").length).toBeLessThanOrEqual(26);
  expect(report("passes", results)).toContain("  10  reason 0\n");
  expect(report("passes", results, styleOf({ all: true }))).toContain("reason 290");
});

test("a healthy series fits a screen, however many commits it has and declares", async () => {
  const revisions = Array.from({ length: 101 }, (_, i) => `r${Math.floor(i / 25)}`);
  const steps = Object.fromEntries([25, 50, 75, 100].map((index) => [index, changes("x")]));
  const results = await replay(toySeries({ x: revisions }, steps), { check });
  expect(report("commits", results).split("\n").length).toBeLessThanOrEqual(24);
  expect(report("commits", results)).toMatch(/96 commits without findings[^]*step 50 changes x: r1 became r2/);
  expect(report("commits", results, styleOf({ all: true }))).toMatch(/99 {2}commit 99[^]*before {2}r1/);
});

test("the help of every command has an example", async () => {
  const commands = (await nirvet(["--help"])).stdout
    .split("Commands:")[1]
    .split("Examples:")[0]
    .match(/(?<=^ {2})\w+/gm);
  expect(commands).toContain("merge");
  for (const name of commands.filter((command) => command !== "help")) {
    expect((await nirvet(["help", name])).stdout).toMatch(new RegExp(`Examples:\\n.*nirvet ${name}`));
  }
});

test("bisect says what it evaluated, and when only a range is left", async () => {
  const text = bisectReport(await bisect(toySeries({ x: "a a ! b b" }), { check }), style);
  expect(text).toContain("one of steps 2 to 3, from commit 2 to commit 3: x");
  expect(text).toContain("Evaluated 5 of 5 revisions.");
});

test("control characters from an input reach no report", () => {
  const evil = "<\x1b[2J\x07\x9b\r\u202e>";
  const inputs = [{ name: evil, cell: evil, bits: evil, value: evil }];
  const counterexample = { format: 1, seed: 0, inputs, observable: evil, before: evil, after: evil };
  const step = { index: 2, name: evil, commit: evil };
  const base = { shader: evil, stage: evil, step, firstStep: step, file: evil, line: 1, reason: evil };
  const finding = { verdict: "differs", reason: evil, counterexample };
  const results = [
    {
      ...base,
      ...finding,
      status: "unexpected",
      declared: { kind: "fixes", reason: evil, judgement: "", after: finding },
    },
    { ...base, verdict: "unknown", status: "undecided" },
    { ...base, verdict: "unknown", status: "undecided", gap: "failed" },
  ];
  const snapshots = ["failed", "missing"].map((state) => ({ ...finding, state, file: evil, diff: evil }));
  const json = jsonReport("replay", { results });
  const texts = [
    ...["passes", "commits"].map((kind) => replayReport([{ source: evil, kind, results, snapshots }], style)),
    checkReport(results, style),
    bisectReport(
      { results, undecided: results, skipped: [{ step, reason: evil }], shaders: 1, evaluated: 1, revisions: 1 },
      style,
    ),
    runReport(
      ["ran", "unknown"].map((status) => ({ ...base, status, inputs, effects: inputs })),
      style,
    ),
    json,
  ];
  for (const text of texts) {
    expect(text).toContain("<\\u001b[2J");
    expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
  }
  expect(JSON.parse(json).results).toEqual(results);
});
