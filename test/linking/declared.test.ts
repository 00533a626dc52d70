import { expect, test } from "vitest";
import { json, nirvet, scratch } from "../cli/nir.js";
import { attribute, colour, flat, stage, store } from "./stages.js";

const logOf = (pass, before, after) => `nir_first\n${before}\n${pass}\n${after}\n`;
const state = (name, type) => `decl_var uniform INTERP_MODE_NONE none ${type} ${name} (0, 0, 0)\n`;
const reads = (name, type, size = "") => [
  `32 $p = deref_var &${name} (uniform ${type})`,
  `32${size} $u = @load_deref ($p) (access=none)`,
];
const run = (command, log, ...more) => json(command, scratch({ "app.log": log })("app.log"), "--no-solver", ...more);

const position = ["32x4 $c = @load_frag_coord", "32 $y = mov $c.y"];
const showsY = stage("FRAGMENT", [position, colour("y")]);
const flipped = (sum) =>
  stage(
    "FRAGMENT",
    [position, reads("gl_FbWposYTransform", "vec4", "x4"), `32 $r = ${sum}`, colour("r")],
    state("gl_FbWposYTransform", "vec4"),
  );

const showsInput = stage("FRAGMENT", [flat("v", "VAR0"), colour("v")]);
const treated = (op) => stage("FRAGMENT", [flat("v", "VAR0"), `32 $r = ${op}`, colour("r")]);
const alphaTested = (shown) =>
  stage(
    "FRAGMENT",
    [flat("v", "VAR0"), reads("gl_AlphaRefMESA", "float"), "1 $k = flt $v, $u", "@terminate_if ($k)", colour(shown)],
    state("gl_AlphaRefMESA", "float"),
  );

const based = (base) => stage("VERTEX", [attribute("a", 0), base, "32 $r = iadd $a, $b", store("r", "POS")]);
const withBase = based("32 $b = @load_first_vertex");

test.each([
  ["nir_lower_wpos_ytransform", "unknown", showsY, flipped("ffma $y, $u.x, $u.y"), flipped("ffma $y, $u.y, $u.x")],
  ["nir_lower_clamp_color_outputs", "differs", showsInput, treated("fsat $v"), treated("fmax $v, $one")],
  ["st_nir_lower_alpha_test", "unknown", showsInput, alphaTested("v"), alphaTested("u")],
  [
    "dxil_nir_lower_system_values_to_zero",
    "differs",
    withBase,
    based("32 $b = mov $zero"),
    based("32 $b = mov $first"),
  ],
])(
  "%s is as declared, with its verdict untouched, and a mistake in it shows",
  async (pass, verdict, before, right, wrong) => {
    expect(await run("replay", logOf(pass, before, right))).toMatchObject({
      status: 0,
      results: [{ verdict, status: "as-declared" }],
    });
    expect(await run("replay", logOf("nir_other", before, right))).toMatchObject({ results: [{ verdict }] });
    expect(await run("replay", logOf(pass, before, wrong))).toMatchObject({
      status: 1,
      results: [{ verdict, status: "unexpected", declared: { neutral: { verdict: "differs", counterexample: {} } } }],
    });
  },
);

test("bisect looks past a declared pass", async () => {
  const healthy =
    logOf("nir_lower_clamp_color_outputs", showsInput, treated("fsat $v")) + `nir_opt\n${treated("fsat $v")}`;
  expect(await run("bisect", healthy)).toMatchObject({ status: 0, results: [] });
  const { results } = await run("bisect", `${healthy}\nnir_wrong\n${treated("fmul $v, $two")}`);
  expect(results).toMatchObject([{ step: { name: "nir_wrong" } }]);
});

test("a user declares more passes, and is told where a declaration is wrong", async () => {
  const at = scratch({
    "app.log": logOf("my_lower_bias", showsInput, treated("fadd $v, $one")),
    "mine.yaml": "format: 1\npasses:\n  - names: [my_lower_bias]\n    state: a bias\n",
    "wrong.yaml":
      "format: 1\npasses:\n  - names: [my_lower_bias]\n    state: a bias\n    neutral: [{ ignoring: [all] }]\n",
  });
  const replay = (...more) => nirvet(["replay", at("app.log"), "--no-solver", ...more]);
  expect((await replay()).status).toBe(1);
  expect(await replay("--declare", at("mine.yaml"))).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("bakes in a bias"),
  });
  expect(await replay("--declare", at("wrong.yaml"))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("wrong.yaml:5"),
  });
});

test("a pass that may drop colours may not drop the depth, and none may start writing it", async () => {
  const writes = (...places) => stage("FRAGMENT", [flat("v", "VAR0"), places.map((place) => store("v", place))]);
  const trim = async (before, after) =>
    (await run("replay", logOf("radv_nir_trim_fs_color_exports", before, after))).status;
  const [first, second, depth] = ["FRAG_RESULT_DATA0", "FRAG_RESULT_DATA1", "FRAG_RESULT_DEPTH"];
  expect(await trim(writes(first, second), writes(first))).toBe(0);
  expect(await trim(writes(first, depth), writes(first))).toBe(1);
  expect(await trim(writes(first), writes(first, depth))).toBe(125);
});
