import { readFileSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { shardOf } from "../../src/report/shard.js";
import { json, nir, nirvet, scratch } from "../cli/nir.js";
import { makeRepo, plus0, times3 } from "../git/repo.js";
import { passLog, QUICK, seriesFiles } from "./fixture.js";

async function shards(at, args: string[], count: number, prefix = "shard") {
  const files = Array.from({ length: count }, (_, i) => at(`${prefix}${i + 1}`));
  for (const [i, file] of files.entries()) {
    writeFileSync(file, (await nirvet([...args, ...QUICK, "--json", "--shard", `${i + 1}/${count}`])).stdout);
  }
  return files;
}

test("shaders spread evenly, and each has the same shard everywhere", () => {
  const sizes = [0, 0, 0, 0];
  for (let i = 0; i < 4000; i++) sizes[shardOf([`shaders/${i}.frag`], 4) - 1]++;
  expect(Math.min(...sizes)).toBeGreaterThan(900);
  // printf '["blur.frag"]' | sha256sum
  expect(shardOf(["blur.frag"], 1000)).toBe(1 + (0xe1e619e6 % 1000));
});

test.each([
  ["replay @series @log @other", 3],
  ["replay @log --step 2", 5],
  ["check @a @b", 2],
])("the merge of `%s` in %i shards is the unsharded run, in every report", async (line, count) => {
  const pairs = [0, 1, 2, 3, 4].flatMap((i) => [
    [`a/${i}`, nir("iadd", 1)],
    [`b/${i}`, nir("iadd", i)],
  ]);
  const at = scratch({
    ...seriesFiles(),
    log: passLog(),
    other: passLog(nir("iadd", 0)),
    ...Object.fromEntries(pairs),
  });
  await nirvet(["replay", at("series"), ...QUICK, "--update"]);
  writeFileSync(at("series/shaders/s2.frag.nir"), nir("iadd", 8));

  const args = line.split(" ").map((arg) => (arg[0] === "@" ? at(arg.slice(1)) : arg));
  const outputs = async (command: string[]) => {
    const flags = ["html", "junit", "markdown"].flatMap((format) => [`--${format}`, at(format)]);
    const printed = [await nirvet([...command, "--json", ...flags]), await nirvet(command)];
    return [...printed, ...["html", "junit", "markdown"].map((format) => readFileSync(at(format), "utf8"))];
  };
  const whole = await outputs([...args, ...QUICK]);
  const files = await shards(at, args, count);
  expect(await outputs(["merge", ...files.toReversed()])).toEqual(whole);
  expect(whole[0].status).toBe(1);
});

test("shards of real commits merge, across a commit that does not build", async () => {
  const repo = makeRepo({ a: plus0, b: plus0, c: plus0, d: plus0 });
  repo.commit("break the build", { broken: "yes" });
  repo.commit("mend it", { broken: null });
  repo.change("miscompile", times3, "c");
  const files = await shards(repo.at, ["replay", "base..HEAD", ...repo.flags], 2);
  const merged = await json("merge", ...files);
  expect(merged).toEqual(await repo.run("replay", "base..HEAD"));
  expect(new Set(merged.results.map(({ verdict }) => verdict))).toEqual(new Set(["unknown", "identical", "differs"]));
});

test("a baseline applies to the merge", async () => {
  const at = scratch(seriesFiles());
  await nirvet(["replay", at("series"), ...QUICK, "--baseline", at("known"), "--update-baseline"]);
  const files = await shards(at, ["replay", at("series")], 2);
  const sizes = files.map((file) => JSON.parse(readFileSync(file, "utf8")).results.length);
  expect(Math.min(...sizes)).toBeGreaterThan(0);
  expect(await json("merge", ...files, "--baseline", at("known"))).toMatchObject({
    status: 0,
    baseline: { stale: [] },
  });
});

describe("merge refuses", () => {
  const refusal = (message) => ({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
  const start = async () => {
    const at = scratch({ log: passLog() });
    return { at, files: await shards(at, ["replay", at("log")], 3) };
  };

  test("missing and repeated shards", async () => {
    const { files } = await start();
    expect(await nirvet(["merge", files[1]])).toEqual(refusal(/missing shards 1, 3 of 3/));
    expect(await nirvet(["merge", ...files, files[1]])).toEqual(refusal(/shard 2\/3 is repeated/));
  });

  test("shards of another run", async () => {
    const { at, files } = await start();
    const mixed = async (flags, count = 3) => {
      const [other] = await shards(at, ["replay", at("log"), ...flags], count, "other");
      return nirvet(["merge", files[1], files[2], other]);
    };
    expect(await mixed(["--seed", "5"])).toEqual(refusal(/other1: not from the same run .* seed 5 against 0/));
    expect(await mixed(["--stage", "vertex"])).toEqual(refusal(/stage \["vertex"\] against none/));
    expect(await mixed([], 2)).toEqual(refusal(/number of shards 2 against 3/));
    writeFileSync(at("log"), passLog(nir("imul", 5)));
    expect(await mixed([])).toEqual(refusal(/other shaders, steps or NIR/));
  });

  test.each([
    [(text) => text.slice(0, -20), /not JSON/],
    [() => "", /empty; did the job/],
    [() => "null", /not a shard/],
    [(text) => JSON.stringify({ ...JSON.parse(text), shard: undefined }), /not a shard/],
    [(text) => text.replace('"format":1', '"format":2'), /it has format 2/],
    [(text) => text.replace('"version":"', '"version":"9'), /version of nirvet/],
    [(text) => text.replace('"differs"', '"fine"'), /damaged shard: results.\d.verdict/],
    [(text) => JSON.stringify({ ...JSON.parse(text), results: [] }), /hold \d results, but their run had 4/],
  ])("a damaged shard: %s", async (damage, message) => {
    const { files } = await start();
    const file = files.find((each) => readFileSync(each, "utf8").includes('"differs"'));
    writeFileSync(file, damage(readFileSync(file, "utf8")));
    expect(await nirvet(["merge", ...files])).toEqual(refusal(message));
  });
});

test.each([
  "--shard 0/2",
  "--shard 3/2",
  "--shard 2",
  "--shard 1/2 --update",
  "--shard 1/2 --baseline x",
  "--shard 1/2 --stage none",
])("%s is bad usage", async (flags) => {
  const outcome = await nirvet(["replay", scratch({ log: passLog() })("log"), ...flags.split(" ")]);
  expect(outcome).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/I\/N|cannot be used with|nothing matches/),
  });
});
