import type { Target } from "../../lower/target.js";
import { opaqueRows, PURE } from "../../nir/spec/intrinsics/op.js";

/** A descriptor is an unknown function of its set, binding and index, and picks a buffer as any other index does. */
export const VULKAN: Target = {
  name: "vulkan",
  intrinsics: opaqueRows(
    PURE,
    `vulkan_resource_index vulkan_resource_reindex load_vulkan_descriptor is_null_descriptor
     load_input_attachment_coord load_heap_descriptor load_resource_heap_data`,
  ),
};
