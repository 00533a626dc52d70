import { describe, expect, test } from "vitest";
import { execute, float, SEEDS, store, stored } from "./nir.js";

const output = (value, location = "FRAG_RESULT_DATA0", component = 0) =>
  `@store_output (${value}, #0) (base=0, range=1, wrmask=x, component=${component}, src_type=uint32, io location=${location} slots=1)`;
const slot = (location, component = 0) =>
  `base=0, range=1, component=${component}, dest_type=uint32, io location=${location} slots=1`;

describe("vertex shaders", () => {
  test("a variable and the load_input that it lowers to read the same attribute", () => {
    const { inputs, effects } = execute(
      "VERTEX",
      "decl_var shader_in INTERP_MODE_NONE none uvec2 a (VERT_ATTRIB_GENERIC1.xy, 0, 0)",
      `32 %a = deref_var &a (shader_in uvec2)
      32x2 %whole = @load_deref (%a) (access=none)
      32 %y = @load_input (#0) (${slot("VERT_ATTRIB_GENERIC1", 1)})
      32 %r = iadd %whole.y, %y
      ${output("%r", "VARYING_SLOT_VAR2", 3)}`,
    );
    const [, y] = Object.entries(inputs).find(([name]) => name.endsWith(".y"));
    expect(effects).toEqual({ "output VARYING_SLOT_VAR2.w": (2 * y) >>> 0 });
  });
});

describe("fragment shaders", () => {
  /** %column and %row are 0.0 or 1.0 within the quad, and %left is true in its first column. */
  const QUAD = `
    32 %lane = @load_subgroup_invocation
    32 %x = iand %lane, #1
    32 %y = ubfe %lane, #1, #1
    32 %column = u2f32 %x
    32 %row = u2f32 %y
    1 %left = ieq %x, #0`;

  /** The distinct effects over many launches, whichever pixels they cover. */
  function outcomes(body) {
    const runs = SEEDS.map((seed) =>
      execute("FRAGMENT", "", `${QUAD}\n${body}`, { seed, assume: { subgroupSize: 4 } }),
    );
    const all = runs.flatMap(({ effects }) => Object.entries(effects));
    return new Set(
      all.filter(([name, value]) => name.startsWith("output") || value === "discarded").map(([, value]) => value),
    );
  }

  test.each([
    ["ddx_fine", [2, 3]],
    ["ddy_fine", [8, 9]],
    ["ddx_coarse", [2]],
    ["ddy_coarse", [8]],
  ])("%s of (x + 8)(y + 2) is right even when the neighbours are helpers", (name, expected) => {
    const body = `
      32 %a = fadd %column, #8.0
      32 %b = fadd %row, #2.0
      32 %product = fmul %a, %b
      32 %r = @${name} (%product)
      ${output("%r")}`;
    expect(outcomes(body)).toEqual(new Set(expected.map(float)));
  });

  test.each([
    ["demote_if", float(1)],
    ["terminate_if", "undefined"],
  ])("after %s on the left, the derivative on the right is %s", (kill, expected) => {
    const body = `@${kill} (%left)\n32 %r = @ddx_fine (%column)\n${output("%r")}`;
    expect(outcomes(body)).toEqual(new Set(["discarded", expected]));
  });

  test("a neighbour sees that a lane was demoted", () => {
    const body = `
      @demote_if (%left)
      1 %helper = @is_helper_invocation
      32 %flag = b2i32 %helper
      32 %r = @quad_swap_horizontal (%flag)
      ${output("%r")}`;
    expect(outcomes(body)).toEqual(new Set(["discarded", 1]));
  });

  test.each(["demote", "terminate"])("%s keeps earlier stores and drops later ones", (kill) => {
    expect(stored(execute("FRAGMENT", "", `${store("#1")}\n@${kill}\n${store("#2", "#4")}`))).toEqual([1]);
  });

  test("a written sample mask narrows the coverage, and never widens it", () => {
    const body = `32 %in = @load_sample_mask_in\n${output("%in")}\n${output("#5", "FRAG_RESULT_SAMPLE_MASK")}`;
    const pairs = SEEDS.flatMap((seed) => {
      const { effects } = execute("FRAGMENT", "", body, { seed });
      const owners = Object.keys(effects).flatMap((name) => /^coverage(.*)/.exec(name)?.[1] ?? []);
      return owners.map((owner) => [effects[`output FRAG_RESULT_DATA0.x${owner}`], effects[`coverage${owner}`]]);
    });
    expect(pairs.some(([before]) => before & ~5)).toBe(true);
    for (const [before, after] of pairs) expect(after).toBe(before & 5);
  });
});

describe("geometry shaders", () => {
  const header =
    "input_primitive: POINTS\noutput_primitive: LINE_STRIP\nvertices_in: 1\nvertices_out: 3\ninvocations: 1";
  const emit = (value) => `${output(value, "VARYING_SLOT_VAR0")}\n@emit_vertex (stream_id=0)`;

  test("hand on each vertex as it was when emitted, with the cuts between", () => {
    const body = [
      emit("#1"),
      emit("#2"),
      "@end_primitive (stream_id=0)",
      emit("#3"),
      output("#4", "VARYING_SLOT_VAR0"),
    ];
    expect(Object.values(execute("GEOMETRY", header, body.join("\n")).effects)).toEqual([1, 2, "ended", 3]);
  });

  test("are undefined once they emit more than they declared", () => {
    expect(execute("GEOMETRY", header, ["#1", "#2", "#3", "#4"].map(emit).join("\n")).status).toBe("unknown");
  });
});

describe("tessellation", () => {
  test("control invocations read each other's outputs after a barrier", () => {
    const perVertex = (location) =>
      `base=0, range=1, wrmask=x, component=0, src_type=uint32, io location=${location} slots=1`;
    const body = `
      32 %id = @load_invocation_id
      32 %x = iadd %id, #10
      @store_per_vertex_output (%x, %id, #0) (${perVertex("VARYING_SLOT_VAR0")})
      @barrier (execution_scope=WORKGROUP, memory_scope=WORKGROUP, mem_semantics=ACQ|REL, mem_modes=shader_out)
      32 %opposite = isub #2, %id
      32 %r = @load_per_vertex_output (%opposite, #0) (${slot("VARYING_SLOT_VAR0")})
      32 %offset = ishl %id, #2
      ${store("%r", "%offset")}`;
    expect(stored(execute("TESS_CTRL", "tcs_vertices_out: 3", body))).toEqual([12, 11, 10]);
  });

  test("an evaluation shader reads each control point apart", () => {
    const body = `
      32 %a = @load_per_vertex_input (#0, #0) (${slot("VARYING_SLOT_VAR0")})
      32 %b = @load_per_vertex_input (#1, #0) (${slot("VARYING_SLOT_VAR0")})
      32x2 %r = vec2 %a, %b
      ${store("%r", "#0", "xy")}`;
    const result = execute("TESS_EVAL", "", body);
    const points = Object.keys(result.inputs).filter((name) => name.includes("VAR0"));
    expect(points).toHaveLength(2);
    expect(stored(result)).toEqual(points.map((name) => result.inputs[name]));
  });
});
