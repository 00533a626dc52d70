import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { json, nir, nirvet, scratch } from "../cli/nir.js";
import { passLog, QUICK, seriesFiles } from "./fixture.js";

async function recorded(files, ...sources) {
  const at = scratch(files);
  const flags = [...QUICK, "--baseline", at("known.yaml")];
  const replay = (...more) => nirvet(["replay", at(sources[0]), ...flags, ...more]);
  expect((await nirvet(["replay", ...sources.map(at), ...flags, "--update-baseline"])).status).toBe(0);
  return { at, flags, replay, entries: () => parse(readFileSync(at("known.yaml"), "utf8")).accept };
}

test("known differences and unknowns pass, and keep their verdicts", async () => {
  const { at, flags, replay } = await recorded({ log: passLog() }, "log");
  const { status, results } = await json("replay", at("log"), ...flags);
  const accepted = results.filter((result) => result.status === "accepted");
  expect([status, ...accepted.map(({ verdict }) => verdict)]).toEqual([0, "differs", "unknown"]);
  expect((await replay()).stdout).toMatch(/^Nothing new: the baseline accepts 2 results\./);
});

test.each([
  ["another pass", passLog().replace("nir_opt_algebraic", "nir_opt_other"), 1],
  ["the same pass once more", `${passLog()}nir_opt_algebraic\n${nir("imul", 4)}`, 1],
  ["a difference where an unknown was", passLog().replace("ifrobnicate", "iadd"), 1],
  ["an unknown for another cause", passLog().slice(0, -60), 125],
])("%s is new", async (_, log, status) => {
  const { at, replay } = await recorded({ log: passLog() }, "log");
  writeFileSync(at("log"), log);
  expect((await replay()).status).toBe(status);
});

test("an entry that no longer applies is reported, unless the run left it out", async () => {
  const { at, replay, entries } = await recorded({ log: passLog() }, "log");
  writeFileSync(at("log"), passLog(nir("iadd", 0)));
  const { status, stdout } = await replay();
  expect(stdout).toMatch(/1 entry no longer applies.*\n {2}.*log: GLSL1.frag at nir_opt_algebraic: differs\n/);
  expect(status).toBe(0);
  expect((await replay("--stage", "vertex", "--update-baseline")).stdout).not.toContain("no longer");
  expect(entries()).toHaveLength(2);
  await replay("--update-baseline");
  expect(entries()).toMatchObject([{ verdict: "unknown", cause: "unsupported" }]);
});

test("updating keeps notes, and the entries of other logs for as long as those exist", async () => {
  const { at, replay, entries } = await recorded({ a: passLog(), b: passLog() }, "a", "b");
  writeFileSync(at("known.yaml"), readFileSync(at("known.yaml"), "utf8").replace(/note: .*/, "note: see the tracker"));
  await replay("--update-baseline");
  expect(entries()).toHaveLength(4);
  rmSync(at("b"));
  await replay("--update-baseline");
  expect(entries()).toMatchObject([{ note: "see the tracker" }, { source: at("a") }]);
});

test("an entry follows its commit's subject, whatever is in it, to another place in the series", async () => {
  const subject = 'nir: "fold" | <b> `x` \x1b[2J # *3';
  const { at, replay } = await recorded(seriesFiles(["first", subject]), "series");
  const spec = parse(readFileSync(at("series/series.yaml"), "utf8"));
  writeFileSync(at("series/series.yaml"), JSON.stringify({ ...spec, commits: spec.commits.toReversed() }));
  expect(await replay()).toMatchObject({ status: 0, stdout: expect.stringContaining("accepts 2 results") });
});

test("updating keeps the entries of commits outside the run", async () => {
  const { at, replay, entries } = await recorded(seriesFiles(["one", "two"]), "series");
  const first = entries();
  writeFileSync(at("series/series.yaml"), seriesFiles(["three", "four"])["series/series.yaml"]);
  expect((await replay("--update-baseline")).stdout).not.toContain("no longer");
  expect(entries()).toMatchObject([...first, { step: "four" }, { step: "four" }]);
});

test("malformed NIR is never accepted", async () => {
  const at = scratch({ log: passLog(nir("iadd", 0).replace("%3 =", "%3 ==")) });
  const args = ["replay", at("log"), ...QUICK, "--baseline", at("known.yaml"), "--update-baseline"];
  expect((await nirvet(args)).status).toBe(2);
});

test.each([
  ["format: 2\naccept: []\n", /known:1: .*format/],
  ["format: 1\naccept:\n  - shader: a\n    verdict: wrong\n", /known:4: .*verdict/],
  ["format: 1\naccept:\n  - verdict: differs\n", /known:3: .*shader/],
  ["format: 1\naccept: [\n", /known:\d: not a valid baseline/],
  ["a,Fail\n", /known:1: .*"format: 1"/],
])("a bad baseline is refused and left alone: %j", async (known, message) => {
  const at = scratch({ log: passLog(), known });
  const outcome = await nirvet(["replay", at("log"), "--baseline", at("known"), "--update-baseline"]);
  expect(outcome).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  expect(readFileSync(at("known"), "utf8")).toBe(known);
});

test("a missing baseline is not an empty one", async () => {
  const at = scratch({ log: passLog() });
  expect((await nirvet(["replay", at("log"), "--baseline", at("typo")])).stderr).toContain("typo: no such file");
});
