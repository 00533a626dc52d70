// A case is a .nir file beside this one: comment lines that state the expectation, then the two dumps.
//   // expect: differs          the verdict, without the solver
//   // obstacle: new-hazard     for `unknown`, and for no other verdict
//   // reason: coverage         optional; the reason must contain this
//   // with input               optional; an `unknown` that has a counterexample
//   // linked                   optional; linking may have happened between the dumps
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { check } from "../../src/check/check.js";
import { Inquiry } from "../../src/check/inquiry.js";
import { splitLog } from "../../src/nir/logs/log.js";
import { parseShader } from "../../src/nir/syntax/parse.js";

const folder = import.meta.dirname;
const cases = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".nir"));

describe.each(cases.sort())("%s", (name) => {
  const text = readFileSync(path.join(folder, name), "utf8");
  const directive = (key) => new RegExp(`^// ${key}: (.*)$`, "m").exec(text)?.[1];
  const expected = { verdict: directive("expect"), obstacle: directive("obstacle") };

  test.each([0, 1])(`is ${directive("expect")} with seed %i`, async (seed) => {
    const [before, after, ...rest] = splitLog(text, name).map((dump) => parseShader(dump.text, dump));
    expect(rest).toEqual([]);
    const outcome = await check(before, after, { seed, solver: false, linked: /^\/\/ linked$/m.test(text) });
    expect({ verdict: outcome.verdict, obstacle: outcome.obstacle }, outcome.reason).toEqual(expected);
    expect(expected.obstacle !== undefined).toBe(expected.verdict === "unknown");
    expect(outcome.reason).toContain(directive("reason") ?? "");
    expect(outcome.counterexample !== undefined).toBe(outcome.verdict === "differs" || /^\/\/ with input$/m.test(text));
    if (!outcome.regrouped) return;
    // The executor must allow whatever rounding the prover does.
    const { agrees, hazard, inexact } = new Inquiry([before, after], { seed }).test();
    expect({ agrees, hazard, inexact }).toEqual({ agrees: true, hazard: undefined, inexact: true });
  });
});
