import { execFileSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { readCorpus } from "../../src/sources/git/corpus.js";
import { plainPath } from "../../src/sources/git/plain-path.js";
import { scratch } from "../cli/nir.js";

test("a corpus has every file that matches, whatever its name", async () => {
  const at = scratch({ "a\nb/\nc.frag": "", "d.frag": "", "e.frag": "", "f.txt": "", ".g.frag": "" });
  const files = await readCorpus(at("."), ["**/*.frag", "!**/e.*"]);
  expect(files.map(({ name }) => name)).toEqual(["a\nb/\nc.frag", "d.frag"]);
});

test.each([
  ["a dangling link", (file) => symlinkSync("nowhere", file), "leads to nothing"],
  ["a pipe", (file) => execFileSync("mkfifo", [file]), "neither a file nor a folder"],
])("%s in a corpus is refused", async (_, make, why) => {
  const at = scratch({ "a.frag": "" });
  make(at("b"));
  await expect(readCorpus(at("."), "**/*.frag")).rejects.toThrow(why);
});

test.each(["$(x)/a.frag", "x/$(a) b.frag"])("the plain path of %s leads to it and its neighbours", (name) => {
  const at = scratch({ [name]: "shader", [path.join(name, "../common.h")]: "header" });
  const file = plainPath(at(name), at("."));
  expect(path.relative(at("."), file)).toMatch(/^[\w/-]+\.frag$/);
  expect(plainPath(at(name), at("."))).toBe(file);
  expect([file, path.join(file, "../common.h")].map((it) => readFileSync(it, "utf8"))).toEqual(["shader", "header"]);
});
