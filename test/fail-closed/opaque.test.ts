import { describe, expect, test } from "vitest";
import type { Purity } from "../../src/index.js";
import { compute, judge, PROVED, store, uniform, unknown } from "./pairs.js";

const inputs = [uniform("%x"), uniform("%y", 4)];
const call = (result: string, operand: string, indices = "(base=0)") =>
  `32 ${result} = @invented (${operand}) ${indices}`;
const [first, second] = [call("%a", "%x"), call("%b", "%y")];
const both = ["32 %d = isub %a, %b", store("%d")];
const NAMED = unknown("unsupported", "invented");

const judgeAs = (purity: Purity | undefined, before: string[], after: string[]) =>
  judge(compute([...inputs, ...before]), compute([...inputs, ...after]), {
    intrinsics: purity && { invented: purity },
  });

describe.each([undefined, "effect", "eliminable", "reorderable"] as const)("an intrinsic flagged %s", (purity) => {
  test("does not stop the proof of a step that leaves it alone", async () => {
    const around = (doubling: string) => [`32 %t = ${doubling}`, call("%a", "%t"), store("%a")];
    expect(await judgeAs(purity, around("imul %x, #2"), around("ishl %x, #1"))).toMatch(PROVED);
  });

  test("is named when its operand changes", async () => {
    expect(await judgeAs(purity, [first, store("%a")], [call("%a", "%y"), store("%a")])).toMatch(NAMED);
  });

  test("is named when its index changes", async () => {
    expect(await judgeAs(purity, [first, store("%a")], [call("%a", "%x", "(base=1)"), store("%a")])).toMatch(NAMED);
  });

  const isFree = purity === "eliminable" || purity === "reorderable";

  test(`${isFree ? "may" : "may not"} be removed when unused`, async () => {
    expect(await judgeAs(purity, [first, store("%y")], [store("%y")])).toMatch(isFree ? PROVED : NAMED);
  });

  test(`${isFree ? "may" : "may not"} trade places with another`, async () => {
    expect(await judgeAs(purity, [first, second, ...both], [second, first, ...both])).toMatch(isFree ? PROVED : NAMED);
  });

  test(`${purity === "reorderable" ? "may" : "may not"} move across a store`, async () => {
    const [write, use] = [store("%y", "#4"), store("%a")];
    const found = await judgeAs(purity, [first, write, use], [write, first, use]);
    expect(found).toMatch(purity === "reorderable" ? PROVED : NAMED);
  });
});

test("an opcode without a model is a function of its operands", async () => {
  const shader = (doubling: string) =>
    compute([...inputs, `32 %t = ${doubling}`, "32 %a = invented %t, %y", store("%a")]);
  expect(await judge(shader("imul %x, #2"), shader("ishl %x, #1"))).toMatch(PROVED);
  expect(await judge(shader("imul %x, #2"), shader("ishl %x, #2"))).toMatch(NAMED);
});

test("a wrong value beside an opaque effect is still found", async () => {
  const shader = (op: string) => compute([...inputs, "@invented (%x)", `32 %v = ${op} %x, %y`, store("%v")]);
  expect(await judge(shader("iadd"), shader("isub"))).toMatch(/^differs: ssbo 0 at byte 0/);
});
