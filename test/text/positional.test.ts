import { expect, it } from "vitest";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { dump, reprinted } from "./nir.js";

const DECLARATIONS = `decl_var shader_in INTERP_MODE_FLAT vec2 low (VARYING_SLOT_VAR1.xy, 0, 0)
decl_var shader_in INTERP_MODE_FLAT vec2[3] high (VARYING_SLOT_VAR4.zw, 0, 0)
decl_var shader_out INTERP_MODE_NONE vec4 tint (FRAG_RESULT_DATA1, 3, 0)
decl_var uniform INTERP_MODE_NONE usampler2D ids (0, 0, 0)`;
const old = (line: string): string =>
  dump(`vec1 32 ssa_0 = load_const (0x00000000 /* 0.000000 */)\n${line}`, DECLARATIONS);

it.each([
  [
    "intrinsic store_output (ssa_0, ssa_0) (3, 1, 0, 160) /* base=3 */ /* wrmask=x */ /* component=0 */ /* type=float32 */\t/* tint */",
    "(base=3, wrmask=x, component=0, src_type=float32, io location=FRAG_RESULT_DATA1 slots=1)",
  ],
  [
    "vec1 32 ssa_1 = intrinsic load_input (ssa_0) (0, 3, 160) /* base=0 */ /* component=3 */ /* type=float32 */",
    "(base=0, component=3, dest_type=float32, io location=VARYING_SLOT_VAR4 slots=3)",
  ],
  [
    "intrinsic store_output (ssa_0, ssa_0) (9, 8324) /* base=9 */ /* location=4 slots=1 dualsrc=1 */",
    "(base=9, io location=FRAG_RESULT_DATA0 slots=1 dualsrc)",
  ],
  ["intrinsic emit_vertex () (1) /* stream-id=1 */", "@emit_vertex (stream_id=1)"],
  ["intrinsic ssbo_atomic_add (ssa_0, ssa_0, ssa_0) (1) /* access=1 */", "(access=coherent, atomic_op=iadd)"],
  ["vec4 32 ssa_1 = txf ssa_0 (coord), 0 (texture), 0 (sampler)", "(uint32)txf"],
])("reads %s", (line, today) => {
  expect(reprinted(old(line)).at(-1)).toContain(today);
});

it.each([
  "intrinsic store_output (ssa_0, ssa_0) (7, 1) /* base=7 */ /* wrmask=x */",
  "intrinsic store_output (ssa_0, ssa_0) (3, 1)",
  "intrinsic store_var (ssa_0) (tint) (1) /* wrmask=x */",
  "vec1 ssa_1 = fmov ssa_0",
  "decl_var INTERP_QUALIFIER_NONE vec4 v",
])("refuses %s", (line) => {
  expect(() => parseShader(old(line), { file: "a.nir" })).toThrow(/^a.nir:8: this NIR is too old/);
});
