import fc from "fast-check";
import { expect, test } from "vitest";
import { bisect } from "../../src/series/bisect.js";
import { changes, check, fixes, from, renames, toy, toySeries } from "./toy.js";

const span = (r) => `${r.shader} ${r.firstStep ? `${r.firstStep.index}..` : ""}${r.step.index} ${r.gap ?? r.verdict}`;

async function found(series, options = {}) {
  const { results, undecided } = await bisect(series, { check, ...options });
  return { results: results.map(span), undecided: undecided.map(span) };
}

/** Revisions whose text always changes, and whose behaviour does at `culprit`. */
const row = (steps, culprit) => Array.from({ length: steps + 1 }, (_, i) => `${i < culprit ? "a" : "b"}.${i}`);

test("finds any culprit in a logarithmic number of revisions", async () => {
  const cases = fc.integer({ min: 1, max: 300 }).chain((n) => fc.tuple(fc.constant(n), fc.integer({ min: 1, max: n })));
  const property = fc.asyncProperty(cases, async ([steps, culprit]) => {
    const series = toySeries({ x: row(steps, culprit) });
    const { results, evaluated } = await bisect(series, { check });
    expect(results.map(span)).toEqual([`x ${culprit} differs`]);
    expect(evaluated).toBe(series.asked.length);
    expect(evaluated).toBeLessThanOrEqual(2 + Math.ceil(Math.log2(steps)));
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("shares revisions among shaders, which may have different culprits", async () => {
  const series = toySeries({ x: row(64, 37), y: row(64, 37), z: row(64, 38), clean: row(64, 99) });
  expect((await found(series)).results).toEqual(["x 37 differs", "y 37 differs", "z 38 differs"]);
  expect(series.asked).toHaveLength(8);
});

test("a clean series costs its two ends", async () => {
  expect(await bisect(toySeries({ x: row(50, 99) }), { check })).toMatchObject({ results: [], evaluated: 2 });
});

test.each([
  ["names the first of two changes", "a a b b c c", ["x 2 differs"], []],
  ["steps around a failed revision", "a a a a ! a a b b", ["x 7 differs"], []],
  ["leaves a range where failures hide the step", "a a a ! ! b b", ["x 3..5 differs"], []],
  ["leaves a range where comparisons are undecidable", "a a a ? ? b b b b", ["x 3..5 differs"], []],
  ["goes on past a change of interface", "a a a@1 a@1 a@1 b@1 b@2", ["x 5 differs"], ["x 2 unknown"]],
  ["does not call a change of interface clean", "a a.2 a@1 a.3@1", [], ["x 2 unknown"]],
  ["finds a change before a lasting failure", "a a b b ! ! ! ! !", ["x 2 differs"], []],
  ["finds where a lasting failure starts", "a a a ! !", [], ["x 3 failed"]],
  ["finds a change after the shader appears", "- - a a b", ["x 4 differs"], ["x 2 appeared"]],
])("%s", async (_, x, results, undecided) => {
  expect(await found(toySeries({ x }))).toEqual({ results, undecided });
});

test("applies every migration between two revisions", async () => {
  const steps = { 1: renames("a", "b"), 3: renames("b", "c") };
  expect(await found(toySeries({ x: "a b b c c", y: "a b b c d" }, steps))).toEqual({
    results: ["y 4 differs"],
    undecided: [],
  });
});

test("an unmodelled commit is not cleared", async () => {
  const series = toySeries({ x: "a a a a", y: "a a a b" }, { 2: { unmodelled: "no model" } });
  expect(await found(series)).toEqual({ results: ["y 3 differs"], undecided: ["x 2 unmodelled", "y 2 unmodelled"] });
});

test("a declared change is named, unless an undeclared one follows", async () => {
  const series = toySeries(
    { x: "a a b b b b", y: "a a b b c c", undone: "a a b b a a" },
    { 2: changes("x", "y", "undone") },
  );
  const { results } = await bisect(series, { check });
  expect(results.map((r) => `${span(r)} ${r.status}`)).toEqual([
    "x 2 differs as-declared",
    "y 4 differs unexpected",
    "undone 4 differs unexpected",
  ]);
});

test("names a fix that is wrong, even one that changes nothing", async () => {
  const series = toySeries({ x: from("right", "a a b b"), y: from("right", "a a a a") }, { 2: fixes("x", "y") });
  const { results } = await bisect(series, { check });
  expect(results.map((r) => `${r.shader} ${r.step.index} ${r.status}`)).toEqual(["x 2 unexpected", "y 2 unexpected"]);
});

test("names the step that makes a shader invalid", async () => {
  const illegal = toy("a", { violations: ["urol"] });
  expect((await found(toySeries({ x: ["a", "a", "a", illegal, illegal] }))).results).toEqual(["x 3 invalid"]);
});

test("searches only the selected steps", async () => {
  expect((await found(toySeries({ x: "a b b c c" }), { step: ["2..4"] })).results).toEqual(["x 3 differs"]);
});
