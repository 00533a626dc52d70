import { expect, test } from "vitest";
import { check } from "../../src/check/check.js";
import { run } from "../../src/explain/run.js";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { printShader } from "../../src/nir/syntax/print.js";
import { instrsOf } from "../../src/nir/tree/traverse.js";
import { reduce } from "../../src/reduce/index.js";
import { validate } from "../../src/targets/index.js";
import { halving, integers, load, text, uniform } from "./shaders.js";

const SLOW = 60_000;
const reduced = (before: string, after: string) => reduce(parseShader(before), parseShader(after), { solver: false });
const operations = (shader) => instrsOf(shader).flatMap((it) => (it.kind === "alu" ? [it.op] : []));

const chain = (from: number, start: number, length: number) =>
  Array.from(
    { length },
    (_, i) => `32 %${start + i} = ${["iadd", "ixor", "isub"][i % 3]} %${i ? start + i - 1 : from}, %${2 + (i % 2)}`,
  ).join("\n");

/** The bug lies under a branch, between two long computations and beside a second output. */
const large = (bug: string) =>
  integers(`${chain(1, 1000, 300)}
1 %4 = ine %1, %2
if %4 {
block b1:
${bug}
} else {
block b2:
}
block b3:
32 %6 = phi b1: %5, b2: %3
${chain(6, 2000, 300)}
32 %7 = deref_var &other (shader_out int)
@store_deref (%7, %1150) (wrmask=x, access=none)
32 %9 = mov %2299`).replace(
    "decl_function",
    "decl_var shader_out INTERP_MODE_NONE none int other (FRAG_RESULT_DATA1.x, 1, 0)\ndecl_function",
  );

test(
  "cuts hundreds of instructions down to the changed one and its surroundings",
  async () => {
    const result = await reduced(large("32 %5 = imax %1299, %3"), large("32 %5 = umax %1299, %3"));
    const { before, after, outcome, complete } = result;
    expect([outcome.verdict, outcome.counterexample?.observable, complete]).toEqual(["differs", "output colour", true]);
    expect([validate(before), validate(after)]).toEqual([[], []]);
    expect(Math.max(instrsOf(before).length, instrsOf(after).length)).toBeLessThanOrEqual(15);
    expect(printShader(before)).not.toContain("other");
    // Undoing the bug leaves no difference, so the reduction made none up.
    const mended = parseShader(printShader(after).replace("umax", "imax"));
    expect((await check(before, mended, { solver: false })).verdict).toBe("identical");
  },
  SLOW,
);

test(
  "keeps the pattern that a wrong rewrite matched",
  async () => {
    const pattern = "32 %4 = iabs %1\n32 %5 = ishr %4, %2\n";
    const { before, after } = await reduced(
      integers(`${pattern}32 %9 = iabs %5`),
      integers(`${pattern}32 %9 = mov %5`),
    );
    expect(operations(before)).toEqual(["iabs", "ishr", "iabs"]);
    expect(operations(after).slice(0, 2)).toEqual(["iabs", "ishr"]);
  },
  SLOW,
);

test(
  "keeps a loop whose unrolling is wrong, and what each side computes",
  async () => {
    const buffer = "ssbo INTERP_MODE_NONE none int sum (~0, 0, 0)";
    const compute = (body: string) =>
      text(
        "COMPUTE",
        uniform("int", "a") + buffer,
        `${load(1, "int", "a")}32 %2 = deref_var &sum (ssbo int)\n${body}`,
        "workgroup_size: 1, 1, 1\n",
      );
    const add = (id: number) =>
      `32 %${id} = @load_deref (%2) (access=none)\n32 %${id + 1} = iadd %${id}, %1\n@store_deref (%2, %${id + 1}) (wrmask=x, access=none)\n`;
    const loop = compute(`32 %3 = load_const (0x00000000)
32 %4 = load_const (0x00000001)
32 %5 = load_const (0x00000003)
loop {
block b1:
32 %6 = phi b0: %3, b4: %8
1 %7 = ige %6, %5
if %7 {
block b2:
break
} else {
block b3:
}
block b4:
${add(10)}32 %8 = iadd %6, %4
}
block b5:`);
    const { before, after, outcome } = await reduced(loop, compute(add(10) + add(20)));
    const sums = [before, after].map((shader) => run(shader, { set: { a: "5", sum: "1" } }).effects[0].value);
    expect(sums).toEqual(["0x00000010 (16)", "0x0000000b (11)"]);
    expect(outcome.counterexample).toMatchObject({
      path: { before: "b0 (b1 b3 b4)x3 b1 b2 b5", after: "b0" },
      parting: { how: "only before runs", before: { result: "0x00000003 (3)" } },
    });
  },
  SLOW,
);

test("follows an observable that loses its name with the dead code", async () => {
  const lowered = (op: string) =>
    text(
      "VERTEX",
      `${uniform("int", "a")}shader_out INTERP_MODE_FLAT none int shade (VARYING_SLOT_VAR0.x, 0, 0)`,
      `${load(1, "int", "a")}32 %2 = ${op} %1
32 %3 = deref_var &shade (shader_out int)
32 %4 = load_const (0x00000000)
@store_output (%2, %4) (base=0, wrmask=x, component=0, src_type=int32, io location=VARYING_SLOT_VAR0 slots=1)`,
    );
  const { before, outcome, complete } = await reduced(lowered("iabs"), lowered("ineg"));
  expect([instrsOf(before).length, outcome.verdict, complete]).toEqual([5, "differs", true]);
});

test("leaves a pair that does not differ as it is", async () => {
  const { before, outcome } = await reduced(halving("idiv"), halving("idiv"));
  expect([outcome.verdict, operations(before)]).toEqual(["identical", ["idiv", "ixor", "iadd"]]);
});
