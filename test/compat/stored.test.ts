// What users stored with the first release must still open whole. format-1/README.md says how each file was written.
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { json, scratch } from "../cli/nir.js";
import { GIT_ENV } from "../git/repo.js";

const stored = (...parts: string[]) => path.join(import.meta.dirname, "format-1", ...parts);
const readJson = (...parts: string[]) => JSON.parse(readFileSync(stored(...parts), "utf8"));
const replay = (...args: string[]) => json("replay", stored("series"), "--no-solver", "--jobs", "1", ...args);

afterEach(() => vi.unstubAllEnvs());

describe.each(readdirSync(stored("counterexamples")))("a counterexample about %s", (kind) => {
  test("gives on each side the effects that it gave, and they differ", async () => {
    const at = (name: string) => stored("counterexamples", kind, name);
    const [before] = (await json("run", at("before.nir"), "--input", at("saved.json"))).results;
    const [after] = (await json("run", at("after.nir"), "--input", at("saved.json"))).results;
    // The first release read this float colour as an integer.
    const expected = readJson("counterexamples", kind, "runs.json");
    if (kind === "ssbo") expected[1].effects[0].value = "0x00000001 (1e-45)";
    expect([before, after]).toMatchObject(expected);
    expect([before.side, after.side]).toEqual(["before", "after"]);
    expect(after.effects).not.toEqual(before.effects);
  });
});

/** The path of every field in a JSON value, with its type. */
function fieldsOf(value: unknown, at = ""): string[] {
  if (typeof value !== "object" || value === null) return [`${at}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, each]) => fieldsOf(each, `${at}.${Array.isArray(value) ? "*" : key}`));
}

const brief = ({ shader, stage, step, verdict, status }) => ({ shader, stage, step, verdict, status });

test("a series gives the results that it gave, with every field, and matches its snapshots", async () => {
  const [then, now] = [readJson("result.json"), await replay()];
  expect(now.status).toBe(1);
  expect(now.results.map(brief)).toEqual(then.results.map(brief));
  expect(fieldsOf(now)).toEqual(expect.arrayContaining(fieldsOf(then)));
  expect(now.snapshots.map(({ state }) => state)).toEqual(["matches", "matches", "matches", "matches"]);
});

test("a series that reads the FMASK by the first release's own intrinsics is still a fix, and matches its snapshots", async () => {
  const { status, results, snapshots } = await json("replay", stored("fmask-series"), "--no-solver", "--jobs", "1");
  expect([status, results]).toMatchObject([0, [{ verdict: "differs", status: "as-declared" }]]);
  expect(snapshots.map(({ state }) => state)).toEqual(["matches", "matches"]);
});

test("a result cut from --json replays on the snapshot that it is about", async () => {
  const result = readJson("result.json").results.at(-1);
  const at = scratch({ "result.json": JSON.stringify(result) });
  const snapshot = stored("series/snapshots", result.shader, "nir-shift-by-one-bit-too-many.nir");
  const [ran] = (await json("run", snapshot, "--input", at("result.json"))).results;
  expect(ran.side).toBe("after");
  expect(ran.effects).toContainEqual({ name: result.counterexample.observable, value: result.counterexample.after });
});

test("a baseline still accepts its finding", async () => {
  const { status, results, baseline } = await replay("--baseline", stored("baseline.yaml"));
  expect([status, results.at(-1).status, baseline.stale]).toEqual([0, "accepted", []]);
});

test("shards merge as they did", async () => {
  const merged = await json("merge", stored("shard-1.json"), stored("shard-2.json"));
  expect(merged).toEqual({ status: 1, stderr: "", ...readJson("merged.json") });
});

test("a cache gives its captures, and their verdicts are found anew", async () => {
  // Mesa's variables are part of the cache's keys.
  for (const name of Object.keys(process.env)) if (name.includes("_")) vi.stubEnv(name, undefined);
  // DUMPS is not set, so the NIR can only come from the cache.
  const at = scratch({ "corpus/a": "a\n", "repo/compile.sh": 'cat "$DUMPS/$(cat version)"\n' });
  cpSync(stored("cache"), at("cache"), { recursive: true });
  const git = (...args: string[]) => execFileSync("git", args, { cwd: at("repo"), env: GIT_ENV, stdio: "pipe" });
  git("init");
  for (const version of [0, 1, 2]) {
    writeFileSync(at("repo/version"), `${version}\n`);
    git("add", "--all");
    git("-c", "user.name=nirvet", "-c", "user.email=nirvet@localhost", "commit", "--message", `version ${version}`);
  }
  const { results } = await json(
    ...["replay", "HEAD~2..", "--repo", at("repo"), "--corpus", at("corpus"), "--cache", at("cache")],
    ...["--build", ":", "--capture", ". ./compile.sh {}", "--quiet", "--no-solver", "--jobs", "1"],
  );
  // Version 1 adds an invented index to a load. The release that wrote the cache called that step proved.
  expect(results[0]).toMatchObject({ verdict: "unknown", obstacle: "unsupported" });
  expect(results.map(({ gap }) => gap)).toEqual([undefined, undefined]);
});
