import { Readable } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { nirvet } from "../cli/nir.js";
import { brief, captureNotices, makeRepo, plus0, prints, times1, times3 } from "./repo.js";

test("staged, unstaged and new files are one last step, and the checkout is only read", async () => {
  const repo = makeRepo({ a: plus0, b: plus0, c: plus0 });
  repo.change("refactor", times1);
  repo.write({ "passes/a": prints(times3) });
  repo.git("add", "passes/a");
  repo.write({ "passes/b": '. "$NIRVET_BUILD/new"', "passes/new": prints(times3) });
  repo.write({ ".gitignore": "broken", broken: "ignored" });
  const before = repo.state();

  const alone = await repo.run("replay", "--worktree", "--repo", `${repo.folder}/passes`);
  expect([alone.status, alone.results.map(brief)]).toEqual([1, ["1 a differs", "1 b differs", "1 c identical"]]);
  expect(alone.results[0].step).toEqual({ index: 1, name: "uncommitted changes" });
  const { results } = await repo.run("bisect", "base..", "--worktree");
  expect(results.map(brief)).toEqual(["2 a differs", "2 b differs"]);
  expect(repo.state()).toEqual(before);

  repo.commit("break", {});
  expect((await repo.run("replay", "base..")).status).toBe(1);
  expect(repo.builds()).toHaveLength(3);
});

test("changes that are left out get a notice, and a flag that can check nothing is refused", async () => {
  const repo = makeRepo();
  repo.commit("one");
  repo.commit("two");
  const complaint = async (...args) => (await nirvet(["replay", ...repo.flags, ...args])).stderr;
  const inside = ["--cache", `${repo.folder}/cache`];
  await repo.run("replay", "HEAD^!", ...inside);
  expect(await complaint("--worktree", ...inside)).toContain("no uncommitted changes to check");
  repo.write({ "passes/a": prints(times3) });
  const notices = captureNotices();
  await complaint("HEAD^!");
  expect(notices()).toMatch(/uncommitted changes to passes\/a are not checked; --worktree/);
  expect(await complaint("base..HEAD~1", "--worktree")).toContain("ends at HEAD");
  expect(await complaint(repo.at("corpus/a"), "--worktree")).toContain("follows a range");
  expect(await complaint()).toContain("give a source");
});

test("a staged change that the work tree undoes is not called preserved", async () => {
  const repo = makeRepo();
  repo.write({ "passes/a": prints(times3) });
  repo.git("add", "passes/a");
  repo.git("restore", "--source=HEAD", "--worktree", "passes/a");
  const { status, stderr } = await nirvet(["replay", "--worktree", ...repo.flags]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("undoes what is staged")]);
});

test("the headline names the step that crashes the compiler", async () => {
  const repo = makeRepo({ a: plus0, b: plus0 });
  repo.write({ "passes/b": "exit 3" });
  const { stdout } = await nirvet(["replay", "--worktree", "--allow-unknown", ...repo.flags]);
  expect(stdout).toMatch(/^.*could not be decided\. At step 1, uncommitted changes: the compiler exited with status 3/);
});

test.each(["--no-color", "--color=always", "--no-prefix"])(
  "a diff %s on standard input is a step on HEAD",
  async (flag) => {
    const repo = makeRepo();
    repo.write({ "passes/a": prints(times3) });
    const diff = Buffer.from(`${repo.git("diff", flag)}\n`);
    const stdin = Readable.from([diff.subarray(0, 4), diff.subarray(4, 300), diff.subarray(300)]);
    const spy = vi.spyOn(process, "stdin", "get").mockReturnValue(stdin as never);
    onTestFinished(() => spy.mockRestore());
    expect((await repo.run("replay", "-")).results.map(brief)).toEqual(["1 a differs"]);
  },
);

test("an empty diff on standard input points to --worktree", async () => {
  const spy = vi.spyOn(process, "stdin", "get").mockReturnValue(Readable.from([]) as never);
  onTestFinished(() => spy.mockRestore());
  expect(await nirvet(["replay", "-"])).toMatchObject({ status: 2, stderr: expect.stringContaining("--worktree") });
});
