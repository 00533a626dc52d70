import { expect, it } from "vitest";
import { renumber } from "../../src/nir/tree/renumber.js";
import { canonicalText } from "../../src/nir/diff/canonical.js";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { dialect, dump, withoutLines } from "./nir.js";

const text = dialect("26.1");
const canonical = (nir) => canonicalText(parseShader(nir));
const shifted = text.replace(/(%|\bb)(\d+)/g, (_, prefix, number) => prefix + (90 - number));

it("ignores numbering, which renumber restores", () => {
  expect(canonical(shifted)).toBe(canonical(text));
  const shader = parseShader(shifted);
  expect(withoutLines(renumber(shader))).toEqual(withoutLines(parseShader(text)));
  expect(shader).toEqual(parseShader(shifted));
});

it.each([
  ["counts#1", "counts@7"],
  ["b0: %5, b5: %18", "b5: %18, b0: %5"],
  ["name: every form", "inputs_read: 3\nbit_sizes_int: 0x20"],
  ["32     %5 =", "div 32 %5 ="],
])("ignores %s becoming %s", (from, to) => {
  expect(text).toContain(from);
  expect(canonical(text.replace(from, to))).toBe(canonical(text));
});

it.each([
  ["field_of_tomorrow: 7", "field_of_tomorrow: 8"],
  ["name: every form", "uses_sample_shading: true"],
  ["0x00000410", "0x00000010"],
  ["centroid ", ""],
  ["VAR0.zw", "VAR0.xy"],
  ["(1, 0, 3)", "(1, 0, 4)"],
  ["0xffffffff }", "0xfffffffe }"],
  ["(0xbf800000", "(0xbf800001"],
  ["%3.hc", "%3.ch"],
  ["preserve:sz,nan", "preserve:sz"],
  [".nsw", ""],
  ["->frames", "->others"],
  ["[-1] (", "[1] ("],
  ["  (in bounds)", ""],
  ["ptr_stride=4", "ptr_stride=8"],
  ["1 (texture)", "0 (texture)"],
  ["(lod)", "(bias)"],
  [" dualsrc", ""],
  ["b0: %5, b5: %18", "b0: %18, b5: %5"],
  ["break", "return"],
])("sees %s becoming %s", (from, to) => {
  expect(canonical(text.replace(from, to))).not.toBe(canonical(text));
});

it("tells temporaries apart that differ only by suffix", () => {
  const using = (name) =>
    dump(
      `decl_var INTERP_MODE_NONE int t#0 = { 0x1 }\ndecl_var INTERP_MODE_NONE int t#1 = { 0x2 }
       32 %0 = deref_var &${name} (function_temp int)`,
    );
  expect(canonical(using("t#0"))).not.toBe(canonical(using("t#1")));
});
