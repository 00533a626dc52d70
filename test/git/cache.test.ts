import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import { expect, test, vi } from "vitest";
import { openGitSeries } from "../../src/sources/git/index.js";
import { json, nirvet } from "../cli/nir.js";
import { brief, CLI, makeRepo, plus0, prints, times1, times3 } from "./repo.js";

const PATIENTLY = { timeout: 60_000 };

test("a second run and a reworded commit build nothing; another corpus or script does", async () => {
  const repo = makeRepo();
  repo.commit("typo", { broken: "" });
  repo.commit("mend", { broken: null, notes: "" });
  writeFileSync(repo.at("wrapper.sh"), 'sh compile.sh "$1"');
  const replay = (...args) => repo.run("replay", "base..", "--capture", `sh ${repo.at("wrapper.sh")} {}`, ...args);
  const buildsFor = async (...args) => -repo.builds().length + (await replay(...args).then(() => repo.builds().length));

  const first = await replay();
  expect(await replay()).toEqual(first);
  repo.git("commit", "--quiet", "--amend", "--message", "reworded");
  expect((await replay()).results[1].step.name).toBe("reworded");
  expect(repo.builds()).toHaveLength(3);

  expect(await buildsFor("--retry")).toBe(1);
  writeFileSync(repo.at("corpus/a"), "a\n");
  expect(await buildsFor()).toBe(2);
  writeFileSync(repo.at("wrapper.sh"), 'exec sh compile.sh "$1"');
  expect(await buildsFor()).toBe(3);
  vi.stubEnv("NIR_SKIP", "nir_opt_cse");
  expect(await buildsFor().finally(vi.unstubAllEnvs)).toBe(3);
});

test("a build that failed for want of a package is not remembered", async () => {
  const repo = makeRepo();
  repo.commit("one");
  const build = ["--build", `test -f ${repo.at("package")} && ${repo.commands.build}`];
  expect((await repo.run("replay", "base..", ...build)).status).toBe(125);
  writeFileSync(repo.at("package"), "");
  expect((await repo.run("replay", "base..", ...build)).status).toBe(0);
});

test("a checkout that a limit on file size kills is not captured as the commit", async () => {
  const repo = makeRepo();
  repo.commit("wrong", { large: Buffer.alloc(1 << 20), "passes/a": prints(times3) });
  const limited = ["-c", 'ulimit -f 500; exec "$@"', "sh", ...CLI, "replay", "base..", ...repo.flags];
  expect(spawnSync("sh", limited, { encoding: "utf8" })).toMatchObject({
    status: 125,
    stdout: expect.stringContaining("git was killed"),
  });
  expect((await repo.run("replay", "base..")).status).toBe(1);
});

test("damaged entries, stale git locks and a pruned commit are got over", async () => {
  const repo = makeRepo();
  repo.change("rebased away", times1);
  await repo.run("replay", "base..");
  for (const file of globSync("**/{results,logs}/*/*.json", { cwd: repo.at("cache"), absolute: true })) {
    writeFileSync(file, '{"format": 1, "val');
  }
  writeFileSync(`${repo.builds()[0]}/.git/index.lock`, "");
  repo.git("reset", "--quiet", "--hard", "base");
  repo.change("break", times3);
  repo.git("reflog", "expire", "--expire=now", "--all");
  repo.git("gc", "--quiet", "--prune=now");
  expect((await repo.run("replay", "base..")).results.map(brief)).toEqual(["1 a differs"]);
});

test("an emptied index, a cut log and a record of another shape are made again", async () => {
  const repo = makeRepo();
  repo.change("break", times3);
  const first = await repo.run("replay", "base..");
  for (const [pattern, content] of [
    ["**/logs/*/+([0-9a-f]).json", '{"format":1,"value":[]}'],
    ["**/logs/*/*.gz", "\x1f"],
    ["**/results/*/*.json", '{"format":1,"value":{}}'],
  ]) {
    const [file] = globSync(pattern, { cwd: repo.at("cache"), absolute: true });
    const whole = readFileSync(file);
    writeFileSync(file, content);
    expect(await repo.run("replay", "base..")).toEqual(first);
    expect(readFileSync(file)).toEqual(whole);
  }
});

test.each(["ulimit -f 1", "trap '' XFSZ; ulimit -f 1"])("a capture cut off under `%s` is not kept", async (limit) => {
  const repo = makeRepo();
  repo.change("break", times3);
  const capture = ["--capture", 'eval "$LIMIT"; sh compile.sh {} || test $? = 1'];
  vi.stubEnv("LIMIT", limit);
  expect((await repo.run("replay", "base..", ...capture).finally(vi.unstubAllEnvs)).status).toBe(125);
  expect((await repo.run("replay", "base..", ...capture)).results.map(brief)).toEqual(["1 a differs"]);
});

function isAlive(pid: string) {
  try {
    return !/^\d+ \(.*\) Z/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

test.each(["SIGINT", "SIGKILL"] as const)("%s leaves no process, and the next run resumes", async (signal) => {
  const repo = makeRepo();
  const [hang, pid] = [repo.at("hang"), repo.at("pid")];
  const stubborn = `(trap '' TERM; exec sleep 600) & echo $! > ${pid}.new; mv ${pid}.new ${pid}; wait`;
  repo.commit("one");
  repo.commit("two", {
    "passes/a": `${prints(plus0)}if test -f ${hang}; then ${stubborn}; fi\necho late\n${prints(times3)}`,
  });
  writeFileSync(hang, "");

  const child = repo.spawn("replay", "base..");
  await vi.waitUntil(() => existsSync(pid), PATIENTLY);
  expect((await nirvet(["cache", "clear", "--cache", repo.at("cache")])).stderr).toContain("another nirvet");
  child.kill(signal);
  expect(await once(child, "exit")).toEqual([null, signal]);
  await vi.waitUntil(() => !isAlive(readFileSync(pid, "utf8").trim()), PATIENTLY);

  rmSync(hang);
  expect((await repo.run("replay", "base..")).results.map(brief)).toEqual(["1 a identical", "2 a differs"]);
  expect(repo.builds()).toHaveLength(4);
});

test("what a command leaves running is ended with it", async () => {
  const repo = makeRepo();
  repo.commit("leak", { "hook.sh": `sleep 600 & echo $! > ${repo.at("pid")}` });
  expect((await repo.run("replay", "base..")).status).toBe(0);
  await vi.waitUntil(() => !isAlive(readFileSync(repo.at("pid"), "utf8").trim()), PATIENTLY);
});

test("two runs at once take turns, and share their work", async () => {
  const repo = makeRepo();
  repo.change("refactor", times1);
  repo.change("break", times3);
  const slow = ["--build", `${repo.commands.build}; sleep 0.3`];
  const runs = await Promise.all(["base..", "HEAD^!", "base.."].map((range) => repo.run("replay", range, ...slow)));
  const whole = ["1 a preserved", "2 a differs"];
  expect(runs.map(({ results }) => results.map(brief))).toEqual([whole, ["1 a differs"], whole]);
  expect(repo.builds()).toHaveLength(3);
});

test("captures run side by side, and each keeps its own output", async () => {
  const repo = makeRepo({ a: plus0, b: plus0 });
  const meet = (mine, other) => `touch ${repo.at(mine)}; until test -f ${repo.at(other)}; do sleep 0.1; done\n`;
  repo.commit("meet", { "passes/a": meet("a", "b") + prints(times1), "passes/b": meet("b", "a") + prints(times3) });
  const settings = { ...repo.commands, repo: repo.folder, corpus: repo.at("corpus"), cache: repo.at("cache"), jobs: 2 };
  const series = await openGitSeries({ commits: { range: "base.." }, settings });
  expect(Object.fromEntries((await series.revision(1)).shaders)).toMatchObject({
    a: { text: expect.stringContaining(times1.trim()) },
    b: { text: expect.stringContaining(times3.trim()) },
  });
});

test("the cache can be seen and cleared, and nothing beside it goes", async () => {
  const repo = makeRepo();
  repo.commit("one");
  await repo.run("replay", "base..");
  writeFileSync(repo.at("cache/work"), "the user's");
  const cache = (...args) => json("cache", ...args, "--cache", repo.at("cache"));
  expect(await cache()).toMatchObject({ captures: { count: 2 }, results: [{ repo: repo.folder }] });
  expect(await cache("clear", "--keep-builds")).toMatchObject({ captures: { count: 0, bytes: 0 }, results: [{}] });
  expect(await cache("clear")).toMatchObject({ status: 0, results: [] });
  expect(existsSync(repo.at("cache/work"))).toBe(true);
  expect((await repo.run("replay", "base..")).status).toBe(0);
  expect(repo.builds()).toHaveLength(4);
});
