import { execFileSync } from "node:child_process";
import { lstatSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { Z3Process } from "../../src/prove/solver/z3.js";
import { columns } from "../../src/report/columns.js";
import { findingFor } from "../../src/series/judge.js";
import { parseYaml } from "../../src/sources/modelled/yaml.js";
import { json, nir, nirvet, scratch } from "../cli/nir.js";
import { captureNotices } from "../git/repo.js";

const [one, two, three] = [1, 2, 3].map((constant) => nir("iadd", constant));
const log = `glsl_to_nir\n${one}nir_opt_cse\n${one}`;
const malformed = one.replace("%1, %2", "%1 ? %2");

test.each([
  ["HTML-escaped", log.replaceAll("&", "&amp;"), ":2: this dump is HTML-escaped"],
  ["xz with SHA-256", execFileSync("xz", ["-0", "--check=sha256"], { input: log }), "xz with a SHA-256 check"],
  ["text after gzip", Buffer.concat([gzipSync(log), Buffer.from(`\0${two}`)]), "something else is appended"],
  ["lz4", Buffer.concat([Buffer.from("04224d18", "hex"), Buffer.from(log)]), "an archive (.lz4)"],
  ["the same malformed dump twice", log.replaceAll(one, malformed), ":14:"],
])("%s is bad input, with its cause", async (_, content, why) => {
  const at = scratch({ log, bad: content });
  const refused = { status: 2, stderr: expect.stringContaining(why) };
  expect(await nirvet(["replay", at("log"), at("bad"), "--jobs", "1"])).toMatchObject(refused);
  expect((await nirvet(["check", at("bad"), at("bad")])).status).toBe(2);
});

test("in a folder, an unknown packing is unknown and other files are listed", async () => {
  const packed = brotliCompressSync(log);
  const at = scratch({ "old/a": one, "new/a": one, "old/b": packed, "new/b": packed, "new/notes": "hello" });
  expect(await json("check", at("old"), at("new"))).toMatchObject({
    status: 125,
    results: [{ shader: "a" }, { shader: "b", verdict: "unknown" }],
    notCompared: [{ file: at("new/notes") }],
  });
});

test.each([
  ["replay", "--step", "cse"],
  ["bisect", "--step", "cse"],
  ["replay", "--shader", "GLSL1"],
  ["replay", "--stage", "fragment"],
])("%s refuses a %s that matches nothing beside one that does", async (command, flag, good) => {
  const given = [command, scratch({ log })("log"), flag, good];
  expect((await nirvet(given)).status).toBe(0);
  const stderr = `nirvet: nothing matches ${flag} typo\n`;
  expect(await nirvet([...given, flag, "typo"])).toMatchObject({ status: 2, stderr });
});

test.each(["replay", "bisect"])("--allow-unknown does not pass a %s that compared nothing", async (command) => {
  const cut = `my_pass\n${one.slice(0, -30)}`;
  const at = scratch({ nothing: `glsl_to_nir\n${one}${cut}`, something: log + cut });
  expect((await nirvet([command, at("nothing"), "--allow-unknown"])).status).toBe(125);
  expect((await nirvet([command, at("something"), "--allow-unknown"])).status).toBe(0);
});

test("a check's baseline is about its own files, and an older one gains them", async () => {
  const old = "format: 1\naccept:\n  - { shader: GLSL1.frag, verdict: differs, note: mine }\n";
  const at = scratch({ one, two, three, known: old });
  const notices = captureNotices();
  const check = async (after, ...more) =>
    (await nirvet(["check", at("one"), at(after), "--no-solver", "--baseline", at("known"), ...more])).status;
  expect(await check("two")).toBe(0);
  expect(notices()).toContain("without a source");
  await check("two", "--update-baseline");
  expect(readFileSync(at("known"), "utf8")).toContain("note: mine");
  expect([await check("two"), await check("three")]).toEqual([0, 1]);
  await check("three", "--update-baseline");
  expect([await check("two"), await check("three")]).toEqual([0, 0]);
});

test("--update from a damaged log replaces and removes nothing, nor ever a file that is no snapshot", async () => {
  const at = scratch({
    whole: `${log}a_pass\n${two}b_pass\n${three}`,
    cut: `${log}a_pass\n${three}b_pass\n${two.slice(0, -30)}`,
  });
  const update = (name) => nirvet(["replay", at(name), "--no-solver", "--update", "--snapshots", at("s")]);
  const contents = () =>
    readdirSync(at("s/GLSL1.frag")).map((name) => readFileSync(at(`s/GLSL1.frag/${name}`), "utf8"));
  await update("whole");
  writeFileSync(at("s/GLSL1.frag/c_pass.nir"), contents()[0]);
  const before = contents();
  expect((await update("cut")).stdout).toContain("not replaced");
  expect(contents()).toEqual(before);

  writeFileSync(at("s/GLSL1.frag/b_pass.nir"), "mine");
  expect(await update("whole")).toMatchObject({ status: 2, stderr: expect.stringContaining("not a snapshot") });
  expect(contents()).toContain("mine");
});

test("a report is written through a link", async () => {
  const at = scratch({ log, real: "" });
  symlinkSync(at("real"), at("link"));
  await nirvet(["replay", at("log"), "--markdown", at("link")]);
  expect([lstatSync(at("link")).isSymbolicLink(), readFileSync(at("real"), "utf8")]).toEqual([
    true,
    expect.stringMatching(/^nirvet: /),
  ]);
});

test("a solver that cannot start makes the result unknown", async () => {
  const node = process.execPath;
  onTestFinished(() => void vi.unstubAllGlobals());
  vi.stubGlobal("process", Object.assign(Object.create(process), { execPath: `${node}-missing` }));
  const finding = await new Z3Process().run("(check-sat)").catch(findingFor);
  expect(finding).toMatchObject({
    verdict: "unknown",
    gap: "crashed",
    reason: expect.stringMatching(/^the solver cannot start/),
  });
});

test.each([
  ["options:\n  a: true\n  b: off\n", "3: off is text"],
  ["targets:\n  t: { options: { a: no } }\n", "2: no is text"],
  ['options:\n  discard_is_demote: "no"\n', "2: no is text"],
  ["commits:\n  - subject: nir: foo\n", "2: a value with a colon in it needs quotes"],
  ["commits:\n  - subject: a\n     author: b\n", "3: this key is indented further"],
  ['commits:\n  - subject: "a\n  - subject: b\nname: c\n', "2: Missing closing"],
  ["name: a\nstages: *b\n", "2: no anchor &b"],
])("%j is refused at its line", (text, why) => {
  expect(() => parseYaml(text, "s.yaml")).toThrow(`s.yaml:${why}`);
});

test("columns line up after wide characters and overlong labels", () => {
  const rows = [
    ["abcde", "1"],
    ["修正", "2"],
    ["far too long", "3"],
  ];
  expect(columns(rows, 8)).toEqual(["  abcde  1", "  修正   2", "  far too long\n         3"]);
});
