/** After culling, a lane takes over another vertex's arguments. Later loads of them are the values that it was given. */
import { gather } from "../../nir/edit/graft.js";
import { rewrite } from "../../nir/edit/rewrite.js";
import { lookUp } from "../../nir/spec/fates.js";
import type { Def, Shader } from "../../nir/tree/types.js";

/** For each source, the load that gives it from then on. */
const OVERWRITTEN: Record<string, string[]> = {
  overwrite_vs_arguments_amd: ["load_vertex_id_zero_base", "load_instance_id"],
  overwrite_tes_arguments_amd: [
    "load_tess_coord",
    "load_tess_coord",
    "load_primitive_id",
    "load_tess_rel_patch_id_amd",
  ],
};

export const hasTriangles = (header: Shader["info"]): boolean => header.primitive_mode === "1";

export function applyOverwrites(shader: Shader, operationsAfter: ReadonlySet<string>): void {
  const given = new Map<string, Def[]>();
  rewrite(shader, (instr, b) => {
    if (instr.kind !== "intrinsic") return undefined;
    const loads = operationsAfter.has(instr.name) ? undefined : lookUp(OVERWRITTEN, instr.name);
    if (loads) {
      const values = instr.srcs.map((value) => b.value(value));
      for (const load of loads)
        given.set(
          load,
          values.filter((_, i) => loads[i] === load),
        );
      return "remove";
    }
    const [first, second] = given.get(instr.name) ?? [];
    if (!second) return first;
    const third = hasTriangles(shader.info) ? b.alu("fsub", 1, b.alu("fadd", first, second)) : b.float(0);
    return gather(
      b,
      [first, second, third].map((def) => ({ def, component: 0 })),
    );
  });
}
