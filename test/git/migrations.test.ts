import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { json } from "../cli/nir.js";
import { makeRepo, plus0, prints } from "./repo.js";

const TABLE = "src/compiler/nir/nir_intrinsics.py";

/** A repository whose second commit changes the table of intrinsics and the NIR together. */
function crossing([oldTable, newTable]: string[], [before, after]: string[]) {
  const repo = makeRepo({ a: before });
  repo.commit("table", { [TABLE]: oldTable });
  repo.commit("change", { [TABLE]: newTable, "passes/a": prints(after) });
  repo.commit("comment");
  return repo;
}

const reading = (name: string) => plus0.replace(/@load_deref \(%0\) \(access=none\)/, `@${name}`);

test("a rename is read from the table, for a range, two commits and mail", async () => {
  const tables = ['system_value("lane_old", 1)\n', 'system_value("sample_id", 1)\n'];
  const repo = crossing(tables, [reading("load_lane_old"), reading("load_sample_id")]);
  repo.git("format-patch", "--quiet", "-o", repo.at("patches"), "base");
  expect((await repo.run("bisect", "base..")).status).toBe(0);
  expect((await repo.run("check", "base", "HEAD")).status).toBe(0);
  expect((await repo.run("replay", repo.at("patches"), "--base", "base")).status).toBe(0);
});

test("a rename between two known operations is judged, not migrated", async () => {
  const tables = ['system_value("sample_mask_in", 1)\n', 'system_value("sample_id", 1)\n'];
  const repo = crossing(tables, [reading("load_sample_mask_in"), reading("load_sample_id")]);
  expect((await repo.run("replay", "base..")).status).toBe(1);
});

const compute = (id: string) => `shader: MESA_SHADER_COMPUTE
name: GLSL1
workgroup_size: 1, 1, 1
ssbos: 1
decl_function main () (entrypoint)

impl main {
    block b0:
    32    %0 = load_const (0x00000000)
    32x3  %1 = @load_base_workgroup_id
    32x3  %2 = @load_workgroup_id
    32x3  %3 = ${id}
    32x3  %4 = ixor %3, %1
               @store_ssbo (%4, %0, %0) (wrmask=xyz, access=none, align_mul=4, align_offset=0)
    block b1:
}
`;

test("where the zero_base name goes, the plain one is lifted", async () => {
  const tables = ['system_value("workgroup_id_zero_base", 3)\n', "\n"];
  const [plain, withBase] = [compute("mov %2"), compute("iadd %2, %1")];
  expect((await crossing(tables, [plain, withBase]).run("replay", "base..")).status).toBe(0);
  // The same text now means something else.
  expect((await crossing(tables, [plain, plain]).run("replay", "base..")).status).toBe(1);
});

const killing = (kill: string) => `shader: MESA_SHADER_FRAGMENT
name: GLSL1
decl_var shader_in INTERP_MODE_SMOOTH none float x (VARYING_SLOT_VAR0.x, 0, 0)
decl_var shader_out INTERP_MODE_NONE none float y (FRAG_RESULT_DATA0.x, 0, 0)
decl_function main () (entrypoint)

impl main {
    block b0:
    32    %0 = deref_var &x (shader_in float)
    32    %1 = @load_deref (%0) (access=none)
    32    %2 = load_const (0x00000000)
    1     %3 = flt %1, %2
               @${kill}_if (%3)
    32    %4 = @ddx (%1)
    32    %5 = deref_var &y (shader_out float)
               @store_deref (%5, %4) (wrmask=x, access=none)
    block b1:
}
`;

test.each(["demote", "terminate"])("the removal of discard compares with %s, as the options say", async (kill) => {
  const repo = crossing(['barrier("discard")\n', "\n"], [killing("discard"), killing(kill)]);
  expect((await repo.run("replay", "base..")).status).toBe(0);

  writeFileSync(repo.at("series.yaml"), "format: 1\ngit: { range: base.. }\noptions: { discard_is_demote: true }\n");
  expect((await json("replay", repo.at("series.yaml"), ...repo.flags)).status).toBe(kill === "demote" ? 0 : 1);
});
