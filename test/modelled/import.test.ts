import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { simpleGit } from "simple-git";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { json, nirvet, scratch } from "../cli/nir.js";
import { commit, folderOf, PREAMBLE } from "./fixture.js";

const HASH = "0123456789abcdef0123456789abcdef01234567";
const TABLE = "src/compiler/nir/nir_intrinsics.py";

const diff = (path: string, ...lines: string[]) =>
  [
    `diff --git a/${path} b/${path}`,
    `--- a/${path}`,
    `+++ b/${path}`,
    "@@ -1,2 +1,2 @@",
    " context",
    ...lines,
    "",
  ].join("\n");
const CHANGE = diff("src/pass.c", "-old();", "+new();");
const RENAME = diff(
  TABLE,
  '-system_value("tile_abc", 2,',
  "-             bit_sizes=[32])",
  "+# Shared now.",
  '+system_value("tile", 2, bit_sizes=[32])',
);
const USE = diff(
  "src/abc.c",
  "-case nir_intrinsic_load_tile_abc:",
  "-x = nir_load_tile_abc(b);",
  "+case nir_intrinsic_load_tile:",
  "+x = nir_load_tile(b);",
);

const mail = (subject: string, patch: string, hash = HASH) => `From ${hash} Mon Sep 17 00:00:00 2001
From: =?UTF-8?q?T=C3=ABst?= <test@example.org>
Subject: ${subject}

Fixes: 123456789abc ("nir: An older commit")
Part-of: <https://example.org/mesa/-/merge_requests/42>
---
${patch}-- 
2.39.2

`;

async function imported(text: string) {
  return (await json("import", scratch({ "x.patch": text })("x.patch"))).results;
}

test("an mbox gives an entry for each patch, and none for its cover letter", async () => {
  const mbox =
    mail("[PATCH 0/2] Cover", "") +
    mail("[PATCH v2 1/2] nir: A subject\n that is folded", CHANGE) +
    mail("[PATCH 2/2] Two", CHANGE, "0".repeat(40));
  const [first, second, ...rest] = await imported(mbox.replaceAll("\n", "\r\n"));
  expect(first).toEqual({
    subject: "nir: A subject that is folded",
    author: "Tëst <test@example.org>",
    commit: HASH,
    merge_request: 42,
    fixes: ['123456789abc ("nir: An older commit")'],
    files: ["src/pass.c"],
    unmodelled: expect.any(String),
  });
  expect([second.subject, second.commit, rest]).toEqual(["Two", undefined, []]);
});

test.each([
  ["gitweb", "nir: Subject\n\nWhy.\n\nSigned-off-by: Test <test@example.org>\n\n", undefined],
  [
    "a list archive",
    "[Mesa-dev] [PATCH 5/6] nir: Subject\nTest\ntest at example.org\nThu Feb 23 06:09:51 UTC 2017\n",
    undefined,
  ],
  [
    "a commit mail's page",
    `Mesa (main): nir: Subject\n\n[Robot]\n\nCommit: ${HASH}\nAuthor: Test <test at example.org>\n`,
    HASH,
  ],
  [
    "git show",
    `commit ${HASH}\nAuthor: Test <test@example.org>\nDate:   today\n\n    nir: Subject\n\n    Why.\n\n`,
    HASH,
  ],
])("a text from %s is read without its indentation", async (_name, head, hash) => {
  const [entry] = await imported(head + CHANGE.replace(/^ /gm, ""));
  expect(entry).toMatchObject({ subject: "nir: Subject", author: "Test <test@example.org>", files: ["src/pass.c"] });
  expect(entry.commit).toBe(hash);
});

test("spaces that a mail program left at the ends of lines are no part of a file's name", async () => {
  const padded = mail("[PATCH] One", CHANGE.replaceAll("\n", " \n"));
  expect(await imported(padded)).toMatchObject([{ files: ["src/pass.c"] }]);
});

test("a bare diff takes its file's name", async () => {
  expect(await imported(CHANGE.replace(/^diff.*\n/, ""))).toMatchObject([
    { subject: "x.patch", files: ["src/pass.c"] },
  ]);
});

test("a renamed intrinsic is modelled only if the patch does nothing else", async () => {
  const rename = { load_tile_abc: "load_tile" };
  const [pure] = await imported(mail("Rename", RENAME + USE));
  expect([pure.rename, pure.declares, pure.unmodelled]).toEqual([rename, "preserves", undefined]);
  for (const more of [RENAME + USE + CHANGE, `${RENAME}+barrier("extra")\n${USE}`]) {
    const [mixed] = await imported(mail("Rename and more", more));
    expect([mixed.rename, mixed.declares, mixed.unmodelled]).toEqual([rename, undefined, expect.any(String)]);
  }
});

test.each([
  ["another signature", RENAME.replace('"tile", 2', '"tile", 3') + USE],
  ["no user that changes over", RENAME + CHANGE],
  ["two candidates", `${RENAME}+system_value("other", 2, bit_sizes=[32])\n`],
])("an intrinsic with %s is not taken for a rename", async (_name, patch) => {
  const [entry] = await imported(mail("Subject", patch));
  expect([entry.rename, entry.unmodelled]).toEqual([undefined, expect.any(String)]);
});

test("a text with no patch is named, and the others are still read", async () => {
  const at = scratch({ "1.patch": mail("One", CHANGE), "2.txt": "Only a message.\n" });
  const { status, stdout, stderr } = await nirvet(["import", at(".")]);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/2\.txt: this text holds no patch/)]);
  expect(parse(stdout)).toMatchObject([{ subject: "One" }]);
});

test("--into appends once, keeps comments, and replays as unknown", async () => {
  const folder = folderOf(`# A comment.\n${PREAMBLE}${commit("first", "{ rules: [] }")}`, {
    "x.patch": mail("a: #b", CHANGE),
  });
  for (let i = 0; i < 2; i++)
    expect((await nirvet(["import", join(folder, "x.patch"), "--into", folder])).status).toBe(0);
  expect(readFileSync(join(folder, "series.yaml"), "utf8")).toContain("# A comment.");
  expect(await json("replay", folder)).toMatchObject({
    status: 125,
    results: [{ verdict: "identical" }, { step: { name: "a: #b", commit: HASH }, verdict: "unknown" }],
  });
});

test("a git range gives its commits, oldest first", async () => {
  const at = scratch({ [TABLE]: 'barrier("wait_abc")\n' });
  const git = simpleGit(at("."), { config: ["user.name=Test", "user.email=test@example.org"] });
  await git.init().add(".").commit("Base");
  writeFileSync(at(TABLE), 'barrier("wait")\n');
  await git.add(".").commit("Rename");
  writeFileSync(at("pass.c"), "int x;\n");
  await git.add(".").commit("Add a pass");

  expect((await json("import", "--repo", at("."), "HEAD~2..")).results).toMatchObject([
    { subject: "Rename", author: "Test <test@example.org>", rename: { wait_abc: "wait" }, declares: "preserves" },
    { subject: "Add a pass", commit: await git.revparse("HEAD"), files: ["pass.c"], unmodelled: expect.any(String) },
  ]);
  expect(await nirvet(["import", "--repo", at("."), "nowhere..HEAD"])).toMatchObject({ status: 2, stdout: "" });
});
