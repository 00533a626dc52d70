/** The vertex fetcher appends up to two elements of system values to the attributes. They have no location. */
import { Unsupported } from "../../core/program.js";
import type { Convention } from "../../lower/convention.js";
import { systemValue } from "../../lower/system-values.js";
import { decodeIo } from "../../nir/decode/io.js";
import { listingOf } from "../common/listing.js";

/** By component. An element is there only if the shader reads one of its values. */
const ELEMENTS = [
  ["first_vertex", "base_instance", "vertex_id_zero_base", "instance_id"],
  ["draw_id", "is_indexed_draw"],
];

interface Elements {
  /** The base of the first. */
  first: number;
  values: string[][];
}

export const VERTEX_ELEMENTS: Convention<Elements> = {
  name: "vertex elements",

  recognise(before, after) {
    if (after.shader.stage !== "vertex" || !after.operations.has("load_input")) return undefined;
    const values = ELEMENTS.filter((names) => names.some((name) => before.systemValues.has(name)));
    if (values.length === 0 || values.flat().some((name) => after.systemValues.has(name))) return undefined;
    const loads = listingOf(after).named("load_input");
    const basesOf = (hasLocation: boolean): number[] =>
      loads.flatMap(({ indices }) => (Boolean(decodeIo(indices.io ?? "")) === hasLocation ? Number(indices.base) : []));
    const first = Math.min(...basesOf(false));
    if (first === Infinity || basesOf(true).some((base) => base >= first)) return undefined;
    return { after: { first, values }, assumption: "the vertex fetcher puts the system values after the attributes" };
  },

  intrinsic(context, { first, values }, call, next) {
    if (call.name !== "load_input" || call.indices.io) return next(call);
    const name = values[call.number("base") - first]?.[call.number("component")];
    if (!name || call.def.components !== 1 || context.e.known(call.scalar("offset")) !== 0)
      throw new Unsupported("an input that is neither an attribute nor a system value");
    return systemValue(context, name, 1, call.def.bits);
  },
};
