import { lowered, type Target } from "../../lower/target.js";
import { attachmentPosition } from "../../lower/textures/attachments.js";
import { opaqueRows, PURE } from "../../nir/spec/intrinsics/op.js";
import { DESCRIPTOR_INTRINSICS } from "./descriptors.js";

export const VULKAN: Target = {
  name: "vulkan",
  intrinsics: {
    ...DESCRIPTOR_INTRINSICS,
    // The index matters only to a driver that keeps some attachments in tile memory, at other coordinates.
    load_input_attachment_coord: lowered("index ->", PURE, "", attachmentPosition),
    ...opaqueRows(PURE, "is_null_descriptor load_heap_descriptor load_resource_heap_data"),
  },
};
