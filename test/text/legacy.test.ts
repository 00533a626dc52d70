import { describe, expect, it } from "vitest";
import { instrsOf } from "../../src/nir/tree/traverse.js";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { printShader } from "../../src/nir/syntax/print.js";
import { dialect, dump, reprinted } from "./nir.js";

const afterSetup = (line) => reprinted(dump(`decl_reg vec4 32 r0\nvec4 32 ssa_0 = undefined\n${line}`)).slice(2);
const store = (value, mask) => `@store_reg (%${value}, %1) (base=0, wrmask=${mask}, legacy_fsat=0)`;

describe("Mesa 22.3", () => {
  it("puts each letter of a masked swizzle in the component it writes", () => {
    expect(afterSetup("r0.yw = mov ssa_0.xz")).toEqual(["32x4 %2 = mov %0.xxxz", store(2, "yw")]);
  });

  it("leaves the sources of a reduction alone under a mask", () => {
    expect(afterSetup("r0.yz = fdot2_replicated ssa_0.xy, ssa_0.zw")).toEqual([
      "32x4 %2 = fdot2_replicated %0.xy, %0.zw",
      store(2, "yz"),
    ]);
  });

  it("widens a vecN that is narrower than its register", () => {
    expect(afterSetup("r0.xy = vec2 ssa_0.w, ssa_0.x")).toEqual([
      "32x2 %2 = vec2 %0.w, %0.x",
      "32x4 %3 = mov %2.xyxx",
      store(3, "xy"),
    ]);
  });

  it("reads a register before the same instruction writes it", () => {
    expect(afterSetup("r0 = mov r0.yxzw")).toEqual([
      "32x4 %2 = @load_reg (%1) (base=0, legacy_fabs=0, legacy_fneg=0)",
      "32x4 %3 = mov %2.yxzw",
      store(3, "xyzw"),
    ]);
  });

  it("turns modifiers into instructions of the source's type", () => {
    expect(afterSetup("vec1 32 ssa_1 = ldexp.sat -abs(ssa_0.y), -ssa_0.z")).toEqual([
      "32 %3 = fabs %0.y",
      "32 %4 = fneg %3",
      "32 %5 = ineg %0.z",
      "32 %6 = ldexp %4, %5",
      "32 %1 = fsat %6",
    ]);
  });

  it("turns derivatives into intrinsics", () => {
    expect(afterSetup("vec2 32 ssa_1 = fddy_fine ssa_0.zw")).toEqual([
      "32x2 %3 = mov %0.zw",
      "32x2 %1 = @ddy_fine (%3)",
    ]);
  });

  it("uses today's names", () => {
    const printed = printShader(parseShader(dialect("22.3")));
    expect(printed).toContain("name: GLSL2\nworkgroup_size: 4, 2, 1\nshared_size: 16\nnum_ubos: 1\ndecl_var");
    expect(printed).toContain("gl_WorkGroupID (SYSTEM_VALUE_WORKGROUP_ID)");
    expect(printed).toContain("access=readonly|reorderable");
    expect(printed).toMatch(/@shared_atomic_swap .* \(base=4, atomic_op=cmpxchg\)\n\s*@store_reg_indirect .*base=1/);
    expect(printed).toContain("@barrier (execution_scope=WORKGROUP, memory_scope=NONE");
    expect(printed).toMatch(/(%\d+) = @load_reg .*base=2.*\n.*\n\s*if \1 \{/);
    expect(printed).toContain("ptr_stride=4, align_mul=8, align_offset=2");
  });

  it.each([
    ["VERTEX", "load_input", "VERT_ATTRIB_FOG"],
    ["FRAGMENT", "load_input", "VARYING_SLOT_TEX0"],
    ["FRAGMENT", "load_output", "FRAG_RESULT_DATA0"],
  ])("names location 4 of a %s shader's %s", (stage, name, location) => {
    const text = dump(`vec1 32 ssa_0 = intrinsic ${name} (ssa_0) (io location=4 slots=1 /*132*/)`, "", stage);
    expect(instrsOf(parseShader(text))[0].indices).toEqual({ io: `location=${location} slots=1` });
  });
});

describe("Mesa 25.0", () => {
  const flags = (text) => instrsOf(parseShader(text)).flatMap((instr) => (instr.flags ? [instr.flags.join()] : []));

  it("makes an exact comparison preserve infinity and NaN", () => {
    const body = "32 %0 = undefined\n1 %1 = flt! %0, %0\n32 %2 = fadd! %0, %0\n1 %3 = ilt! %0, %0";
    expect(flags(dump(body))).toEqual(["exact,preserve_inf,preserve_nan", "exact", "exact"]);
  });

  it("moves preserve bits to the float instructions of their width", () => {
    const body = "32 %0 = undefined\n16 %1 = undefined\n1 %2 = feq %0, %0\n16 %3 = fneg %1\n32 %4 = ineg %0";
    const text = dump(body, "float_controls_execution_mode: 0x00002082\nsubgroup_size: 0");
    expect(flags(text)).toEqual(["preserve_sz,preserve_nan", "", ""]);
    expect(parseShader(text).info).toEqual({ float_controls: "denorm_flush_fp32" });
    expect(printShader(parseShader(text))).toContain("float_controls_execution_mode: 0x00000010\ndecl_function");
  });

  it("merges the two transform feedback indices", () => {
    const [line] = reprinted(dump("@store_output (%0, %0) (xfb(), xfb2(component=2 buffer=0 offset=8))"));
    expect(line).toBe("@store_output (%0, %0) (xfb(component=2 buffer=0 offset=8))");
  });
});
