import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Random } from "../../src/core/random.js";
import { integerFunction } from "../../src/core/primitives/integer.js";
import { applyToKnown } from "../../src/execute/known-bits.js";
import { bisectReport } from "../../src/report/terminal.js";
import { styleOf } from "../../src/report/style.js";
import { bisect } from "../../src/series/bisect.js";
import { replay } from "../../src/series/replay.js";
import { nirvet, scratch } from "../cli/nir.js";
import { check as toyCheck, toy, toySeries } from "../series/toy.js";
import { checkTexts, fragment, input, output } from "./shaders.js";

/** Counts with `step` until `exit` holds, and writes `result`. */
const loop = (exit, step = "32 %next = iadd %i, #1", result = "%n") =>
  fragment(`${input("%x", 0)}
    ${input("%y", 1)}
    32 %n = iand %x, #7
    loop {
      32 %i = phi b0: #0, b4: %next
      ${exit}
      if %done {
        break
      } else {
      }
      ${step}
    }
    ${result.includes("=") ? `${result}\n${output("%r")}` : output(result)}`);

const EQUAL = "1 %done = ieq %i, %n";
const counting = loop(EQUAL);

describe("a loop that provably no longer ends differs", () => {
  test.each([
    ["its counter stands still", loop(EQUAL, "32 %next = iadd %i, #0")],
    ["it steps over its limit", loop(EQUAL, "32 %next = iadd %i, #2")],
    ["its counter goes round short of the limit", loop(EQUAL, "32 %j = iadd %i, #1\n32 %next = umod %j, #7")],
    ["no counter meets its test", loop("1 %done = ult %i, #0")],
    ["an input disables its exit", loop("1 %a = ieq %i, %n\n1 %b = ine %y, #3\n1 %done = iand %a, %b")],
  ])("%s", async (_, after) => {
    const { verdict, reason, counterexample } = await checkTexts(counting, after);
    expect([verdict, reason]).toEqual(["differs", "after never ends on an input on which before does"]);
    expect(counterexample).toMatchObject({ before: "ends", after: "never ends" });
  });
});

test("a wrong value is preferred to a hang, although most inputs hang", async () => {
  const wrong = "1 %rare = ieq %y, #1234\n32 %r = bcsel %rare, #9, %n";
  const { verdict, reason } = await checkTexts(counting, loop(EQUAL, "32 %next = iadd %i, #4", wrong));
  expect([verdict, reason]).toEqual(["differs", expect.stringContaining("is now 0x00000009")]);
});

test("a loop that has only become slow is waited for", async () => {
  const slow = loop("32 %limit = imul %n, #1000\n1 %done = ieq %i, %limit");
  expect((await checkTexts(counting, slow)).verdict).toBe("tested");
});

test("a run that outlasts the budget is shown and saved, and --allow-unknown does not pass it", async () => {
  const at = scratch({ a: counting, b: loop(EQUAL, "32 %next = iadd %i, #-1") });
  const flags = ["--jobs", "1", "--no-solver", "--allow-unknown", "--junit", at("j.xml"), "--save", at("saved")];
  const { status, stdout } = await nirvet(["check", at("a"), at("b"), ...flags]);
  expect(status).toBe(125);
  expect(stdout).toMatch(/^A shader may no longer end[^]*outlasts the budget[^]*byte 0 = 0x[^]*Saved/);
  expect(readFileSync(at("j.xml"), "utf8")).toContain('failures="1"');
});

test("replay and bisect name the commit and the pass of such a run", async () => {
  const check = async (before, after, options) => {
    const outcome = await toyCheck(before, after, options);
    return outcome.verdict === "differs" ? { ...outcome, verdict: "unknown", obstacle: "budget-spent" } : outcome;
  };
  const build = (dumps) =>
    toy(dumps.split(" ").at(-1), { passes: async () => toySeries({ s: dumps }, { 2: { name: "unroll" } }) });
  const series = toySeries({ s: ["a a.1 a.2 a.3", "a a.1 a.2 a.4", "a a.1 b b.1", "a a.1 b b.2"].map(build) });
  const found = { step: { index: 2 }, status: "undecided", pass: { name: "unroll" } };
  expect((await replay(series, { check } as never))[1]).toMatchObject(found);
  const bisection = await bisect(series, { check } as never);
  expect(bisection.undecided).toMatchObject([found]);
  expect(bisectReport(bisection, styleOf({}))).toMatch(
    /may no longer end, first at:\n +step 2, commit 2: s, in unroll/,
  );
});

test("what is known of a result holds of every value that the operands may have", () => {
  const random = new Random(1);
  const ops = ["iadd", "isub", "imul", "iand", "ior", "ixor", "inot", "ishl", "ushr", "ieq", "ult", "ilt"] as const;
  let informative = 0;
  for (let round = 0; round < 6000; round++) {
    const op = random.pick(ops);
    const values = [0, 1].map(() => (random.oneIn(2) ? random.word() : (random.below(40) - 8) >>> 0));
    const known = values.map((value) => {
      const mask = BigInt(random.pick([0xffffffff, 0xff, 0xfffffff0, random.word()]));
      return { bits: BigInt(value) & mask, mask, doubt: 0 };
    });
    const { bits, mask } = applyToKnown(op, known, 32);
    expect(BigInt(integerFunction(op, 32, 32)(values[0], values[1])) & mask, op).toBe(bits);
    if (mask) informative++;
  }
  expect(informative).toBeGreaterThan(3000);
});

test("a dead loop that one build keeps is no hang, however far it counts", async () => {
  const before = fragment(`${input("%x", 0)}\n32 %n = iand %x, #7\n${output("%n")}`);
  expect((await checkTexts(before, loop("1 %done = ige %i, %x"))).verdict).toBe("tested");
  const endless = loop("1 %done = ige %i, %x", "32 %next = iadd %i, #0");
  expect((await checkTexts(before, endless)).verdict).toBe("differs");
});
