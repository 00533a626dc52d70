import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { splitLog } from "../../src/nir/logs/log.js";
import { bisectWindows } from "../../src/series/bisect-windows.js";
import { replay } from "../../src/series/replay.js";
import { compareSnapshots, updateSnapshots } from "../../src/series/snapshots.js";
import { Ledger } from "../../src/sources/ledger.js";
import { logWindows } from "../../src/sources/log-windows.js";
import { nir, scratch } from "../cli/nir.js";

/** Two shaders take turns, six dumps at a time. The fragment shader changes at its twentieth. */
const LOG = Array.from({ length: 48 }, (_, i) => {
  const stage = Math.floor(i / 6) % 2 ? "FRAGMENT" : "COMPUTE";
  const dump = i >= 43 ? nir("iadd", 5) : i % 4 ? nir("iadd", 0) : nir("imul", 1);
  return `nir_pass\n${stage === "FRAGMENT" ? dump : nir("iadd", 0).replace("GLSL1", "GLSL2")}`;
}).join("");
const options = { solver: false };
const windows = (reach?: number, log = LOG) => logWindows(Readable.from([splitLog(log)]), new Ledger({}), reach);
const REACHES = [700, 3000];

async function replayed(reach?: number, log?: string) {
  const parts = [];
  for await (const window of windows(reach, log))
    parts.push((await Promise.all(window.map((it) => replay(it, options)))).flat());
  return { count: parts.length, results: parts.flat().sort((a, b) => a.line - b.line) };
}

test.each(REACHES)("windows of %i characters have every step once, also around a torn dump", async (reach) => {
  const torn = LOG.replace(nir("iadd", 5), nir("iadd", 5).slice(0, -30) + "\n");
  const [whole, windowed] = [await replayed(undefined, torn), await replayed(reach, torn)];
  expect([whole.count, whole.results.length]).toEqual([1, 46]);
  expect(windowed.count).toBeGreaterThan(5);
  expect(windowed.results).toEqual(whole.results);
});

test.each(REACHES)("bisect finds the same step in windows of %i", async (reach) => {
  expect(await bisectWindows(windows(reach), options, 1)).toMatchObject([
    { results: [], shaders: 1, revisions: 24 },
    { results: [{ verdict: "differs", step: { index: 19 } }], shaders: 1, revisions: 24 },
  ]);
});

test.each(REACHES)("snapshots written in windows of %i are those of the whole log", async (reach) => {
  const folder = scratch({})("s");
  const written = await updateSnapshots(windows(reach), folder);
  for (const each of [windows(), windows(reach)]) {
    expect((await compareSnapshots(each, folder, options)).map(({ state }) => state)).toEqual(
      written.map(() => "matches"),
    );
  }
  expect(written.length).toBeGreaterThan(5);
});
