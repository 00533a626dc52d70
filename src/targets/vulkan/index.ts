import type { Target } from "../../lower/target.js";
import { opaqueRows, PURE } from "../../nir/spec/intrinsics/op.js";
import { DESCRIPTOR_INTRINSICS } from "./descriptors.js";

export const VULKAN: Target = {
  name: "vulkan",
  intrinsics: {
    ...DESCRIPTOR_INTRINSICS,
    ...opaqueRows(PURE, "is_null_descriptor load_input_attachment_coord load_heap_descriptor load_resource_heap_data"),
  },
};
