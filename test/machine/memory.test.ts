import { describe, expect, test } from "vitest";
import { compute, execute, store, stored } from "./nir.js";

const ALIGNED = "align_mul=4, align_offset=0";

describe("variables", () => {
  const declarations = `
    decl_var shader_temp INTERP_MODE_NONE none uvec2[2] a
    decl_var shader_temp INTERP_MODE_NONE none uvec2[2] b`;
  const element = (name, variable, index) => `
    32 %${name}Array = deref_var &${variable} (shader_temp uvec2[2])
    32 %${name} = deref_array &(*%${name}Array)[${index}] (shader_temp uvec2)`;

  test("a write mask leaves the other components unwritten, and a copy is a snapshot", () => {
    const body = `
      ${element("from", "a", "#1")}
      ${element("to", "b", "#1")}
      32x2 %first = vec2 #1, #2
      32x2 %second = vec2 #3, #4
      @store_deref (%from, %first) (wrmask=y, access=none)
      @copy_deref (%toArray, %fromArray) (dst_access=0, src_access=0)
      @store_deref (%from, %second) (wrmask=xy, access=none)
      32x2 %r = @load_deref (%to) (access=none)
      ${store("%r", "#0", "xy")}`;
    expect(stored(compute(body, declarations))).toEqual(["undefined", 2]);
  });

  test("an index past the end does not read the next variable", () => {
    const body = `
      ${element("beyond", "a", "#2")}
      ${element("next", "b", "#0")}
      32x2 %v = vec2 #1, #2
      @store_deref (%next, %v) (wrmask=xy, access=none)
      32x2 %r = @load_deref (%beyond) (access=none)
      ${store("%r", "#0", "xy")}`;
    expect(stored(compute(body, declarations))).toEqual(["undefined", "undefined"]);
  });

  test("a register keeps the components that a later store masks out", () => {
    const result = compute(`
      32 %reg = @decl_reg (num_components=2, num_array_elems=0, bit_size=32, divergent=1)
      32x2 %first = vec2 #1, #2
      32x2 %second = vec2 #3, #4
      @store_reg (%first, %reg) (base=0, wrmask=xy, legacy_fsat=0)
      @store_reg (%second, %reg) (base=0, wrmask=y, legacy_fsat=0)
      32x2 %r = @load_reg (%reg) (base=0, legacy_fabs=0, legacy_fneg=0)
      ${store("%r", "#0", "xy")}`);
    expect(stored(result)).toEqual([1, 4]);
  });
});

describe("buffers", () => {
  test("are bytes, lowest first, and a narrow store spares its neighbours", () => {
    const result = compute(`
      64 %wide = pack_64_2x32_split #0x44332211, #0x88776655
      ${store("%wide")}
      8 %byte = u2u8 #0xaa
      @store_ssbo (%byte, #0, #5) (wrmask=x, access=none, align_mul=1, align_offset=0)
      16 %half = @load_ssbo (#0, #2) (access=none, align_mul=2, align_offset=0)
      32 %r = u2u32 %half
      ${store("%r", "#8")}`);
    expect(stored(result)).toEqual([0x44332211, 0x8877aa55, 0x4433]);
  });

  test("a uniform block reads the same by byte and by vec4", () => {
    const result = compute(`
      32 %byByte = @load_ubo (#1, #24) (access=none, ${ALIGNED}, range_base=0, range=64)
      32 %bySlot = @load_ubo_vec4 (#1, #1) (access=none, base=0, component=2)
      32x2 %r = vec2 %byByte, %bySlot
      ${store("%r", "#0", "xy")}`);
    const word = result.inputs["ubo 1 at byte 24"];
    expect(stored(result)).toEqual([word, word]);
  });

  test.each([
    ["iadd", "#3", 8],
    ["imin", "#-1", 0xffffffff],
    ["umin", "#-1", 5],
    ["ixor", "#3", 6],
    ["xchg", "#3", 3],
    ["inc_wrap", "#5", 0],
    ["dec_wrap", "#9", 4],
    ["cmpxchg", "#5, #9", 9],
    ["cmpxchg", "#4, #9", 5],
  ])("atomic %s of 5 with %s leaves %i and returns 5", (op, operands, expected) => {
    const result = compute(`
      ${store("#5")}
      32 %old = @ssbo_atomic${op === "cmpxchg" ? "_swap" : ""} (#0, #0, ${operands}) (access=none, atomic_op=${op})
      ${store("%old", "#4")}`);
    expect(stored(result)).toEqual([expected, 5]);
  });
});

describe("workgroups", () => {
  const header = "workgroup_size: 2, 2, 1\nshared_size: 16";
  const barrier =
    "@barrier (execution_scope=WORKGROUP, memory_scope=WORKGROUP, mem_semantics=ACQ|REL, mem_modes=shared)";

  test("after a barrier, each invocation sees what the others put in shared memory", () => {
    const body = `
      32 %index = @load_local_invocation_index
      32x3 %id = @load_local_invocation_id
      32 %tens = imul %id.y, #10
      32 %label = iadd %tens, %id.x
      32 %own = ishl %index, #2
      @store_shared (%label, %own) (base=0, wrmask=x, ${ALIGNED})
      ${barrier}
      32 %opposite = isub #12, %own
      32 %r = @load_shared (%opposite) (base=0, ${ALIGNED})
      ${store("%r", "%own")}`;
    expect(stored(execute("COMPUTE", header, body))).toEqual([11, 10, 1, 0]);
  });

  test("shared memory starts undefined, and atomics count every invocation", () => {
    const body = `
      @store_shared (#0, #0) (base=0, wrmask=x, ${ALIGNED})
      ${barrier}
      32 %old = @shared_atomic (#0, #3) (base=0, atomic_op=iadd)
      ${barrier}
      32x2 %r = @load_shared (#0) (base=0, ${ALIGNED})
      ${store("%r", "#0", "xy")}`;
    expect(stored(execute("COMPUTE", header, body))).toEqual([12, "undefined"]);
  });
});
