import { describe, expect, test } from "vitest";
import { splitLog } from "../../src/nir/logs/log.js";
import { bisect } from "../../src/series/bisect.js";
import { replay } from "../../src/series/replay.js";
import { passLogSeries } from "../../src/sources/pass-log.js";
import { attribute, colour, flat, logOf, ofVertex, replayed, smooth, stage, store, storeVertex } from "./stages.js";

const vs = (...body) => stage("VERTEX", [attribute("a", 0), attribute("b", 1), store("a", "POS"), ...body]);
const fs = (...body) => stage("FRAGMENT", body);
const shows = (place, read = smooth) => fs(read("v", place), colour("v"));
const showsBoth = (x, y) => fs(smooth("v", x), smooth("w", y), colour("v"), colour("w", "y"));
const verdicts = async (before, after) =>
  (await replayed(logOf(before, after))).map(({ verdict }) => verdict).join(" ");

const both = vs(store("a", "VAR0"), store("b", "VAR1"));
const packed = vs(store("a", "VAR0"), store("b", "VAR0.y"));
const CAPTURE = ", xfb(component=0 buffer=0 offset=4)";
const uniform = (kind, ...body) =>
  stage(
    kind,
    ["32 $p = deref_var &u (uniform float)", "32 $u = @load_deref ($p) (access=none)", ...body],
    "decl_var uniform INTERP_MODE_NONE none float u (0, 0, 0)\n",
  );

describe("between a vertex and a fragment shader", () => {
  const scaled = (op) => fs(smooth("v", "VAR0"), `32 $r = ${op}`, colour("r"));
  const movedUp = (op) => vs(`32 $r = ${op}`, store("r", "VAR0"));
  const one = vs(store("a", "VAR0"));
  const lane = vs("32 $i = @load_subgroup_invocation", "32 $r = u2f32 $i", store("r", "VAR0"));
  const integer = vs("32 $r = load_const (0xffffffff)", store("r", "VAR0"));

  test.each([
    ["an unread varying goes", [both, shows("VAR0")], [one, shows("VAR0")], "proved identical"],
    ["a varying that is read goes", [both, shows("VAR1")], [one, shows("VAR1")], "differs identical"],
    ["both pack", [both, showsBoth("VAR0", "VAR1")], [packed, showsBoth("VAR0", "VAR0.y")], "proved proved"],
    [
      "they pack differently",
      [both, showsBoth("VAR0", "VAR1")],
      [packed, showsBoth("VAR0.y", "VAR0")],
      "differs differs",
    ],
    [
      "only the producer packs",
      [both, showsBoth("VAR0", "VAR1")],
      [packed, showsBoth("VAR0", "VAR1")],
      "differs identical",
    ],
    ["a constant is folded", [vs(store("two", "VAR0")), shows("VAR0")], [vs(), fs(colour("two"))], "proved proved"],
    ["another constant is", [vs(store("two", "VAR0")), shows("VAR0")], [vs(), fs(colour("one"))], "differs differs"],
    [
      "a colour that may be clamped is",
      [vs(store("two", "COL0")), shows("COL0")],
      [vs(), fs(colour("two"))],
      "differs differs",
    ],
    [
      "a sprite's coordinate is",
      [vs(store("one", "TEX0")), shows("TEX0")],
      [vs(), fs(colour("one"))],
      "differs differs",
    ],
    [
      "a uniform is",
      [uniform("VERTEX", store("u", "VAR0")), shows("VAR0")],
      [stage("VERTEX", []), uniform("FRAGMENT", colour("u"))],
      "proved proved",
    ],
    [
      "equal varyings merge",
      [vs(store("a", "VAR0"), store("a", "VAR1")), shows("VAR1")],
      [one, shows("VAR0")],
      "proved proved",
    ],
    ["unequal ones merge", [both, shows("VAR1")], [one, shows("VAR0")], "differs differs"],
    [
      "what all vertices share becomes flat",
      [uniform("VERTEX", store("u", "VAR0")), shows("VAR0")],
      [uniform("VERTEX", store("u", "VAR0")), shows("VAR0", flat)],
      "identical proved",
    ],
    ["a lane's number becomes flat", [lane, shows("VAR0")], [lane, shows("VAR0", flat)], "identical differs"],
    ["an integer is interpolated", [integer, shows("VAR0", flat)], [integer, shows("VAR0")], "identical differs"],
    ["an attribute becomes flat", [one, shows("VAR0")], [one, shows("VAR0", flat)], "identical differs"],
    [
      "perspective is lost",
      [one, shows("VAR0")],
      [one, shows("VAR0", (...at) => smooth(...at, "NOPERSPECTIVE"))],
      "identical differs",
    ],
    [
      "a scaling moves up",
      [one, scaled("fmul $v, $two")],
      [movedUp("fmul $a, $two"), shows("VAR0")],
      "inexact inexact",
    ],
    ["a square moves up", [one, scaled("fmul $v, $v")], [movedUp("fmul $a, $a"), shows("VAR0")], "differs differs"],
    [
      "a varying that is read is withheld",
      [one, shows("VAR0")],
      [vs(store("a", "VAR0", " no_varying")), shows("VAR0")],
      "differs identical",
    ],
    [
      "the position goes",
      [one, shows("VAR0")],
      [stage("VERTEX", [attribute("a", 0), store("a", "VAR0")]), shows("VAR0")],
      "differs identical",
    ],
    [
      "a captured varying moves",
      [vs(store("b", "VAR3", CAPTURE)), fs()],
      [vs(store("b", "VAR0", ` no_varying${CAPTURE}`)), fs()],
      "proved identical",
    ],
    ["a captured varying goes", [vs(store("b", "VAR3", CAPTURE)), fs()], [vs(), fs()], "differs identical"],
  ])("%s", async (_, before, after, expected) => expect(await verdicts(before, after)).toBe(expected));

  test("linking does not excuse a lost invariant or a clash of bases", async () => {
    const invariant = vs(store("a", "VAR0", " invariant"));
    expect(await verdicts([invariant, shows("VAR0")], [one, shows("VAR0")])).toBe("unknown identical");
    let base = 0;
    const numbered = both.replace(/base=0/g, () => `base=${base++}`);
    const reader = showsBoth("VAR0", "VAR1");
    expect(await verdicts([numbered, reader], [numbered.replace("base=4", "base=3"), reader])).toBe(
      "unknown identical",
    );
  });

  test("a counterexample gives the vertices and the pixel", async () => {
    const [{ counterexample }] = await replayed(
      logOf([one, scaled("fmul $v, $v")], [movedUp("fmul $a, $a"), shows("VAR0")]),
    );
    const names = counterexample.inputs.map(({ name }) => name).join("\n");
    expect(names).toMatch(/^vertex [012]'s input VERT_ATTRIB_GENERIC0.x/m);
    expect(names).toMatch(/^pixel lies between vertices/m);
  });

  test("variables are matched by name until they have locations, and then by those", async () => {
    const declared = (mode, at) =>
      ["p", "q"].map((name, i) => `decl_var ${mode} INTERP_MODE_NONE none float ${name} (${at[i]}, 0, 0)\n`).join("");
    const derefs = (mode) => ["p", "q"].map((name) => `32 $${name} = deref_var &${name} (${mode} float)`);
    const writes = [
      "@store_deref ($p, $one) (wrmask=x, access=none)",
      "@store_deref ($q, $two) (wrmask=x, access=none)",
    ];
    const reads = ["p", "q"].flatMap((name, i) => [
      `32 $v${i} = @load_deref ($${name}) (access=none)`,
      colour(`v${i}`, "xy"[i]),
    ]);
    const pipeline = (outputs, inputs) => [
      stage("VERTEX", [derefs("shader_out"), writes], declared("shader_out", outputs)),
      stage("FRAGMENT", [derefs("shader_in"), reads], declared("shader_in", inputs)),
    ];
    const [unplaced, placed] = [
      ["~0.x", "~0.x"],
      ["VARYING_SLOT_VAR0.x", "VARYING_SLOT_VAR1.x"],
    ];
    expect(await verdicts(pipeline(unplaced, unplaced), pipeline(placed, placed))).toBe("proved proved");
    expect(await verdicts(pipeline(unplaced, unplaced), pipeline(placed, placed.toReversed()))).toBe("proved differs");
  });
});

describe("in other chains", () => {
  const gs = (from, to) =>
    stage(
      "GEOMETRY",
      ["zero", "first", "second"].flatMap((vertex) => [
        ofVertex(`v${vertex}`, vertex, from),
        store(`v${vertex}`, to),
        "@emit_vertex (stream_id=0)",
      ]),
    );
  const tcs = (from, to) =>
    stage("TESS_CTRL", ["32 $i = @load_invocation_id", ofVertex("v", "i", from), storeVertex("v", "i", to)]);
  const tes = (from, to) => stage("TESS_EVAL", [ofVertex("v", "second", from), store("v", to)]);
  const mesh = (to) =>
    stage("MESH", [
      "32 $i = @load_local_invocation_index",
      "32 $v = u2f32 $i",
      storeVertex("v", "i", to),
      "32x3 $t = vec3 $second, $zero, $first",
      "@store_per_primitive_output ($t, $zero, $zero) (base=0, wrmask=xyz, component=0, src_type=uint32, io location=VARYING_SLOT_PRIMITIVE_INDICES slots=1)",
    ]);
  const emits = (...values) =>
    stage(
      "GEOMETRY",
      values.flatMap((value) => [store(value, "VAR0"), "@emit_vertex (stream_id=0)"]),
    );
  const levels = (...letters) =>
    stage(
      "TESS_CTRL",
      letters.map((letter) => store("one", `TESS_LEVEL_OUTER.${letter}`)),
    );
  const geometry = [both, gs("VAR1", "VAR2"), shows("VAR2")];
  const tessellation = [both, tcs("VAR1", "VAR2"), tes("VAR2", "VAR3"), shows("VAR3")];

  test.each([
    ["geometry", geometry, [packed, gs("VAR0.y", "VAR0"), shows("VAR0")], "proved proved proved"],
    ["geometry, wrongly", geometry, [packed, gs("VAR0", "VAR0"), shows("VAR0")], "differs differs differs"],
    [
      "tessellation",
      tessellation,
      [packed, tcs("VAR0.y", "VAR0"), tes("VAR0", "VAR0"), shows("VAR0")],
      "tested tested tested tested",
    ],
    [
      "tessellation, wrongly",
      tessellation,
      [both, tcs("VAR1", "VAR0"), tes("VAR1", "VAR3"), shows("VAR3")],
      "identical differs differs identical",
    ],
    [
      "geometry, by its last vertex",
      [emits("one", "one", "two"), shows("VAR0", flat)],
      [emits("one", "one", "one"), fs(colour("one"))],
      "differs differs",
    ],
    [
      "tessellation, without a level",
      [levels("x", "z"), tes("VAR0", "VAR0")],
      [levels("x"), tes("VAR0", "VAR0")],
      "differs identical",
    ],
    ["mesh", [mesh("VAR2"), shows("VAR2")], [mesh("VAR0"), shows("VAR0")], "tested tested"],
    [
      "mesh, by primitive",
      [mesh("VAR2"), shows("VAR2")],
      [mesh("VAR0").replace("per_vertex", "per_primitive"), shows("VAR0")],
      "differs differs",
    ],
    ["mesh, wrongly", [mesh("VAR2"), shows("VAR2")], [mesh("VAR0"), shows("VAR0", flat)], "differs differs"],
  ])("%s", async (_, before, after, expected) => expect(await verdicts(before, after)).toBe(expected));
});

describe("in a log", () => {
  const [before, after] = [
    [both, showsBoth("VAR0", "VAR1")],
    [packed, showsBoth("VAR0", "VAR0.y")],
  ];

  test("a stage that has not printed since linking raises no alarm", async () => {
    const results = await replayed(logOf(before, [packed]));
    expect(results).toMatchObject([{ stage: "vertex", verdict: "unknown" }]);
  });

  test("a selected step is still judged with the other stages", async () => {
    const results = await replayed(logOf(before, after), { stage: ["fragment"] });
    expect(results).toMatchObject([{ stage: "fragment", verdict: "proved" }]);
    expect(results[0]).not.toHaveProperty("mayLink");
  });

  test("its series give what streaming gives", async () => {
    const log = logOf(before, [packed, showsBoth("VAR0.y", "VAR0")]);
    const results = await Promise.all(
      passLogSeries(splitLog(log, "app.log")).map((it) => replay(it, { solver: false, step: ["nir_next"] })),
    );
    expect(results.flat()).toEqual(await replayed(log));
  });

  test("bisect finds a link that does not hold", async () => {
    const log = logOf(before, [packed, showsBoth("VAR0.y", "VAR0")]);
    const { results } = await bisect(passLogSeries(splitLog(log, "app.log"))[1], { solver: false });
    expect(results).toMatchObject([{ verdict: "differs", step: { name: "nir_next" } }]);
  });

  test("a fault in a varying that nothing reads is still one", async () => {
    const wrong = stage("VERTEX", [attribute("a", 0), store("a", "POS"), store("a", "VAR0"), store("one", "VAR1")]);
    const log = logOf([shows("VAR0"), both], [wrong, shows("VAR0")]);
    expect((await replayed(log)).map(({ verdict }) => verdict)).toEqual(["differs", "identical"]);
  });

  test("the last stage of a separable program keeps every output", async () => {
    const named = (text, flag) => text.replace("min_sub", `name: GLSL1\n${flag}min_sub`);
    const lost = (flag) => verdicts([named(both, flag)], [named(vs(store("a", "VAR0")), flag)]);
    expect([await lost("separate_shader: true\n"), await lost("")]).toEqual(["differs", "unknown"]);
  });
});
