// The two recipes of the guide, as the guide has them.
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { quote } from "shell-quote";
import { expect, test } from "vitest";
import { CLI, GIT_ENV, makeRepo, times1, times3 } from "./repo.js";

const guide = readFileSync(new URL("../../docs/check-your-series.md", import.meta.url), "utf8");

/** Runs the guide's block of shell that holds some words, with a `nirvet` that knows the stand-in compiler. */
function follow(repo, words: string, ...more: string[]) {
  const [, script] = [...guide.matchAll(/```sh\n([^`]*)```/g)].find(([block]) => block.includes(words))!;
  mkdirSync(repo.at("bin"));
  const wrapper = `#!/bin/sh\nexec ${quote(CLI)} "$@" ${quote([...repo.flags.slice(2), ...more])}\n`;
  writeFileSync(repo.at("bin/nirvet"), wrapper, { mode: 0o755 });
  repo.git("update-ref", "refs/remotes/origin/main", "base");
  const env = { ...GIT_ENV, PATH: `${repo.at("bin")}:${process.env.PATH}` };
  return new Promise<{ failed: boolean; stdout: string }>((resolve) =>
    execFile("sh", ["-c", script], { cwd: repo.folder, env }, (error, stdout) => resolve({ failed: !!error, stdout })),
  );
}

test("git bisect run skips a commit that does not build, and finds the bad one", async () => {
  const repo = makeRepo();
  repo.commit("typo", { broken: "" });
  repo.commit("another typo", { broken: "still" });
  repo.commit("mend", { broken: null });
  const bad = repo.change("break", times3);
  repo.commit("comment");
  expect((await follow(repo, "git bisect run")).stdout).toContain(`${bad} is the first bad commit`);
  expect(repo.git("bisect", "log")).toContain("git bisect skip");
});

test("a mistake in calling nirvet stops git bisect run, and marks no commit", async () => {
  const repo = makeRepo();
  for (const subject of ["one", "two", "three"]) repo.commit(subject);
  expect((await follow(repo, "git bisect run", "--corpus", "nowhere")).failed).toBe(true);
  expect(repo.git("bisect", "log")).not.toMatch(/^git bisect (bad|good)/m);
});

test("git rebase --exec stops at the bad commit", async () => {
  const repo = makeRepo();
  repo.change("refactor", times1);
  // Under rebase the environment may name the user's repository, and a build must not inherit that.
  repo.commit("look", { "hook.sh": `git rev-parse --absolute-git-dir > ${repo.at("seen")}` });
  const bad = repo.change("break", times3);
  repo.commit("comment");
  repo.git("worktree", "add", "--quiet", repo.at("linked"));
  const linked = { ...repo, folder: repo.at("linked") };
  expect((await follow(linked, "git rebase")).stdout).toContain("Behaviour changed");
  expect(repo.git("-C", linked.folder, "rev-parse", "HEAD")).toBe(bad);
  expect(repo.git("-C", linked.folder, "status", "--porcelain")).toBe("");
  expect(readFileSync(repo.at("seen"), "utf8")).toContain("/cache/");
  expect(repo.builds()).toHaveLength(4);
});
