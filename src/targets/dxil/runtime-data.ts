/** The system values that DXIL lacks come from a UBO that the runtime fills. */
import type { Convention } from "../../lower/convention.js";
import type { Survey } from "../../lower/survey.js";
import { systemValue } from "../../lower/system-values.js";
import type { Intrinsic, ValueId } from "../../nir/tree/types.js";
import { listingOf, type Listing } from "../common/listing.js";

/** By byte. `spirv_to_dxil.h` publishes these layouts. */
const OF_DISPATCHES = new Map([[0, "num_workgroups"], [16, "base_workgroup_id"]]); // prettier-ignore
const OF_DRAWS = new Map([
  [0, "first_vertex"], [4, "base_instance"], [8, "is_indexed_draw"], [16, "draw_id"], [28, "view_index"],
]); // prettier-ignore

const nameOf = ({ indices }: Intrinsic): string => `set ${indices.desc_set} binding ${indices.binding}`;

function bufferOf(listing: Listing, load: Intrinsic): string | undefined {
  const descriptor = listing.resultOf(load.srcs[0], "load_vulkan_descriptor");
  const resource = descriptor && listing.resultOf(descriptor.srcs[0], "vulkan_resource_index");
  return resource && nameOf(resource);
}

/** The loads from buffers that only `after` has, each with its buffer. */
function newLoads(before: Survey, after: Survey): [Intrinsic, string][] {
  const known = listingOf(before).named("vulkan_resource_index").map(nameOf);
  const listing = listingOf(after);
  return listing.named("load_ubo").flatMap((load) => {
    const buffer = bufferOf(listing, load);
    return buffer && !known.includes(buffer) ? [[load, buffer]] : [];
  });
}

/** Its facts give, by the result of a load, the system value at that offset. */
export const RUNTIME_DATA: Convention<Map<ValueId, string>> = {
  name: "runtime data",

  recognise(before, after) {
    if (!after.operations.has("vulkan_resource_index") || !after.operations.has("load_ubo")) return undefined;
    const layout = after.shader.stage === "compute" ? OF_DISPATCHES : OF_DRAWS;
    if (![...layout.values()].some((name) => before.systemValues.has(name) && !after.systemValues.has(name)))
      return undefined;
    const loads = newLoads(before, after);
    const buffers = new Set(loads.map(([, buffer]) => buffer));
    if (buffers.size !== 1) return undefined;
    const values = new Map<ValueId, string>();
    for (const [{ srcs, def }] of loads) {
      const name = layout.get(listingOf(after).constantOf(srcs[1]) ?? -1);
      if (name && def) values.set(def.id, name);
    }
    return { after: values, assumption: `${[...buffers][0]} holds the runtime data of spirv2dxil` };
  },

  intrinsic(context, values, call, next) {
    const name = values.get(call.def.id);
    return name ? systemValue(context, name, call.def.components, call.def.bits) : next(call);
  },
};
