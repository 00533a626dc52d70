import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { folderOf, PREAMBLE } from "../modelled/fixture.js";
import { MAIN, nir, scratch } from "./nir.js";

const spawn = (args, input?, nodeArgs = []) =>
  spawnSync(process.execPath, [...nodeArgs, MAIN, ...args], {
    input,
    encoding: "utf8",
  });

test("the program reads standard input and exits with the answer", () => {
  const { status, stdout } = spawn(["check", scratch({ a: nir("iadd", 1) })("a"), "-", "--json"], nir("iadd", 2));
  expect(JSON.parse(stdout).results).toMatchObject([{ verdict: "differs", file: "(standard input)" }]);
  expect(status).toBe(1);
});

test("an uncaught exception exits 125, not Node's 1", () => {
  const at = scratch({
    "a.nir": nir("iadd", 1),
    "sabotage.mjs": `process.stdout.write = () => setImmediate(() => { throw new Error("oops"); });`,
  });
  const { status, stderr } = spawn(["check", at("a.nir"), at("a.nir")], "", ["--import", at("sabotage.mjs")]);
  expect([status, stderr]).toEqual([125, "nirvet: internal error: oops\n"]);
});

function replayTransform(body) {
  const yaml = `${PREAMBLE}  - { subject: x, stages: { opt: x.js }, declares: preserves }\n`;
  return spawn(["replay", folderOf(yaml, { "x.js": `export default () => { ${body} };` }), "--json", "--jobs", "1"]);
}

test("a transform that exits gives 125", { timeout: 60_000 }, () => {
  expect(replayTransform("process.exit(0)")).toMatchObject({
    status: 125,
    stderr: expect.stringContaining("called process.exit(0)"),
  });
});

test("a transform that prints leaves the JSON whole", { timeout: 60_000 }, () => {
  const { stdout, stderr } = replayTransform(`console.log("one"); process.stdout.write("two")`);
  expect(JSON.parse(stdout).results).toMatchObject([{ verdict: "identical" }]);
  expect(stderr).toContain("one\ntwo");
});
