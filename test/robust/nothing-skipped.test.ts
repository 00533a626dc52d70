import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { json, nir, scratch } from "../cli/nir.js";

const [one, two] = [nir("iadd", 1), nir("iadd", 2)];

test("check follows links to folders, but not round a loop", async () => {
  const at = scratch({ "old/a": one, "new/a": one, "x/b": one, "y/b": two });
  symlinkSync(at("x"), at("old/linked"));
  symlinkSync(at("y"), at("new/linked"));
  symlinkSync(at("new"), at("y/loop"));
  expect(await json("check", at("old"), at("new"), "--no-solver")).toMatchObject({
    status: 1,
    results: [{ shader: "a" }, { shader: "linked/b", verdict: "differs" }],
  });
});

test("a log that starts inside a dump says so", async () => {
  const whole = `nir_opt_cse\n${one}nir_opt_dce\n${one}`;
  const at = scratch({ whole, headless: one.slice(one.indexOf("%3")) + whole });
  const named = { verdict: "unknown", reason: `the dump at ${at("headless")}:1 is cut off: the log starts inside it` };
  const same = { verdict: "identical" };
  expect(await json("replay", at("headless"))).toMatchObject({ status: 125, results: [named, same] });
  expect(await json("check", at("headless"), at("whole"))).toMatchObject({ status: 125, results: [named, same] });
});

test.each([
  ["alone", "", /validation failed at .*:\d+$/],
  [
    "with its dump",
    ` in ../src/a.c:9\n1 errors:\n${one.replace("%1, %2\n", "$&error: a == b (nir_validate.c:7)\n\n")}Aborted`,
    /: a == b \(nir_validate.c:7\)$/,
  ],
])("Mesa's failed validation, %s, is invalid at that pass", async (_, rest, reason) => {
  const at = scratch({ one, log: `glsl_to_nir\n${one}nir_opt_dce\nNIR validation failed after my_pass${rest}\n` });
  const invalid = { shader: "GLSL1.frag", verdict: "invalid", reason: expect.stringMatching(reason) };
  const results = [{ ...invalid, step: { name: "my_pass" } }];
  expect(await json("replay", at("log"))).toMatchObject({ status: 1, results });
  expect(await json("check", at("one"), at("log"))).toMatchObject({ status: 1, results: [invalid] });
});

test("check names a file in a folder whose NIR it cannot decode", async () => {
  const wide = (text) => Buffer.from(text, "utf16le");
  const at = scratch({ "old/a": one, "new/a": one, "old/b": wide(one), "new/b": wide(two), "new/notes": "hello" });
  expect(await json("check", at("old"), at("new"))).toMatchObject({
    status: 125,
    results: [{ shader: "a" }, { shader: "b", verdict: "unknown", reason: expect.stringContaining("UTF-16") }],
  });
});
