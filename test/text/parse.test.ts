import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { canonicalText } from "../../src/nir/diff/canonical.js";
import { MAX_NESTING } from "../../src/nir/syntax/limits.js";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { printShader } from "../../src/nir/syntax/print.js";
import { formatType, parseType } from "../../src/nir/tree/glsl-type.js";
import { InputError } from "../../src/nir/tree/input-error.js";
import { blocksOf, instrsOf } from "../../src/nir/tree/traverse.js";
import { validate } from "../../src/targets/index.js";
import { dialect, dump, reprinted, withoutLines } from "./nir.js";

describe("today's dialect", () => {
  it("prints every form as it was read", () => {
    expect(printShader(parseShader(dialect("26.1")))).toBe(dialect("26.1"));
  });

  it("reads the parts of instructions", () => {
    const shader = parseShader(dialect("26.1"), { line: 101 });
    const instrs = instrsOf(shader);
    expect(shader.info.float_controls).toBe("denorm_flush_fp32|rtz_fp32");
    expect(shader.variables[2]).toMatchObject({ qualifiers: ["centroid", "mediump"], components: "zw" });
    expect(instrs[1]).toMatchObject({ values: [2n ** 64n - 1n, 1n], line: 119 });
    expect(instrs[4]).toMatchObject({
      srcs: [{ swizzle: [7, 2] }, { swizzle: [0, 0] }],
      flags: ["exact", "preserve_sz", "preserve_nan"],
    });
    expect(instrs[11]).toMatchObject({ step: { kind: "ptr_as_array", index: { literal: -1 } } });
    expect(instrs[13]).toMatchObject({ op: "txl", texture: 1, sampler: 0, dim: "2D", flags: ["sampler non-uniform"] });
  });

  it("reads debug names, hints and divergence", () => {
    const body = `con block b0:
      div 32x2 %0.xy = undefined
      con 32 %1.sum = fadd %0.xy.y, %0.xy.x (pass_flags: 0x1)
      div loop  // don't unroll {
      if %1.sum  // flatten {
      break
      }
      }`;
    expect(reprinted(dump(body)).slice(1, 4)).toEqual(["32 %1 = fadd %0.y, %0.x", "loop {", "if %1 {"]);
  });

  it("supplies the blocks and the else that hand-written NIR leaves out", () => {
    const shader = parseShader(
      dump("1 %0=load_const(true) // not exact\nif %0 {\n@demote\n}").replaceAll("\n", "\r\n"),
    );
    expect(blocksOf(shader.functions[0].impl.body).map((block) => block.id)).toEqual([0, 1, 2, 3]);
    expect(validate(shader)).toEqual([]);
  });

  it("takes no flags from an ordinary comment", () => {
    expect(reprinted(dump("32 %0 = undefined\n32 %1 = fneg %0 // exact enough"))[1]).toBe("32 %1 = fneg %0");
  });

  it("declares an output that Mesa uses without listing it", () => {
    const { variables } = parseShader(dump("32 %0 = deref_var &color (shader_out highp vec4)"));
    expect(variables).toMatchObject([{ name: "color", mode: "shader_out", type: { rows: 4 } }]);
    expect(variables[0].location).toBeUndefined();
  });

  it("keeps a goto as an unknown operation", () => {
    const lines = reprinted(dump("block b0:\n1 %0 = undefined\ngoto b1 if %0 else b0\nblock b1:\nhalt\nblock b2:"));
    expect(lines[1]).toBe("@goto (%0) (target=1, else=0)");
  });
});

describe("types", () => {
  it.each(["float16_t", "u64vec3", "dmat2x3", "mat2x4a0B", "vec4[2][]", "usampler2DMSArray", "imageData[3]"])(
    "%s keeps its name",
    (name) => expect(formatType(parseType(name))).toBe(name),
  );

  it("orders dimensions from the outside in, and tells structs from images", () => {
    expect(parseType("mat2x3[4][5]#7")).toMatchObject({
      length: 4,
      element: { length: 5, element: { columns: 2, rows: 3 } },
    });
    expect([parseType("imageData").kind, parseType("image2D").kind]).toEqual(["struct", "opaque"]);
  });
});

describe("malformed NIR", () => {
  it.each([
    ["32 %0 = load_const (1.0)", "by its bits"],
    ["8 %0 = load_const (0x100)", "does not fit in 8 bits"],
    ["32x2 %0 = load_const (0x1)", "has 2 components but lists 1"],
    ["%0 = undefined", "starts with its size"],
    ["32 %0 = fadd %1 %2", "expected the end of the instruction"],
    ["32x99 %0 = undefined", "1 to 16 components"],
    ["@store_output (%0) (base=0", "lacks a ')'"],
    ["r3 = mov ssa_0", "r3 is not declared"],
    ["decl_var uniform vec4 color", "needs an interpolation mode"],
    ["what is this", "expected an instruction"],
  ])("%s", (line, cause) => {
    const parse = () => parseShader(dump(line), { file: "a.nir", line: 11 });
    expect(parse).toThrow("a.nir:13: ");
    expect(parse).toThrow(cause);
  });

  it("names the brace that is never closed", () => {
    expect(() => parseShader(dump("loop {"))).toThrow("the '}' that closes line 2");
  });

  it("handles the deepest nesting it accepts, and refuses more", () => {
    const nested = (depth) => dump("loop {\n".repeat(depth) + "}\n".repeat(depth));
    const deepest = parseShader(nested(MAX_NESTING));
    expect(validate(deepest)).toEqual([]);
    expect(canonicalText(parseShader(printShader(deepest)))).toBe(canonicalText(deepest));
    expect(() => parseShader(nested(50_000))).toThrow(/nested more than \d+ deep/);
  });
});

describe.each(["22.3", "26.1"])("the %s sample", (release) => {
  const text = dialect(release);

  it("is valid and survives printing", () => {
    const shader = parseShader(text);
    expect(validate(shader)).toEqual([]);
    expect(withoutLines(parseShader(printShader(shader)))).toEqual(withoutLines(shader));
  });

  it("gives an InputError or a usable shader however it is damaged", () => {
    const insertion = fc.constantFrom("", "(", ")", "{", "}", ",", "%", "9", ".", "\n", " ", "-", "x");
    const damage = fc.property(fc.nat(text.length), fc.nat(6), insertion, (at, length, inserted) => {
      let shader;
      try {
        shader = parseShader(text.slice(0, at) + inserted + text.slice(at + length));
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
        return;
      }
      expect(validate(shader)).toBeInstanceOf(Array);
      expect(canonicalText(parseShader(printShader(shader)))).toBe(canonicalText(shader));
    });
    fc.assert(damage, { seed: 1, numRuns: 1000 });
  });
});
