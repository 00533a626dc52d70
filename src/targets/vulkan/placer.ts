/** Where `spirv2dxil` and Dozen put the system values that Direct3D lacks, or counts among a shader's inputs. */
import type { SystemValueCarrier } from "../../lower/placer.js";
import { constantOf } from "../../nir/edit/term-forms.js";
import { indicesOf, termsOfShader, type Term } from "../../nir/edit/terms.js";
import { instrsOf } from "../../nir/tree/traverse.js";
import type { Instr } from "../../nir/tree/types.js";

const RUNTIME_SET = "31";

/** By byte. */
const COMPUTE_DATA: Record<number, string> = { 0: "load_num_workgroups", 16: "load_base_workgroup_id" };
const VERTEX_DATA: Record<number, string> = {
  0: "load_first_vertex",
  4: "load_base_instance",
  8: "load_is_indexed_draw",
  16: "load_draw_id",
  28: "load_view_index",
};

function isRuntimeData({ op, component, args: [resource] }: Term): boolean {
  if (op !== "load_vulkan_descriptor" || component !== 0 || resource.op !== "vulkan_resource_index") return false;
  const { desc_set: set, binding } = indicesOf(resource);
  return set === RUNTIME_SET && binding === "0" && constantOf(resource.args[0]) === 0;
}

export const RUNTIME_DATA: SystemValueCarrier = {
  place: `Dozen's runtime data, at set ${RUNTIME_SET} binding 0`,

  loadsIn(shader) {
    const loads = new Map<Instr, string>();
    if (!instrsOf(shader).some((instr) => instr.kind === "intrinsic" && instr.indices.desc_set === RUNTIME_SET))
      return loads;
    const [names, components] = shader.stage === "compute" ? [COMPUTE_DATA, 3] : [VERTEX_DATA, 1];
    for (const { op, instr, def, args } of termsOfShader(shader)) {
      if (op !== "load_ubo" || !isRuntimeData(args[0]) || def.components !== components || def.bits !== 32) continue;
      const name = names[constantOf(args[1]) ?? -1];
      if (name) loads.set(instr, name);
    }
    return loads;
  },
};

const SIGNATURE_VALUES = ["load_vertex_id_zero_base", "load_instance_id"];

/** These loads have no location of their own. The intrinsic that one replaces stays behind, just after it. */
export const SIGNATURE_ROWS: SystemValueCarrier = {
  place: "rows of the input signature",

  loadsIn(shader) {
    const instrs = shader.stage === "vertex" ? instrsOf(shader) : [];
    const loads = new Map<Instr, string>();
    const holders = new Map<string, string>();
    for (const [i, load] of instrs.entries()) {
      if (load.kind !== "intrinsic" || load.name !== "load_input") continue;
      const { base, io, component } = load.indices;
      const old = instrs[i + 1];
      const isRow = io === "location=VERT_ATTRIB_POS slots=1" && component === "0";
      const name = isRow && old?.kind === "intrinsic" && SIGNATURE_VALUES.includes(old.name) ? old.name : "";
      if ((holders.get(base) ?? name) !== name) return new Map();
      holders.set(base, name);
      if (name) loads.set(load, name);
    }
    return loads;
  },
};
