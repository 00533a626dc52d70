import { expect, it } from "vitest";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { printShader } from "../../src/nir/syntax/print.js";
import { instrsOf } from "../../src/nir/tree/traverse.js";
import type { Instr } from "../../src/nir/tree/types.js";
import { dump, withoutLines } from "./nir.js";

function last(body: string, label = "block b0:"): Instr {
  const shader = withoutLines(parseShader(dump(`${label}\n32 %0 = undefined\n${body}`)));
  expect(withoutLines(parseShader(printShader(shader)))).toEqual(shader);
  return instrsOf(shader).at(-1)!;
}

it.each([
  ["exact, no-flush", ["exact", "no_flush"]],
  ["no-flush", ["no_flush"]],
  ["preserve:sz,denorm", ["preserve_sz", "preserve_denorm"]],
  ["no-contract, no-reassoc, preserve:nan", ["no_contract", "no_reassoc", "preserve_nan"]],
  ["exact,", ["exact"]],
  ["exact // as the source says", ["exact"]],
  ["halved", []],
])("the comment '%s' gives %j", (comment, flags) => {
  expect(last(`32 %1 = fneg %0 // ${comment}`)).toMatchObject({ flags });
});

it("takes any lone word for a float rule where Mesa printed the comments", () => {
  expect(last("32 %1 = fneg %0 // strict", "block b0:  // preds:")).toMatchObject({ flags: ["strict"] });
});

it.each([
  [
    "@copy_deref (%0, %0) (dst_access=8, src_access=4112)",
    { dst_access: "writeonly", src_access: "readonly|speculatable" },
  ],
  ["@cmat_muladd (%0) (src_base_type=4, dest_base_type=2)", { src_base_type: "bfloat16", dest_base_type: "float" }],
  ["intrinsic rq_load (ssa_0, ssa_0) (base=14, column=0)", { ray_query_value: "tmin", column: "0" }],
  ["@store_raw_output_pan (%0) (io location=4 slots=1)", { io: "location=FRAG_RESULT_DATA0 slots=1" }],
  ["@probe (%0) (mode=1, mode=2)", { mode: "1, 2" }],
  [
    "intrinsic store_output (ssa_0, ssa_0) (io location=4 slots=1 /*67108996*/)",
    { io: "location=FRAG_RESULT_DATA0 slots=1 invariant" },
  ],
])("%s", (line, indices) => {
  expect(instrsOf(parseShader(dump(line)))[0]).toEqual(expect.objectContaining({ indices }));
});

it("keeps the format of a member in pixel local storage", () => {
  const body = `32 %1 = deref_var &tile (pixel_local Tile)
    32 %2 = deref_struct &%1->tint (pixel_local vec4)  // &tile.tint (r8g8b8a8_unorm)`;
  expect(last(body)).toMatchObject({ step: { field: "tint (r8g8b8a8_unorm)" } });
});

it("keeps the precision of an output that is not listed", () => {
  const { variables } = parseShader(dump("32 %0 = deref_var &tint (shader_out mediump vec4)"));
  expect(variables[0].qualifiers).toEqual(["mediump"]);
});

it("refuses a cast with a field that has no place in a shader", () => {
  const cast = "32 %1 = deref_cast (uint *)%0 (ssbo uint)  (ptr_stride=4, align_mul=4, align_offset=0, bound=8)";
  expect(() => last(cast)).toThrow("bound=8");
});
