import { expect, test } from "vitest";
import { readMailbox } from "../../src/sources/git/mailbox.js";
import { readEntries } from "../../src/sources/modelled/import/index.js";
import { scratch } from "../cli/nir.js";

const HASH = "1".repeat(40);
const diff = (name) => `diff --git a/${name} b/${name}\n--- a/${name}\n+++ b/${name}\n@@ -1 +1 @@\n-a\n+b\n`;
const mail = (subject, body = diff("a")) =>
  `From ${HASH} Mon Sep 17 00:00:00 2001\nFrom: <test@example.org>\nSubject: ${subject}\n\n${body}`;
const titles = async (...messages) =>
  (await readMailbox(scratch({ inbox: messages.join("") })("inbox"))).patches.map(({ title }) => title);

test("a patch with less than its diffstat counts is refused", async () => {
  const stat = "---\n 2 files changed, 3 insertions(+), 2 deletions(-)\n\n";
  const cut = (body) => titles(mail("[PATCH] x", stat + body));
  await expect(cut("")).rejects.toThrow("0 of the 2 files");
  await expect(cut(diff("a"))).rejects.toThrow("1 of the 2 files");
  await expect(cut(diff("a") + diff("b"))).rejects.toThrow("2 of the 3 insertions");
  expect(await cut(`${diff("a")}${diff("b")}@@ -8,0 +9 @@\n+c\n`)).toEqual(["x"]);
});

test("a commit titled Re: is not a reply", async () => {
  const sent = (subject) => mail(subject).replace(HASH, "test@example.org");
  const inbox = [mail("one"), mail("Re: two"), sent("[PATCH] Re: three"), sent("[Mesa-dev] Re: [PATCH] one")];
  expect(await titles(...inbox)).toEqual(["one", "Re: two", "Re: three"]);
});

test.each([`commit ${HASH}\nAuthor: <test@example.org>\n\n    x\n\n`, "1111111 x\n"])(
  "git log output is not squashed into one step: %j",
  async (head) => {
    await expect(titles(head, diff("a"), head, diff("b"))).rejects.toThrow("git format-patch");
    expect(await titles(head, diff("a"), diff("b"))).toHaveLength(1);
  },
);

test("import takes the version that replay takes, and all of a mixed folder", async () => {
  const imported = async (...subjects) => {
    const at = scratch(Object.fromEntries(subjects.map((subject, i) => [`${i}.patch`, mail(subject)])));
    return (await readEntries([at(".")])).entries.map(({ subject }) => subject);
  };
  const old = ["[PATCH 1/2] one", "[PATCH 2/2] bad"];
  expect(await imported(...old, "[PATCH v2 1/2] one", "[PATCH v2 2/2] good")).toEqual(["one", "good"]);
  expect(await imported(...old, "[PATCH v3 4/9] other")).toEqual(["one", "bad", "other"]);
});
