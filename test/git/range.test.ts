import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { json, nir, nirvet } from "../cli/nir.js";
import { brief, GIT_ENV, makeRepo, plus0, times1, times3 } from "./repo.js";

describe("replay", () => {
  test("judges each commit from the fork point on, and sees a change that is reverted", async () => {
    const repo = makeRepo();
    repo.git("checkout", "--quiet", "-b", "upstream");
    repo.change("upstream moves on", nir("imul", 9));
    repo.git("checkout", "--quiet", "main");
    repo.commit("comment");
    repo.change("refactor", times1);
    const bad = repo.change("break", times3);
    repo.change("revert", times1);

    const { status, results } = await repo.run("replay", "upstream..HEAD");
    expect(results.map(brief)).toEqual(["1 a identical", "2 a preserved", "3 a differs", "4 a differs"]);
    expect(results[2].step).toEqual({ index: 3, name: "break", commit: bad });
    expect(status).toBe(1);
    expect(await repo.run("bisect", "upstream..HEAD")).toMatchObject({ status: 0, results: [] });
  });

  test("writes nothing to a dirty checkout or its .git, and builds in one other place", async () => {
    const repo = makeRepo();
    repo.change("refactor", times1);
    repo.write({ "passes/a": "stashed" });
    repo.git("stash", "--quiet");
    repo.write({ "passes/a": "staged", untracked: "" });
    repo.git("add", "passes/a");
    repo.write({ broken: "dirty" });
    const before = repo.state();

    expect((await repo.run("replay", "base..")).status).toBe(0);
    expect(repo.state()).toEqual(before);
    expect([...new Set(repo.builds())]).toEqual([expect.stringContaining("/cache/")]);
  });

  test("leaves unchanged files their dates, so that a build is incremental", async () => {
    const repo = makeRepo();
    repo.commit("watch", { "hook.sh": `stat -c %y build.sh >> ${repo.at("dates")}` });
    repo.commit("comment");
    await repo.run("replay", "base..");
    const [first, second] = readFileSync(repo.at("dates"), "utf8").split("\n");
    expect(second).toBe(first);
  });

  test("works in a shallow clone and in a linked work tree", async () => {
    const repo = makeRepo();
    repo.commit("comment");
    repo.change("break", times3);
    execFileSync("git", ["clone", "-q", "--depth=2", `file://${repo.folder}`, repo.at("shallow")], { env: GIT_ENV });
    repo.git("worktree", "add", "--quiet", repo.at("linked"));
    for (const name of ["shallow", "linked"]) {
      const { results } = await repo.run("replay", "HEAD^!", "--repo", repo.at(name), "--cache", repo.at(`${name}.c`));
      expect(results.map(brief)).toEqual(["1 a differs"]);
    }
  });

  test.each([
    'sh compile.sh "{}"',
    "sh compile.sh '{}'",
    "sh -c 'sh compile.sh {}'",
    'bash -o pipefail -c "sh compile.sh {} | cat"',
  ])("keeps file names and subjects from the shell in %s", async (capture) => {
    const repo = makeRepo();
    const name = `x y'"; touch ran $(touch ran) \`touch ran\`*\n`;
    writeFileSync(repo.at(`corpus/${name}`), "a");
    repo.change("$(touch ran)", times3);
    const { results } = await repo.run("replay", "base..", "--capture", capture);
    expect(results.map(brief)).toEqual(["1 a differs", `1 ${name} differs`]);
    expect(existsSync(path.join(repo.builds()[0], "ran"))).toBe(false);
  });

  test("follows shaders by source when another comes before them", async () => {
    const other = nir("iadd", 7).replace("0x00000001", "0x000000aa");
    const repo = makeRepo({ a: plus0 + nir("iadd", 5, "VERTEX") });
    repo.change("add one", other + plus0 + nir("iadd", 5, "VERTEX"));
    repo.change("drop one", other + plus0);
    const { status, results } = await repo.run("replay", "base..");
    expect(results.map(brief).filter((line) => !line.endsWith("identical"))).toEqual([
      "1 a/2-GLSL1.frag appeared",
      "2 a/GLSL1.vert vanished",
    ]);
    expect(status).toBe(125);
  });

  test("records snapshots, and fails them when the base changes", async () => {
    const repo = makeRepo();
    repo.change("refactor", times1);
    const snapshots = ["--snapshots", repo.at("snapshots")];
    await repo.run("replay", "base..", ...snapshots, "--update");
    expect(readdirSync(repo.at("snapshots/a"))).toEqual(["_base.nir", "refactor.nir"]);
    expect((await repo.run("replay", "base..", ...snapshots)).status).toBe(0);

    repo.change("break", times3);
    repo.commit("refactor");
    const again = await repo.run("replay", "HEAD^!", ...snapshots);
    expect([again.status, again.snapshots[0].state]).toEqual([1, "failed"]);
  });
});

describe("bisect", () => {
  test("shares its builds among shaders with different culprits", async () => {
    const repo = makeRepo({ a: plus0, b: plus0, c: plus0 });
    const culprits = { 19: "a", 22: "b" };
    for (let i = 1; i <= 32; i++) {
      if (culprits[i]) repo.change(`commit ${i}`, times3, culprits[i]);
      else repo.commit(`commit ${i}`);
    }
    const { status, results } = await repo.run("bisect", "base..main");
    expect([status, results.map(brief)]).toEqual([1, ["19 a differs", "22 b differs"]]);
    expect(repo.builds()).toHaveLength(9);
  });

  test("steps around a commit that does not build, or says that it leaves a range", async () => {
    const repo = makeRepo({ a: plus0, b: plus0 });
    repo.commit("one");
    repo.commit("typo", { broken: "a typo" });
    repo.commit("mend", {
      broken: null,
      "passes/b": readFileSync(`${repo.folder}/passes/b`, "utf8").replace("iadd", "imul"),
    });
    repo.change("break", times3);
    const { results, skipped } = await repo.run("bisect", "base..");
    expect(results.map(brief)).toEqual(["2..3 b differs", "4 a differs"]);
    expect(results.map(({ fixes }) => fixes !== undefined)).toEqual([false, true]);
    expect(skipped).toMatchObject([{ step: { name: "typo" }, reason: expect.stringContaining("a typo") }]);
    expect((await nirvet(["bisect", "base..", ...repo.flags])).stdout).toMatch(
      /range is left[^]*Step 2 does not build/,
    );
  });

  test("writes the reports that replay writes, with the shaders that it cleared", async () => {
    const repo = makeRepo({ a: plus0, b: plus0 });
    repo.commit("one");
    repo.change("break", times3);
    const [html, junit, markdown] = ["r.html", "r.xml", "r.md"].map(repo.at);
    await repo.run("bisect", "base..", "--html", html, "--junit", junit, "--markdown", markdown);
    expect(readFileSync(html, "utf8")).toMatch(/^<!doctype html>/i);
    expect(readFileSync(junit, "utf8")).toContain('tests="2" failures="1"');
    expect(readFileSync(markdown, "utf8")).toMatch(/^nirvet: Behaviour changed: `a at step 2[^]*programs: 12 -> 12/);
  });

  test("follows first parents, so that a merge answers for its branch", async () => {
    const repo = makeRepo();
    repo.git("checkout", "--quiet", "-b", "side");
    repo.change("break", times3);
    repo.git("checkout", "--quiet", "main");
    repo.commit("one");
    repo.git("merge", "--quiet", "--message", "merge", "side");
    repo.commit("three");
    expect((await repo.run("bisect", "base..")).results).toMatchObject([{ step: { index: 2, name: "merge" } }]);
  });

  const log = (...passes: [string, string][]) => plus0 + passes.map(([name, dump]) => `${name}\n${dump}`).join("");
  const [times5, or0] = [nir("imul", 5), nir("ior", 0)];

  test.each([
    [
      "not the first whose text differs",
      log(["fold", times1], ["cse", times1], ["late", times1], ["dce", plus0]),
      log(["fold", or0], ["extra", plus0], ["cse", or0], ["late", times3], ["dce", times3]),
      { name: "late" },
    ],
    [
      "not one that changes behaviour in both",
      log(["lower", times5], ["cse", times5]),
      log(["lower", times5], ["new", times3], ["cse", times3]),
      { name: "new" },
    ],
    [
      "though it no longer runs",
      log(["cse", times1], ["lower", times5], ["dce", times5]),
      log(["cse", times1], ["dce", times1]),
      { name: "lower", onlyBefore: true },
    ],
    [
      "or a range where the checker cannot tell",
      log(["cse", times1], ["odd", times1], ["dce", times1]),
      log(["cse", times1], ["odd", nir("ifrobnicate", 1)], ["dce", times3]),
      { firstName: "odd", name: "dce" },
    ],
    ["or none, if the first dumps differ", log(["dce", plus0]), `${times3}dce\n${times3}`, {}],
  ])("names the diverging pass, %s", async (_, before, after, pass) => {
    const repo = makeRepo({ a: before });
    const hash = repo.change('say "hi"', after);
    const [result] = (await repo.run("bisect", "base..")).results;
    expect(result.pass).toEqual({ ...pass, file: expect.stringMatching(/\.log\.gz$/), line: expect.any(Number) });
    const { stdout } = await nirvet(["bisect", "base..", ...repo.flags]);
    expect(stdout).toContain(`Fixes: ${hash.slice(0, 12)} ("say "hi"")`);
    expect(stdout).toMatch(new RegExp(`diverges from its parent .*${pass.name ?? "before the first pass"}`));
  });
});

test("check and run take commits", async () => {
  const repo = makeRepo();
  repo.commit("typo", { broken: "" });
  repo.commit("mend", { broken: null });
  repo.change("break", times3);
  expect((await repo.run("check", "base", "HEAD")).results.map(brief)).toEqual(["a differs"]);
  expect((await repo.run("check", "HEAD~1", "base")).status).toBe(0);
  expect((await repo.run("check", "base", "HEAD~2")).status).toBe(125);
  expect((await repo.run("run", "HEAD")).results).toMatchObject([{ shader: "a", status: "ran" }]);
});

test("bad usage is named, and builds nothing", async () => {
  const repo = makeRepo();
  repo.commit("one");
  const complaint = async (...args: string[]) => {
    const { status, stderr } = await nirvet(["replay", ...repo.flags, ...args]);
    expect(status).toBe(2);
    return stderr;
  };
  expect(await complaint("nowhere..HEAD")).toContain('cannot resolve "nowhere..HEAD"');
  expect(await complaint("HEAD..base")).toContain("holds no commit");
  expect(await complaint("base...HEAD")).toContain("two tips");
  expect(await complaint("base..", "--base", "base")).toContain("--base is for patches");
  expect(await complaint("base..", "--repo", repo.at("corpus"))).toContain("not a git repository");
  expect(await complaint("base..", "--corpus", repo.at("none"))).toContain("no such corpus");
  expect(await complaint("base..", "--capture", "true")).toContain("needs {}");
  expect((await nirvet(["replay", "base..", "--repo", repo.folder])).stderr).toContain("this is not Mesa");
  expect((await nirvet(["replay", "../no-such.log"])).stderr).toContain("no such file");
  expect(repo.builds()).toEqual([]);
});

describe("a series.yaml", () => {
  const yaml = (repo, rest = "") => {
    const git = { repo: "the repo", range: "base..HEAD", corpus: "corpus", ...repo.commands };
    writeFileSync(repo.at("series.yaml"), `format: 1\ngit: ${JSON.stringify(git)}\n${rest}`);
    return ["replay", repo.at("."), ...repo.general];
  };

  test("holds the settings, which flags override, and declares changes", async () => {
    const repo = makeRepo();
    repo.change("triple it", times3);
    expect((await json(...yaml(repo))).status).toBe(1);
    expect((await json(...yaml(repo), "--build", "false")).status).toBe(125);
    const declared = "commits:\n  - subject: triple it\n    declares: { changes: [a], reason: meant }\n";
    expect(await json(...yaml(repo, declared))).toMatchObject({ status: 0, results: [{ status: "as-declared" }] });
  });

  test("names the line of a mistake", async () => {
    const repo = makeRepo();
    repo.commit("one");
    expect((await nirvet(yaml(repo, "commits:\n  - subject: two\n"))).stderr).toMatch(/series.yaml:4: no commit/);
    expect((await nirvet(yaml(repo, "comits: []\n"))).stderr).toMatch(/series.yaml:3: .*did you mean "commits"/);
  });

  test.each(["rename: { imul_old: imul }", `migration: { rename: { imul_old: imul } }`, "migration: lift.ts"])(
    "migrates with %s",
    async (model) => {
      const repo = makeRepo({ a: nir("imul_old", 3) });
      repo.change("rename", times3);
      const lift = "export default (shader) => renameOperations(shader, { imul_old: 'imul' });";
      writeFileSync(repo.at("lift.ts"), `import { renameOperations } from "nirvet";\n${lift}`);
      expect((await json(...yaml(repo))).status).toBe(125);
      expect((await json(...yaml(repo, `commits:\n  - subject: rename\n    ${model}\n`))).status).toBe(0);
    },
  );
});
