import { describe, expect, test, vi } from "vitest";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { replay } from "../../src/series/replay.js";
import { changes, check, fixes, from, renames, toy, toySeries } from "./toy.js";

const summary = async (series, options = {}) =>
  (await replay(series, { check, ...options })).map((r) => `${r.gap ?? r.verdict} ${r.status}`);

test("gives a result for every shader at every step, in order", async () => {
  const results = await replay(toySeries({ x: "a a.2 b", y: "a a a" }, { 2: { commit: "abc123" } }), { check });
  expect(results.map((r) => [r.shader, r.step.index, r.verdict])).toEqual([
    ["x", 1, "tested"],
    ["y", 1, "identical"],
    ["x", 2, "differs"],
    ["y", 2, "identical"],
  ]);
  expect(results[2]).toMatchObject({ stage: "fragment", step: { name: "commit 2", commit: "abc123" } });
});

test("parses each dump once, and equal texts not at all", async () => {
  const cells = ["a", "a", "a.2", "a.3"].map((spec) => toy(spec, { shader: vi.fn(toy(spec).shader) }));
  await replay(toySeries({ x: cells }), { check });
  expect(cells.map((cell) => cell.shader.mock.calls.length)).toEqual([0, 1, 1, 1]);
});

test("hands the seed, the solver switch and the target's assumptions to the checker", async () => {
  const spy = vi.fn(check);
  const assume = { subgroupSize: 8 };
  await replay(toySeries({ x: [toy("a"), toy("b", { assume })] }), { check: spy, seed: 7, solver: false });
  expect(spy.mock.calls[0][2]).toEqual({ seed: 7, solver: false, assume, linked: false });
});

test("migrates the older side, even when the text did not change", async () => {
  expect(await summary(toySeries({ x: "a b", y: "a a" }, { 1: renames("a", "b") }))).toEqual([
    "tested preserved",
    "differs unexpected",
  ]);
});

test("equal text is not identical when discard changed its meaning", async () => {
  const [before, after] = [false, true].map((d) => toy("a", { text: "@discard", assume: { discardIsDemote: d } }));
  expect(await summary(toySeries({ x: [before, after] }))).toEqual(["unknown undecided"]);
});

test("only a new violation is invalid", async () => {
  const illegal = toy("a", { violations: ["urol is illegal"] });
  expect(await summary(toySeries({ x: ["a", illegal, illegal] }))).toEqual([
    "invalid unexpected",
    "identical preserved",
  ]);
});

describe("what could not be compared is never preserved", () => {
  test("a shader that appears or vanishes", async () => {
    expect(await summary(toySeries({ x: "- a - -" }))).toEqual(["appeared undecided", "vanished undecided"]);
  });

  test("an unmodelled commit", async () => {
    expect(await summary(toySeries({ x: "a a" }, { 1: { unmodelled: "no model" } }))).toEqual(["unmodelled undecided"]);
  });

  test("a failure, after which the shader is compared with its last NIR", async () => {
    const results = await replay(toySeries({ x: "a ! b" }), { check });
    expect(results).toMatchObject([
      { gap: "failed", reason: "the transform threw", stage: "fragment", status: "undecided" },
      { verdict: "differs", firstStep: { index: 1 }, step: { index: 2 } },
    ]);
  });

  test("revisions that do not build at all", async () => {
    const revision = async () => ({ shaders: new Map(), failure: "no build" });
    expect(await summary({ name: "s", steps: [{ name: "one" }], revision })).toEqual(["failed undecided"]);
  });

  test("a migration that throws, malformed NIR and a crash of the checker each cost one result", async () => {
    const fail = () => {
      throw new Error("oops");
    };
    const malformed = toy("c", { shader: () => parseShader("nonsense", { file: "f.nir", line: 3 }) });
    const series = toySeries({ x: ["a", "a", "a.2", malformed] }, { 1: { migrate: fail } });
    expect(await summary(series, { check: fail })).toEqual([
      "failed undecided",
      "crashed undecided",
      "malformed undecided",
    ]);
  });
});

describe("declarations", () => {
  test.each([
    ["a b", "differs as-declared"],
    ["a a.2", "tested unexpected"],
    ["a a", "identical unexpected"],
    ["a ?", "unknown undecided"],
    ["a !", "failed undecided"],
    ["- -", "vanished unexpected"],
  ])("a declared change over %s is %s", async (row, expected) => {
    expect(await summary(toySeries({ x: row }, { 1: changes("x") }))).toEqual([expected]);
  });

  test("cover only the shaders they name, and never invalid NIR", async () => {
    const series = toySeries({ x: ["a", toy("b", { violations: ["bad"] })], y: "a b" }, { 1: changes("x") });
    expect(await summary(series)).toEqual(["invalid unexpected", "differs unexpected"]);
  });

  test.each([
    ["wrong right", "as-declared", "differs", "tested"],
    ["wrong worse", "unexpected", "differs", "differs"],
    ["wrong wrong", "unexpected", "differs", "differs"],
    ["right right.2", "unexpected", "tested", "tested"],
    ["? right", "undecided", "unknown", "tested"],
    ["? worse", "unexpected", "unknown", "differs"],
  ])("a fix over %s is %s", async (row, status, before, after) => {
    const [result] = await replay(toySeries({ x: from("right", row) }, { 1: fixes("x") }), { check });
    expect(result).toMatchObject({ status, declared: { before: { verdict: before }, after: { verdict: after } } });
  });

  test("a fix may mend a violation and change no value", async () => {
    const [before, after] = from("a", "a.1 a.2");
    const series = toySeries({ x: [{ ...before, violations: ["urol"] }, after] }, { 1: fixes("x") });
    expect(await summary(series)).toEqual(["tested as-declared"]);
  });
});

test.each([["3"], ["3..3"], ["commit 3"], ["beef"]])("step %s evaluates only the revisions beside it", async (step) => {
  const series = toySeries({ x: "a a a b b", y: "a a a a a" }, { 3: { commit: "beef1234" } });
  expect(await summary(series, { step: [step], shader: ["x"] })).toEqual(["differs unexpected"]);
  expect(series.asked).toEqual([2, 3]);
});
