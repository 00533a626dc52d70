import { describe, expect, test } from "vitest";
import { FORMATS } from "../../src/core/primitives/float-format.js";
import { execute, SEEDS, store, stored } from "./nir.js";

/** The words of the body's %r, in many worlds. `$T` stands for the texture operands. */
function results(type, body, mask = "xy") {
  const mode = type.includes("image") ? "image" : "uniform";
  const header = `workgroup_size: 1, 1, 1\ndecl_var ${mode} INTERP_MODE_NONE none ${type} t (~0, 0, 0)`;
  const text = `
    32 %t = deref_var &t (${mode} ${type})
    32x2 %origin = vec2 #0, #0
    32x2 %at = vec2 #0.25, #0.625
    ${body.replaceAll("$T", "%t (texture_deref), %t (sampler_deref)")}
    ${store("%r", "#0", mask)}`;
  const all = SEEDS.map((seed) => stored(execute("COMPUTE", header, text, { seed })));
  expect(all.flat().filter(Number.isInteger)).toHaveLength(SEEDS.length * mask.length);
  return all;
}

const floats = (rows) => rows.map((row) => row.map(FORMATS[32].decode));

describe("filtering", () => {
  const SIZE = "32x2 %texels = (int32)txs $T, #0 (lod)\n32x2 %size = i2f32 %texels";
  const compared = (setup, first, second) =>
    floats(
      results(
        "sampler2D",
        `${SIZE}\n${setup}\n32x4 %a = (float32)${first}\n32x4 %b = (float32)${second}\n32x2 %r = vec2 %a.x, %b.x`,
      ),
    );

  test.each([
    [
      "a projector divides the coordinate",
      "32x2 %p = vec2 #0.5, #1.25",
      "txl $T, %p (coord), #2.0 (projector), #0.0 (lod)",
      "txl $T, %at (coord), #0.0 (lod)",
    ],
    [
      "an offset moves by whole texels",
      "32x2 %by = vec2 #1, #-2\n32x2 %step = i2f32 %by\n32x2 %part = fdiv %step, %size\n32x2 %p = fadd %at, %part",
      "txl $T, %at (coord), #0.0 (lod), %by (offset)",
      "txl $T, %p (coord), #0.0 (lod)",
    ],
    [
      "a gradient of two texels selects level 1",
      "32 %two = fdiv #2.0, %size.x\n32x2 %dx = vec2 %two, #0",
      "txd $T, %at (coord), %dx (ddx), %origin (ddy)",
      "txl $T, %at (coord), #1.0 (lod)",
    ],
    [
      "the centre of a texel has that texel's colour",
      "32x2 %half = vec2 #0.5, #0.5\n32x2 %p = fdiv %half, %size",
      "txl $T, %p (coord), #0.0 (lod)",
      "txf $T, %origin (coord), #0 (lod)",
    ],
  ])("%s", (_, setup, first, second) => {
    const pairs = compared(setup, first, second);
    expect(new Set(pairs.map(([a]) => a)).size).toBeGreaterThan(1);
    for (const [a, b] of pairs) expect(a).toBeCloseTo(b, 4);
  });

  test("where four texels meet, a sample is the mean of the gather, whose last texel is the first in memory", () => {
    const body = `
      ${SIZE}
      32x2 %p = frcp %size
      32x4 %sample = (float32)txl $T, %p (coord), #0.0 (lod)
      32x4 %gather = (float32)tg4 $T, %p (coord), 1 (gather_component)
      32x4 %first = (float32)txf $T, %origin (coord), #0 (lod)
      32 %sum = fsum4 %gather
      32x4 %r = vec4 %sample.y, %sum, %gather.w, %first.y`;
    for (const [sample, sum, last, first] of floats(results("sampler2D", body, "xyzw"))) {
      expect(sample).toBeCloseTo(sum / 4, 4);
      expect(last).toBe(first);
    }
  });

  test("a cube lookup depends on the direction and not on its length", () => {
    const lookups = [
      [1, 0.25, -0.5],
      [4, 1, -2],
      [-1, 0.25, -0.5],
    ].map(
      (direction, i) => `
        32x3 %d${i} = vec3 ${direction.map((x) => `#${x.toFixed(2)}`).join(", ")}
        32x4 %c${i} = (float32)txl $T, %d${i} (coord), #0.0 (lod)`,
    );
    const rows = results("samplerCube", `${lookups.join("")}\n32x3 %r = vec3 %c0.x, %c1.x, %c2.x`, "xyz");
    for (const [short, long] of rows) expect(long).toBe(short);
    expect(rows.some(([front, , back]) => front !== back)).toBe(true);
  });
});

describe("multisampled surfaces", () => {
  test("sample 1 is the fragment that the second nibble of the FMASK names, which is not always fragment 1", () => {
    const body = `
      32x4 %sample = (uint32)txf_ms $T, %origin (coord), #1 (ms_index)
      32 %fmask = (uint32)fragment_mask_fetch_amd $T, %origin (coord)
      32 %index = ubfe %fmask, #4, #4
      32x4 %mapped = (uint32)fragment_fetch_amd $T, %origin (coord), %index (ms_index)
      32x4 %unmapped = (uint32)fragment_fetch_amd $T, %origin (coord), #1 (ms_index)
      32x3 %r = vec3 %sample.x, %mapped.x, %unmapped.x`;
    const rows = results("usampler2DMS", body, "xyz");
    for (const [sample, mapped] of rows) expect(mapped).toBe(sample);
    expect(rows.some(([sample, , unmapped]) => sample !== unmapped)).toBe(true);
  });

  test("a fetched MCS agrees with the implicit one, and a zero MCS puts every sample in one slice", () => {
    const fetch = (name, sample, mcs) =>
      `32x4 %${name} = (uint32)txf_ms $T, %origin (coord), ${sample} (ms_index)${mcs ? `, ${mcs} (ms_mcs_intel)` : ""}`;
    const body = `
      32x4 %mcs = (uint32)txf_ms_mcs_intel $T, %origin (coord)
      32x4 %zero = vec4 #0, #0, #0, #0
      ${[fetch("a", "#1"), fetch("b", "#1", "%mcs"), fetch("c", "#0", "%zero"), fetch("d", "#1", "%zero")].join("\n")}
      32x4 %r = vec4 %a.x, %b.x, %c.x, %d.x`;
    const rows = results("usampler2DMS", body, "xyzw");
    for (const [implicit, explicit, first, second] of rows) expect([explicit, second]).toEqual([implicit, first]);
    expect(rows.some(([implicit, , first]) => implicit !== first)).toBe(true);
  });
});

test("a one-channel image keeps what was stored and added, and reads 0, 0, 1 in the rest", () => {
  const image = "image_dim=2D, image_array=false, format=r32_uint, access=none";
  const body = `
    32x4 %p = vec4 #0, #0, #0, #0
    32x4 %colour = vec4 #5, #6, #7, #8
    @image_deref_store (%t, %p, #0, %colour, #0) (${image}, src_type=uint32)
    32 %old = @image_deref_atomic (%t, %p, #0, #2) (${image}, atomic_op=iadd)
    32x4 %r = @image_deref_load (%t, %p, #0, #0) (${image}, dest_type=uint32)`;
  for (const row of results("uimage2D", body, "xyzw")) expect(row).toEqual([7, 0, 0, 1]);
});
