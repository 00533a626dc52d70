import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import which from "which";
import { stringify } from "yaml";
import { MAIN, scratch } from "../cli/nir.js";
import { passLog, QUICK, seriesFiles } from "./fixture.js";

const hasRsync = which.sync("rsync", { nothrow: true }) !== null;
if (!hasRsync) console.warn("Skipping the test of the GitLab CI template: gitlab-ci-local needs rsync.");

test.skipIf(!hasRsync)("the template's pipeline reports what one machine does", { timeout: 600_000 }, async () => {
  const replay = ["replay", "series", "app.log", ...QUICK];
  const at = scratch({
    ...seriesFiles(),
    "app.log": passLog(),
    "ci/nirvet.gitlab-ci.yml": readFileSync("ci/nirvet.gitlab-ci.yml"),
    ".gitlab-ci.yml": stringify({
      include: [{ local: "ci/nirvet.gitlab-ci.yml" }],
      variables: { NIRVET: [process.execPath, MAIN].join(" "), NIRVET_RUN: replay.join(" ") },
      "nirvet-shard": { parallel: 2 },
    }),
  });
  const env = { PATH: process.env.PATH, HOME: scratch({})("") };
  const run = (file, ...args) => promisify(execFile)(file, args, { cwd: at(""), env }).catch((failure) => failure);
  await run("git", "init");
  await run("git", "add", ".");

  // In isolation each job has its own copy of the project, so the shards must arrive as artifacts.
  const pipeline = await run(path.resolve("node_modules/.bin/gitlab-ci-local"), "--shell-isolation");
  expect(pipeline.stdout).toMatch(/PASS +nirvet-shard: \[1\/2\][^]*FAIL +nirvet-report/);
  expect(pipeline.code).toBe(1);

  const reports = { html: "index.html", junit: "junit.xml", markdown: "summary.md" };
  await run(
    process.execPath,
    MAIN,
    ...replay,
    ...Object.entries(reports).flatMap(([flag, file]) => [`--${flag}`, file]),
  );
  for (const file of Object.values(reports)) {
    const artifact = at(`.gitlab-ci-local/artifacts/nirvet-report/nirvet-report/${file}`);
    expect(readFileSync(artifact, "utf8")).toBe(readFileSync(at(file), "utf8"));
  }
});
