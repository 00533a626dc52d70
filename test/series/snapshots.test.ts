import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { revisionFileNames, shaderFolder } from "../../src/series/snapshot-files.js";
import { compareSnapshots, updateSnapshots } from "../../src/series/snapshots.js";
import { changes, check, renames, toySeries, toyText } from "./toy.js";

let scratch, folder;
beforeEach(() => {
  scratch = mkdtempSync(path.join(tmpdir(), "nirvet-test-"));
  folder = path.join(scratch, "snapshots");
});
afterEach(() => rmSync(scratch, { recursive: true }));

const files = () =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(".nir"))
    .sort();
const record = (series, options = {}) => updateSnapshots([[series]], folder, options);
const compare = (series, options = {}) => compareSnapshots([[series]], folder, { check, ...options });
const news = async (...args) =>
  (await compare(...args))
    .filter((r) => r.state !== "matches")
    .map((r) => `${r.state} ${path.relative(folder, r.file)}`);

test("records the base, and a file where a commit changes a shader", async () => {
  const series = toySeries({ "amd/x.frag": "a a a.2 a.2", y: "a a a a" });
  await record(series);
  expect(files()).toEqual(["amd/x.frag/_base.nir", "amd/x.frag/commit-2.nir", "y/_base.nir"]);
  expect(readFileSync(path.join(folder, "y/_base.nir"), "utf8")).toBe(`// nirvet snapshot, format 1\n${toyText("a")}`);
  expect(await news(series)).toEqual([]);
  expect((await record(series)).map((r) => r.state)).toEqual(["matches", "matches", "matches"]);
});

test("comparing writes nothing", async () => {
  expect(await news(toySeries({ x: "a a.2" }))).toEqual(["missing x/_base.nir", "missing x/commit-1.nir"]);
  expect(existsSync(folder)).toBe(false);
});

test("compares by meaning, and shows the diff", async () => {
  await record(toySeries({ x: "a a.2", y: "a a.2", z: "a a.2" }));
  const [x, y, z] = (await compare(toySeries({ x: "a a.3", y: "a b", z: "a ?" }))).slice(3);
  expect(x).toMatchObject({ state: "equivalent", diff: expect.stringContaining("-name: a.2\n+name: a.3") });
  expect(y).toMatchObject({ state: "failed", step: { index: 1 }, counterexample: { before: "a", after: "b" } });
  expect(z.state).toBe("undecided");
});

test("a change without a file is held against the last file, through the migrations", async () => {
  await record(toySeries({ x: "a a a", y: "a a a", z: "a a a" }));
  const now = toySeries({ x: "a b b", y: "a c c", z: "a c c" }, { 1: { ...renames("a", "b"), ...changes("z") } });
  expect(await news(now)).toEqual(["missing x/commit-1.nir", "failed y/commit-1.nir", "missing z/commit-1.nir"]);
});

test("a commit that stopped making its change fails", async () => {
  await record(toySeries({ x: "a b" }));
  expect(await news(toySeries({ x: "a a" }))).toEqual(["failed x/commit-1.nir"]);
});

test("inserting a commit renames nothing", async () => {
  await record(toySeries({ x: "a a.1 a.2" }, { 1: { name: "one" }, 2: { name: "two" } }));
  expect(await news(toySeries({ x: "a a.1 a.1 a.2" }, { 1: { name: "one" }, 3: { name: "two" } }))).toEqual([]);
});

test("obsolete files are reported, and removed by an update that leaves other files alone", async () => {
  await record(toySeries({ x: "a a.2", gone: "a a" }));
  writeFileSync(path.join(folder, "mine.nir"), toyText("a"));
  const now = toySeries({ x: "a a" });
  expect(await news(now)).toEqual(["obsolete x/commit-1.nir", "obsolete gone/_base.nir"]);
  await record(now);
  expect(files()).toEqual(["mine.nir", "x/_base.nir"]);
  expect(existsSync(path.join(folder, "gone"))).toBe(false);
});

test("an update keeps the files of shaders that failed or were not selected", async () => {
  await record(toySeries({ x: "a a.2", y: "a a.2" }));
  const before = files();
  await record(toySeries({ x: "a !", y: "a a.2" }));
  await record(toySeries({ x: "a a.2", y: "a a" }), { shader: ["x"] });
  expect(files()).toEqual(before);
});

test("refuses a format it does not know", async () => {
  const series = toySeries({ x: "a a" });
  await record(series);
  writeFileSync(path.join(folder, "x/_base.nir"), "// nirvet snapshot, format 2\n");
  await expect(compare(series)).rejects.toThrow(/_base\.nir:1: this snapshot has format 2/);
});

test("no name leaves the folder or collides with another", async () => {
  const ids = ["../up", "/root", "..", ".", "", "a\\..\\b", "a\0", "%2e.", "x", "x/_base.nir", "é".repeat(300)];
  await record(toySeries(Object.fromEntries(ids.map((id) => [id, "a a.2"])), { 1: { name: "../../x" } }));
  expect(readdirSync(scratch)).toEqual(["snapshots"]);
  expect(files()).toHaveLength(2 * ids.length);
  expect(shaderFolder("../up")).toBe("%2e./up");
});

test("steps with one name get files of their own", () => {
  const steps = ["nir: Fix it", "nir: fix it!", "_base", "?"].map((name) => ({ name }));
  expect(revisionFileNames(steps)).toEqual(["_base.nir", "nir-fix-it.nir", "nir-fix-it.2.nir", "base.nir", "step.nir"]);
});
