import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { nirvet } from "../cli/nir.js";
import { brief, makeRepo, times1, times3 } from "./repo.js";

const SUBJECTS = ["nir: größer refactor", "[wip] nir: break it", "nir: comment"];
const EXPECTED = ["1 a preserved", "2 a differs", "3 a identical"];

/** Three commits, with HEAD back at the base, and a function that mails them. */
function mailed() {
  const repo = makeRepo();
  repo.change(SUBJECTS[0], times1);
  const bad = repo.change(SUBJECTS[1], times3);
  repo.commit(SUBJECTS[2]);
  repo.git("checkout", "--quiet", "base");
  const mails = (folder: string, ...options: string[]) => {
    repo.git("format-patch", "--quiet", "-o", repo.at(folder), ...options, "base..main");
    return readdirSync(repo.at(folder)).map((name) => readFileSync(repo.at(`${folder}/${name}`), "utf8"));
  };
  const mbox = (...messages: string[]) => {
    writeFileSync(repo.at("inbox"), messages.join(""));
    return repo.at("inbox");
  };
  return { ...repo, bad, mails, mbox };
}

test("a folder from format-patch applies to its base-commit, and shares the range's builds", async () => {
  const repo = mailed();
  repo.mails("out", "--cover-letter", "-v2", "--base=base");
  repo.git("checkout", "--quiet", "main");
  const objects = repo.git("count-objects");
  const { results } = await repo.run("replay", repo.at("out"));
  expect(results.map(brief)).toEqual(EXPECTED);
  expect(results.map(({ step }) => step.name)).toEqual(SUBJECTS);
  expect(results[1].step.commit).toBe(repo.bad);
  await repo.run("replay", "base..main");
  expect([repo.builds().length, repo.git("count-objects")]).toEqual([4, objects]);
});

function encoded(mail: string, encoding: string, encode: (body: string) => string) {
  const [head] = mail.split("\n\n", 1);
  const headers = `Content-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: ${encoding}`;
  return `${head.replace(/\n(?:MIME|Content)-.*/g, "")}\n${headers}\n\n${encode(mail.slice(head.length + 2))}\n\n`;
}

test("an mbox may be out of order and MIME-encoded, with replies and an older version", async () => {
  const repo = mailed();
  const [cover, one, two] = repo.mails("v2", "--cover-letter", "-v2");
  const three = repo.mails("attached", "-v2", "--attach")[2];
  const old = repo.mails("v1").map((mail) => mail.replace("0x00000003)", "0x00000001)"));
  const inbox = repo.mbox(
    three,
    encoded(two, "base64", (body) => Buffer.from(body).toString("base64").replace(/.{76}/g, "$&\n")),
    cover,
    old[1].replace("[PATCH 2/3]", "Re: [PATCH v2 2/3]").replace(/^From \w+/, "From test@example.org"),
    encoded(one, "quoted-printable", (body) => body.replace(/=| $/gm, (char) => (char === "=" ? "=3D" : "=20"))),
    ...old,
  );
  expect((await repo.run("replay", inbox)).results.map(brief)).toEqual(EXPECTED);
});

test("a patch sent again alone replaces its namesake, and b4's separator gives no hash", async () => {
  const repo = mailed();
  const old = repo.mails("v1").map((mail) => mail.replace("0x00000003)", "0x00000001)"));
  const again = repo.mails("v2", "-v2")[1].replace(/^From .*/, "From git@z Thu Jan  1 00:00:00 1970");
  const { results } = await repo.run("bisect", repo.mbox(...old, again));
  expect(results.map(({ step }) => step)).toEqual([{ index: 2, name: SUBJECTS[1] }]);
});

test("a bare diff applies, and bytes that are not UTF-8 or LF survive", async () => {
  const repo = makeRepo();
  repo.commit("legacy", { "old.txt": Buffer.from("caf\xe9\r\n", "latin1") });
  repo.commit("edit", { "old.txt": Buffer.from("caf\xe9s\r\n", "latin1") });
  repo.git("diff", `--output=${repo.at("edit.diff")}`, "HEAD^!");
  await repo.run("replay", "HEAD^!");
  expect((await repo.run("replay", repo.at("edit.diff"), "--base", "HEAD^")).status).toBe(0);
  expect(repo.builds()).toHaveLength(2);
});

test("a patch that does not apply names itself and the hunk", async () => {
  const repo = mailed();
  const [one, two, three] = repo.mails("out");
  const inbox = repo.mbox(one, two.replace("-    32    %2", "-    32    %8"), three);
  const { status, stderr } = await nirvet(["replay", inbox, ...repo.flags]);
  expect(stderr).toContain(`inbox:${one.split("\n").length}: "${SUBJECTS[1]}" does not apply`);
  expect(stderr).toMatch(/hunk 1 of passes\/a does not match\n@@ -\d+[^]*%8/);
  expect([status, repo.builds()]).toEqual([2, []]);
});

test("an incomplete or mixed series is refused", async () => {
  const repo = mailed();
  const [cover, one, two, three] = repo.mails("out", "--cover-letter");
  const complaint = async (source: string) => (await nirvet(["replay", source, ...repo.flags])).stderr;
  expect(await complaint(repo.mbox(cover))).toContain("no patch here");
  expect(await complaint(repo.mbox(one, two, three, two.replace("break", "mend")))).toContain("both patch 2/3");
  expect(await complaint(repo.mbox(one, two, three, two.replace(" 2/3] [wip]", "]")))).toContain("is not one of");
  rmSync(repo.at(`out/${readdirSync(repo.at("out"))[2]}`));
  expect(await complaint(repo.at("out"))).toContain("patch 2/3 of version 1 is missing");
});

test("an empty commit is a step that changes nothing, unless its mail is cut off", async () => {
  const repo = makeRepo();
  repo.git("commit", "--allow-empty", "--message=empty");
  repo.change("break it", times3);
  const mails = `${repo.git("format-patch", "--always", "--stdout", "base")}\n`;
  writeFileSync(repo.at("inbox"), mails);
  const { results } = await repo.run("replay", repo.at("inbox"), "--base", "base");
  expect(results.map(brief)).toEqual(["1 a identical", "2 a differs"]);
  writeFileSync(repo.at("inbox"), mails.replace(/^-- \n.*\n/m, ""));
  expect((await nirvet(["replay", repo.at("inbox"), ...repo.flags])).stderr).toContain(
    "patch 1/2 of version 1 is missing",
  );
});
