import type { SystemValueCarrier } from "../../lower/placer.js";
import { instrsOf } from "../../nir/tree/traverse.js";
import type { Instr, Intrinsic } from "../../nir/tree/types.js";

/** By component. An element is left out if the shader reads none of its values. */
const ELEMENTS = [
  ["load_first_vertex", "load_base_instance", "load_vertex_id_zero_base", "load_instance_id"],
  ["load_draw_id", "load_is_indexed_draw"],
];

const isInput = (instr: Instr): instr is Intrinsic => instr.kind === "intrinsic" && instr.name === "load_input";
const isUnnamed = ({ indices }: Intrinsic): boolean => indices.io === "location=UNKNOWN slots=1";
const baseOf = ({ indices }: Intrinsic): number => Number(indices.base);

/** The vertex fetcher appends up to two elements to the attributes. */
export const VERTEX_ELEMENTS: SystemValueCarrier = {
  place: "the vertex elements that follow the attributes",

  loadsIn(shader, wanted) {
    const inputs = shader.stage === "vertex" ? instrsOf(shader).filter(isInput) : [];
    const loads = inputs.filter(isUnnamed);
    const first = Math.min(...loads.map(baseOf));
    if (inputs.some((input) => !isUnnamed(input) && baseOf(input) >= first)) return new Map();
    const elements = ELEMENTS.filter((names) => names.some((name) => wanted.has(name)));
    return new Map(
      loads.flatMap((load) => {
        const name = elements[baseOf(load) - first]?.[Number(load.indices.component)];
        return name && load.def?.components === 1 && load.def.bits === 32 ? [[load, name]] : [];
      }),
    );
  },
};
