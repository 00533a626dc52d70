import { describe, expect, it } from "vitest";
import { followDumps } from "../../src/nir/logs/follow.js";
import { splitLog } from "../../src/nir/logs/log.js";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { printShader } from "../../src/nir/syntax/print.js";
import { formatType, parseType } from "../../src/nir/tree/glsl-type.js";
import { instrsOf } from "../../src/nir/tree/traverse.js";
import type { Shader } from "../../src/nir/tree/types.js";
import { validate } from "../../src/targets/index.js";
import { dump, withoutLines } from "./nir.js";

const func = (name: string, params = "", body = "", attributes = ""): string =>
  `decl_function ${name} (${params})${attributes}\n\nimpl ${name} {\n    block b0:\n${body}\n    block b1:\n}\n\n`;
const program = (body: string, ...others: string[]): string =>
  `shader: MESA_SHADER_COMPUTE\n${func("main", "", `32 %0 = undefined\n${body}`, " (entrypoint)")}${others.join("")}`;

function read(text: string): Shader {
  const shader = withoutLines(parseShader(text));
  expect(validate(shader)).toEqual([]);
  expect(withoutLines(parseShader(printShader(shader)))).toEqual(shader);
  return shader;
}

describe("functions", () => {
  it.each([
    ...["blur(vf2;f1;", "tick(", "(null)", "", "@main(struct-In-vf41;", "Light::shade", "operator()", "r0"],
    ...["lerp<vector<float, 3>, 2>", "scale(float, unsigned int)", "operator new (32)", "main helper"],
  ])("may be called '%s'", (name) => {
    const shader = read(program(`call ${name} %0, k %0`, func(name, "32 return, 32 k", "", " (inline) (8x1x1)")));
    expect(shader.functions[1]).toMatchObject({ name, params: [{ isReturn: true }, {}] });
    expect(shader.functions[1].attributes).toEqual(["inline", "8x1x1"]);
    expect(instrsOf(shader)[1]).toEqual({ kind: "call", callee: name, args: [0, 0] });
  });

  it.each(["r0", "ssa_1", "two words", "Pair<int, 2> p", "return"])("may have a parameter called '%s'", (name) => {
    const shader = read(program(`call f ${name} %0, ${name} %0`, func("f", `32 ${name}, 32 ${name}`)));
    expect(instrsOf(shader)[1]).toEqual({ kind: "call", callee: "f", args: [0, 0] });
  });

  it("are told apart by their parameters' names when they share a name", () => {
    const calling = (param: string): Shader =>
      read(program(`call (null) ${param} %0`, func("(null)", "32 a"), func("(null)", "32 b")));
    expect(instrsOf(calling("b"))[1]).toMatchObject({ callee: calling("b").functions[2].name });
    expect(calling("a")).not.toEqual(calling("b"));
  });

  it("keep a shared name that nothing tells apart", () => {
    const { functions } = read(program("call (null) %0", func("(null)", "32"), func("(null)", "32")));
    expect(functions.map(({ name }) => name)).toEqual(["main", "(null)", "(null)"]);
  });

  it("start another shader in a log when one more of a name appears", () => {
    const [one, two] = [1, 2].map((n) => `nir_opt_dce\n${program("", func("(null)").repeat(n))}`);
    const ids = (log: string): string[] => followDumps(splitLog(log)).map(({ shader }) => shader.id);
    expect(ids(one + two)).toEqual(["shader.comp", "shader-2.comp"]);
    expect(ids(two + one)).toEqual(["shader.comp", "shader.comp"]);
  });
});

describe("variables", () => {
  it.each([
    ["none Seed sampler", "Seed", "sampler", []],
    ["none seed vec4", "seed", "vec4", []],
    ["none vec4 highp", "vec4", "highp", []],
    ["none highp v", "highp", "v", []],
    ["none none v", "none", "v", []],
    ["coherent v", "coherent", "v", []],
    ["none Light the light", "Light", "the light", []],
    ["none Box<Pair<int, 2>, 3>[2] b", "Box<Pair<int, 2>, 3>[2]", "b", []],
    ["shiny mediump vec4 v", "vec4", "v", ["shiny", "mediump"]],
    ["none mediump vec4", "vec4", "", ["mediump"]],
  ])("%s", (declaration, type, name, qualifiers) => {
    const body = `decl_var INTERP_MODE_NONE ${declaration}\n32 %0 = deref_var &${name} (function_temp ${type})`;
    const [local] = read(dump(body)).functions[0].impl!.locals;
    expect([formatType(local.type), local.name, local.qualifiers]).toEqual([type, name, qualifiers]);
  });

  it("reads a block without a name", () => {
    const { variables } = read(dump("", "decl_var ssbo INTERP_MODE_NONE restrict Data  (~0, 0, 1)"));
    expect(variables).toMatchObject([{ name: "", type: { name: "Data" }, qualifiers: ["restrict"] }]);
  });

  it("takes a type with members for a struct, whatever its name", () => {
    const body = `decl_var INTERP_MODE_NONE none sampler s
      32 %0 = deref_var &s (function_temp sampler)
      32 %1 = deref_struct &%0->seed (function_temp uint)`;
    expect(read(dump(body)).functions[0].impl!.locals[0].type).toEqual({ kind: "struct", name: "sampler" });
  });
});

it.each([
  ["bfloat16_t", 16, 1],
  ["bf16vec3", 16, 3],
  ["e4m3fn_t", 8, 1],
  ["e4m3fnvec16", 8, 16],
  ["e5m2vec2", 8, 2],
])("%s is a vector of bits that keeps its name", (name, bits, rows) => {
  expect(parseType(name)).toMatchObject({ kind: "numeric", base: "uint", bits, rows });
  expect(formatType(parseType(name))).toBe(name);
});
