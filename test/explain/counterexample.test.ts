import { describe, expect, test } from "vitest";
import { pathText } from "../../src/explain/trace-steps.js";
import {
  colour,
  counterexample,
  halving,
  inputsOf,
  integers,
  lineOf,
  load,
  output,
  replayed,
  text,
  uniform,
} from "./shaders.js";

const [divides, shifts] = [halving("idiv"), halving("ishr")];

const branching = (test: string) =>
  integers(`32 %4 = load_const (0x00000007)
1 %5 = ${test} %1, %2
if %5 {
block b1:
32 %6 = iadd %3, %4
} else {
block b2:
}
block b3:
32 %9 = phi b1: %6, b2: %3`);

const stores = (first: string) =>
  text(
    "FRAGMENT",
    `${uniform("int", "a")}${uniform("int", "b", 1)}ssbo INTERP_MODE_NONE none int mark (~0, 0, 0)`,
    `${load(1, "int", "a")}${load(2, "int", "b")}
32 %3 = deref_var &mark (ssbo int)
${first}
1 %4 = ilt %2, %1
@terminate_if (%4)
@store_deref (%3, %2) (wrmask=x, access=none)`,
  );
const FIRST_STORE = "@store_deref (%3, %1) (wrmask=x, access=none)";

const killing = (op: string) => integers(`1 %4 = ${op} %1, %2\n@terminate_if (%4)\n32 %9 = mov %3`);

const sampling = (op: string) =>
  text(
    "FRAGMENT",
    uniform("sampler2D", "albedo") + colour("float"),
    `32 %1 = deref_var &albedo (uniform sampler2D)
32 %2 = load_const (0x00000000)
32x2 %3 = (int32)txs %1 (texture_deref), %2 (lod)
32 %4 = i2f32 %3.x
32x2 %5 = load_const (0x3e99999a, 0x3f333333)
32x4 %6 = (float32)txl %1 (texture_deref), %1 (sampler_deref), %5 (coord), %2 (lod)
32 %7 = fmul %4, %6.${op}
${output(7, "float")}`,
  );

describe("shrinking", () => {
  test.each([0, 1, 2, 77])(
    "finds the plainest input from seed %i, and leaves out what does not matter",
    async (seed) => {
      const found = await counterexample(divides, shifts, { seed });
      expect(inputsOf(found)).toEqual({ "uniform a": "-1" });
      expect(found).toMatchObject({ observable: "output colour", before: "0x00000000 (0)", after: "0xffffffff (-1)" });
      expect(await counterexample(divides, shifts, { seed })).toEqual(found);
    },
  );

  test("keeps a zero that the results depend on", async () => {
    const found = await counterexample(integers("32 %9 = iadd %1, %2"), integers("32 %9 = isub %1, %2"));
    expect(inputsOf(found)).toEqual({ "uniform a": "0", "uniform b": "1" });
  });

  test("does not move on to inputs on which before is undefined", async () => {
    const guarded = (result: string) =>
      integers(
        `32 %4 = undefined\n32 %5 = load_const (0x00000005)\n1 %6 = ilt %5, %1\n32 %9 = bcsel %6, ${result}, %4`,
      );
    expect(inputsOf(await counterexample(guarded("%1"), guarded("%5")))).toEqual({ "uniform a": "6" });
  });

  test("treats the halves of a 64-bit input as one value", async () => {
    const wide = (op: string) =>
      text(
        "FRAGMENT",
        uniform("double", "d") + colour("float"),
        `${load(1, "double", "d", 64)}64 %2 = ${op} %1\n32 %3 = f2f32 %2\n${output(3, "float")}`,
      );
    const found = await counterexample(wide("fabs"), wide("mov"));
    expect(found.inputs).toMatchObject([{ name: "uniform d", bits: "0xbff0000000000000", value: "-1.0" }]);
    expect(replayed(wide("mov"), found).effects[0].value).toBe("0xbf800000 (-1.0)");
  });

  test("names a texture as the shader does", async () => {
    expect(Object.keys(inputsOf(await counterexample(sampling("x"), sampling("y"))))).toContain(
      "width of texture albedo",
    );
  });

  test("says which sample of how many, in as few as show it", async () => {
    const perSample = (body: string) =>
      text(
        "FRAGMENT",
        colour("int"),
        `32 %1 = @load_sample_id\n32 %2 = load_const (0x00000001)\n${body}\n${output(3)}`,
        "uses_sample_shading: true\n",
      );
    const found = await counterexample(perSample("32 %3 = mov %1"), perSample("32 %3 = iand %1, %2"));
    expect(found.lane).toBe("pixel 0, sample 2 of 4");
    expect(inputsOf(found)).toEqual({ "samples per pixel": "4", "coverage of pixel 0": "samples 2" });
  });
});

describe("where the sides part", () => {
  test("is the instruction that changed, with its operands and line, and not the store", async () => {
    expect((await counterexample(divides, shifts)).parting).toMatchObject({
      before: { text: "32 %5 = idiv %1, %4 (0x2)", line: lineOf(divides, "idiv"), result: "0x00000000 (0)" },
      after: { line: lineOf(shifts, "ishr"), operands: [{ name: "%1", value: "0xffffffff (-1)" }] },
    });
  });

  test("passes over a correct change further down", async () => {
    const before = integers("32 %4 = imax %1, %2\n32 %5 = ineg %4\n32 %9 = iadd %3, %5");
    const after = integers("32 %4 = umax %1, %2\n32 %5 = ineg %4\n32 %9 = iadd %5, %3");
    expect((await counterexample(before, after)).parting?.after?.text).toContain("umax");
  });

  test("is the condition when the paths differ", async () => {
    const found = await counterexample(branching("ilt"), branching("ult"));
    expect([found.path?.before, found.path?.after].sort()).toEqual(["b0 b1 b3", "b0 b2 b3"]);
    expect([found.parting?.before?.text, found.parting?.after?.text]).toEqual([
      "1 %5 = ilt %1, %2",
      "1 %5 = ult %1, %2",
    ]);
  });

  test("is the store that is gone", async () => {
    const { parting } = await counterexample(stores(FIRST_STORE), stores(""));
    expect(parting).toMatchObject({ how: "only before runs", before: { text: FIRST_STORE }, after: undefined });
  });

  test("is the condition of a kill", async () => {
    const found = await counterexample(killing("ilt"), killing("ult"));
    expect(found).toMatchObject({ observable: "coverage", parting: { after: { text: "1 %4 = ult %1, %2" } } });
  });

  test("a path folds its repeats", () => {
    expect(pathText([0, 1, 2, 1, 2, 1, 2, 1, 3])).toBe("b0 (b1 b2)x3 b1 b3");
  });
});

describe("on one dump alone, a counterexample gives that side's value", () => {
  const byAddress = (op: string, base: number) =>
    text(
      "FRAGMENT",
      uniform("int", "a", base) + uniform("int", "b", 1 - base) + colour("int"),
      `32 %0 = load_const (0x00000000)
32 %1 = @load_uniform (%0) (base=${base}, range=1, dest_type=int32)
32 %2 = @load_uniform (%0) (base=${1 - base}, range=1, dest_type=int32)
32 %3 = ${op} %1, %2
${output(3)}`,
    );
  const byName = text(
    "FRAGMENT",
    uniform("int", "a") + uniform("int", "b", 1) + colour("int"),
    `${load(1, "int", "a")}${load(2, "int", "b")}32 %3 = iadd %1, %2\n${output(3)}`,
  );

  test.each([
    ["when one reads uniforms by name and the other by address", byName, byAddress("isub", 0)],
    ["when the uniforms moved", byAddress("iadd", 0), byAddress("isub", 1)],
    ["when it is whether the fragment is discarded", killing("ilt"), killing("ult")],
    ["when it comes from a texture", sampling("x"), sampling("y")],
    ["when it is memory that one side leaves alone", stores(FIRST_STORE), stores("")],
  ])("%s", async (_, before, after) => {
    const found = await counterexample(before, after, { seed: 5 });
    for (const [side, source] of Object.entries({ before, after })) {
      const report = replayed(source, found);
      expect(report.side).toBe(side);
      expect(report.effects).toContainEqual(expect.objectContaining({ name: found.observable, value: found[side] }));
    }
  });

  test("and a third dump gets the inputs of the same name", async () => {
    const found = await counterexample(byName, byName.replace("iadd", "isub"));
    const report = replayed(byAddress("isub", 1), found);
    expect([report.side, report.effects[0].value]).toEqual([undefined, found.after]);
  });
});
