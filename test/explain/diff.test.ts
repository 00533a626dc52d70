import fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalText } from "../../src/nir/diff/canonical.js";
import { alignedDiff, hunksOf, numberedLike, unifiedDiff } from "../../src/nir/diff/diff.js";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { integers, lineOf } from "./shaders.js";

const changes = (before: string, after: string) =>
  alignedDiff(parseShader(before), parseShader(after)).filter(({ kind }) => kind !== "same");
const brief = (before: string, after: string) =>
  changes(before, after).map(({ kind, text }) => `${kind} ${text.trim()}`);

const renumbered = (source: string) =>
  source.replace(/%(\d+)/g, (_, id) => `%${20000 - Number(id)}`).replace(/\bb([1-9])/g, (_, id) => `b1${id}`);

const branching = integers(`1 %4 = ilt %1, %2
if %4 {
block b1:
32 %5 = iadd %1, %3
} else {
block b2:
}
block b3:
32 %6 = phi b1: %5, b2: %2
32 %9 = imul %6, %6`);

test("renumbered values and blocks are no change", () => {
  expect(changes(branching, renumbered(branching))).toEqual([]);
});

test("nor is a temporary's suffix", () => {
  const using = (name: string) =>
    integers(`32 %4 = deref_var &${name} (shader_temp int)\n32 %9 = @load_deref (%4) (access=none)`).replace(
      "decl_function",
      `decl_var shader_temp INTERP_MODE_NONE none int ${name}\ndecl_function`,
    );
  expect(changes(using("t#3"), using("t#8"))).toEqual([]);
});

test("a replaced instruction keeps its number, so that its users do not change", () => {
  const after = renumbered(`\n\n${branching.replace("iadd", "isub")}`);
  expect(changes(branching, after)).toEqual([
    { kind: "removed", text: "        32 %5 = iadd %1, %3", beforeLine: lineOf(branching, "iadd") },
    { kind: "added", text: "        32 %5 = isub %1, %3", afterLine: lineOf(after, "isub") },
  ]);
});

test("an operand that changed is a change, and a new value gets a new number", () => {
  const after = branching.replace("32 %9 = imul %6, %6", "32 %7 = ineg %1\n32 %9 = imul %6, %7");
  expect(brief(branching, renumbered(after))).toEqual([
    "removed 32 %9 = imul %6, %6",
    "added 32 %9901 = ineg %1",
    "added 32 %9 = imul %6, %9901",
  ]);
});

test("hunks hold the changes and their context", () => {
  const rows = alignedDiff(parseShader(branching), parseShader(branching.replace("ilt", "ult").replace("imul", "ior")));
  expect([1, 10].map((context) => hunksOf(rows, context).length)).toEqual([2, 1]);
  expect(unifiedDiff(hunksOf(rows, 0))).toMatch(
    /^@@ -(\d+),1 \+\1,1 @@\n- +1 %4 = ilt %1, %2\n\+ +1 %4 = ult %1, %2\n@@/,
  );
});

test("aligning never changes a shader, and shows a change exactly when there is one", () => {
  const instruction = fc.tuple(fc.constantFrom("iadd", "imul"), fc.nat(), fc.nat());
  const shader = fc.array(instruction, { maxLength: 8 }).map((list) => {
    const value = (n: number, known: number) => (n % (known + 2) < 2 ? 1 + (n % (known + 2)) : 8 + (n % (known + 2)));
    const lines = list.map(([op, a, b], i) => `32 %${10 + i} = ${op} %${value(a, i)}, %${value(b, i)}\n`);
    return parseShader(integers(`${lines.join("")}32 %9 = mov %${list.length ? 9 + list.length : 1}`));
  });
  const holds = (before, after) => {
    expect(canonicalText(numberedLike(before, after))).toBe(canonicalText(after));
    expect(hunksOf(alignedDiff(before, after)).length === 0).toBe(canonicalText(before) === canonicalText(after));
  };
  fc.assert(fc.property(shader, shader, holds), { seed: 1, numRuns: 60 });
});
