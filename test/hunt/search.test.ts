import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Guide } from "../../src/hunt/guide.js";
import { generateProgram } from "../../src/hunt/generate/program.js";
import { BrokenBuild, hunt } from "../../src/hunt/hunt.js";
import { huntReport } from "../../src/report/hunt.js";
import { styleOf } from "../../src/report/style.js";
import { nirvet, scratch } from "../cli/nir.js";
import { atomicsVanish, checker, continueBreaks, fakeBuilds, fakeDriver, maxCrashes } from "./fake-mesa.js";

function search(drivers, programs: number) {
  const settings = { checker, budget: { seconds: 3600, programs }, seed: 1, jobs: 1, folder: scratch({})("out") };
  return hunt(fakeBuilds(...drivers), { ...settings, isRange: drivers.length > 1 });
}

test("a sound build gives no finding, and only what it offers is generated", async () => {
  const found = await search([fakeDriver()], 20);
  expect(found).toMatchObject({ results: [], programs: 20, suspects: 0, features: ["compute", "buffers"] });
  expect(huntReport(found, styleOf({}))).toMatch(/^No fault found\.\n\n20 programs ran/);
});

test("failures with one cause are reduced to one small test", async () => {
  const { results, suspects } = await search([fakeDriver(atomicsVanish)], 8);
  expect(suspects).toBeGreaterThan(1);
  expect(results).toMatchObject([{ symptom: "wrong", constructs: ["atomic"], count: suspects }]);
  const text = readFileSync(results[0].files[0], "utf8");
  expect(/void main\(\)\n\{\n([^}]*)\}\n\n\[test\]/.exec(text)![1]).toMatch(/^ {4}atomic\w+\(.*\);\n$/);
  expect(text).toMatch(/^probe ssbo int 0 \d+ == /m);
});

test("a crash is reduced once, and counted every time", async () => {
  const { results, suspects } = await search([fakeDriver(maxCrashes)], 8);
  expect(suspects).toBeGreaterThan(1);
  expect(results).toMatchObject([{ symptom: "crash", message: "no max", count: suspects }]);
});

test("in a range, the base's own bugs are left out, and a new one is bisected to its commit", async () => {
  const [old, worse] = [fakeDriver(atomicsVanish), fakeDriver(atomicsVanish, continueBreaks)];
  const found = await search([old, undefined, old, worse, worse], 300);
  expect(found.results).toMatchObject([
    { constructs: expect.arrayContaining(["continue"]), commits: [{ subject: "commit 3" }] },
  ]);
  expect(huntReport(found, styleOf({}))).toContain('Fixes: 333333333333 ("commit 3")');
});

test("a range's programs that change the NIR are kept as a corpus", async () => {
  const { reach, results } = await search([fakeDriver(), fakeDriver((it) => it)], 60);
  expect(results).toEqual([]);
  expect(readdirSync(reach!.corpus!)).toHaveLength(4);
});

test("an end of the range that does not build stops the search", async () => {
  await expect(search([fakeDriver(), undefined], 1)).rejects.toThrow(BrokenBuild);
});

test("the guide keeps just the programs that reach changed lines, and adds up what ran", async () => {
  const tests = [0, 1, 2].map((seed) => ({ program: generateProgram(seed, new Set()), trials: [] }));
  let last = [];
  const driver = { ...fakeDriver(), run: async (some) => ((last = some), []) };
  const guide = new Guide(driver, driver, async (work) => {
    await work();
    return [{ file: "a.c", ...(last.includes(tests[1]) ? { ran: [7], missed: [9] } : { ran: [], missed: [7, 9] }) }];
  });
  await guide.learn(tests);
  expect(guide.tests).toEqual([tests[1]]);
  expect([guide.files, guide.hasReachedAll]).toEqual([[{ file: "a.c", ran: [7], missed: [9] }], false]);
});

test.each([
  [["--minutes", "0"], "It must be a number above 0"],
  [["--corpus", "shaders"], "unknown option '--corpus'"],
  [["--repo", "no/such/folder"], "no such folder"],
])("hunt %j is bad usage", async (args, message) => {
  expect(await nirvet(["hunt", ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
