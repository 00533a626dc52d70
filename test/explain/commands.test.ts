import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { json, nirvet, scratch } from "../cli/nir.js";
import { colour, halving, lineOf, output, text, uniform } from "./shaders.js";

vi.setConfig({ testTimeout: 60_000 });

const [before, after] = [halving("idiv"), halving("ishr")];
const log = `${before}\nnir_opt_cse\n${before}\nnir_opt_algebraic\n${after}`;

async function saved() {
  const at = scratch({ before, after, log });
  const result = await nirvet(["replay", at("log"), "--no-solver", "--save", at("saved")]);
  return { at, ...result, file: at("saved/test.frag.step-2.json") };
}

describe("a saved counterexample", () => {
  test("is shown with the line in the log, and replays with a trace on either side", async () => {
    const { at, status, stdout, file } = await saved();
    expect(status).toBe(1);
    expect(stdout).toContain(`after   32 %5 = ishr %1, %4 (0x1)  (line ${lineOf(log, "ishr")})`);
    expect(stdout).toContain(`Saved ${file}`);
    const traced = await nirvet(["run", at("after"), "--input", file, "--trace"]);
    expect(traced.stdout).toContain("the counterexample's after");
    expect(traced.stdout).toMatch(new RegExp(`${lineOf(after, "ishr")}  32 %5 = ishr .* 0xffffffff \\(-1\\)`));
    const { results } = await json("run", at("log"), "--step", "1", "--input", file);
    expect(results).toMatchObject([{ side: "before", effects: [{ value: "0x00000000 (0)" }] }]);
  });

  test("follows an edit of its inputs, and --set overrides them", async () => {
    const { at, file } = await saved();
    writeFileSync(file, readFileSync(file, "utf8").replace('"bits": "0xffffffff"', '"bits": "0x8"'));
    const value = async (...more: string[]) =>
      (await json("run", at("after"), "--input", file, ...more)).results[0].effects[0].value;
    expect([await value(), await value("--set", "a=-6")]).toEqual(["0x00000004 (4)", "0xfffffffd (-3)"]);
  });

  test.each([
    ["not JSON", (it: string) => it.slice(0, 40)],
    ["reads format 1", (it: string) => it.replace('"format": 1', '"format": 2')],
    ["inputs.0.bits", (it: string) => it.replace('"bits": "0xffffffff"', '"bits": "minus one"')],
    ["for a vertex shader", (it: string) => it.replaceAll('"fragment"', '"vertex"')],
  ])("is refused with its name when it is bad: %s", async (cause, spoil) => {
    const { at, file } = await saved();
    writeFileSync(file, spoil(readFileSync(file, "utf8")));
    const { status, stderr } = await nirvet(["run", at("after"), "--input", file]);
    expect([status, stderr.includes(file), stderr.includes(cause)]).toEqual([2, true, true]);
  });

  test("stays in its folder whatever the shader is called, and a folder that cannot be made loses no answer", async () => {
    const evil = (source: string) => source.replace("name: test", "name: ../../\x1b[2Jx");
    const at = scratch({ before: evil(before), after: evil(after) });
    const check = (folder: string) => nirvet(["check", at("before"), at("after"), "--no-solver", "--save", at(folder)]);
    expect((await check("out")).stdout).not.toContain("\x1b");
    expect(readdirSync(at("out"))).toEqual([expect.stringMatching(/^\w[\w.-]*\.json$/)]);
    expect(await check("before/out")).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("differs"),
      stderr: expect.stringContaining("cannot write it"),
    });
  });
});

describe("run --set", () => {
  const tinted = text(
    "FRAGMENT",
    uniform("vec2", "tint") + colour("float"),
    `32 %1 = deref_var &tint (uniform vec2)\n32x2 %2 = @load_deref (%1) (access=none)\n32 %3 = fadd %2.x, %2.y\n${output(3, "float")}`,
  );
  const set = (...settings: string[]) =>
    nirvet(["run", scratch({ tinted })("tinted"), ...settings.flatMap((it) => ["--set", it])]);

  test.each([
    [["tint=1,0.5"], "1.5"],
    [["tint=2"], "4.0"],
    [["uniform tint.y=0x40400000", "tint=1"], "4.0"],
  ])("%j gives %s", async (settings, sum) => {
    expect((await set(...settings)).stdout).toMatch(new RegExp(`output colour = 0x\\w+ \\(${sum}\\)`));
  });

  test.each([
    ["int", "0x00000005 (5)"],
    ["float", "0x40a00000 (5.0)"],
  ])("a lowered uniform that is only copied is set as the declared %s", async (type, value) => {
    const copy = text(
      "COMPUTE",
      uniform(type, "b"),
      `32 %1 = load_const (0x00000000)
32 %2 = @load_ubo_vec4 (%1, %1) (access=none, base=0, component=0)
@store_ssbo (%2, %1, %1) (wrmask=x, access=none, align_mul=4, align_offset=0)`,
      "first_ubo_is_default_ubo: true\n",
    );
    expect((await nirvet(["run", scratch({ copy })("copy"), "--set", "b=5"])).stdout).toContain(`b = ${value}`);
  });

  test.each([
    ["tnit=1", "uniform tint.x, uniform tint.y"],
    ["tint=red", 'cannot be "red"'],
    ["tint.x=0x100000000", "fits 32 bits"],
    ["tint.x=1,2", "too many values"],
    ["covered pixels=0", "above 0"],
    ["tint", "NAME=VALUE"],
  ])("%s is bad usage", async (setting, message) => {
    expect(await set(setting)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });
});

test("diff shows two dumps or a step of a log, and only as text", async () => {
  const at = scratch({
    before,
    renumbered: before.replaceAll("%5", "%55"),
    log,
    evil: before.replace("name: test", "name: a\x07\u202eb"),
  });
  expect(await nirvet(["diff", at("before"), at("renumbered")])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^No change/),
  });
  const { stdout } = await nirvet(["diff", at("log"), "--step", "algebraic", "-U0"]);
  expect(stdout).toMatch(new RegExp(`${lineOf(log, "ishr")} \\+ +32 %5 = ishr`));
  expect(stdout).not.toContain("iadd");
  expect((await nirvet(["diff", at("before"), at("evil")])).stdout).toContain("name: a\\u0007\\u202eb");
  expect((await nirvet(["diff", at("before")])).status).toBe(2);
});

test("reduce finds the step in a log and writes a pair that check and run take", async () => {
  const at = scratch({ log });
  const { status, results } = await json("reduce", at("log"), "--no-solver", "-o", at("small"));
  expect([status, results[0].step.name, results[0].instructions]).toEqual([
    0,
    "nir_opt_algebraic",
    { original: [12, 12], reduced: [6, 6] },
  ]);
  const pair = [at("small/before.nir"), at("small/after.nir")];
  expect((await nirvet(["check", ...pair, "--no-solver"])).status).toBe(1);
  expect((await json("run", pair[1], "--input", at("small/counterexample.json"))).results[0].side).toBe("after");
  expect(await nirvet(["reduce", ...pair, "-o", at("small")])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("would overwrite"),
  });
  expect(await nirvet(["reduce", pair[0], pair[0]])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("the verdict is identical"),
  });
});
