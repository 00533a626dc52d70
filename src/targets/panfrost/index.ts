import { keysOf, state } from "../../lower/context.js";
import { systemValue } from "../../lower/system-values.js";
import { byConvention, lowered, type LowerIntrinsic, type Target } from "../../lower/target.js";
import { eachOf, inert } from "../../nir/spec/fates.js";
import { opaqueRows, PURE, READS_MEMORY, READS_STATE, row, WORST_CASE } from "../../nir/spec/intrinsics/op.js";
import { GATHER_ORDER } from "../common/gather-order.js";
import { SAMPLE_POSITIONS, SSBO_ADDRESSES } from "./addresses.js";
import { BUFFERS_AFTER_IMAGES, IMAGES_AFTER_ATTRIBUTES } from "./attribute-entries.js";
import { FRAGMENT_OUTPUTS } from "./fragment-outputs.js";
import { MULTISAMPLED_IMAGES } from "./multisampled-images.js";
import { NARROW_OUTPUTS } from "./narrow-outputs.js";
import { CLAMPED_POINT_SIZE } from "./point-size.js";
import { SPECIALISATIONS } from "./specialisation.js";
import { SYSTEM_VALUE_BLOCK } from "./system-block.js";
import { RESOURCE_TABLES } from "./tables.js";
import { lowerSpecialVarying, UNDONE_PERSPECTIVE, VARYING_LOADS } from "./varying-loads.js";
import { VARYING_STORES } from "./varying-stores.js";
import { VIEWPORT_TRANSFORM } from "./viewport.js";

const vertexOffset: LowerIntrinsic = (context) => [state(context, "raw vertex offset", { hint: "int" })];

const rawVertexId: LowerIntrinsic = (context, ...rest) => [
  context.e.op("isub", systemValue(context, "vertex_id", 1, 32)[0], vertexOffset(context, ...rest)[0]),
];

const ssboAddress: LowerIntrinsic = (context, call) => {
  const { e } = context;
  const keys = keysOf(context, call.vector("index"));
  const [low, high] = [0, 1].map((component) =>
    state(context, "address of ssbo", { component, keys, family: "driver" }),
  );
  return [e.op("iadd", e.op("pack64", low, high), e.convert("u2u", call.scalar("offset"), 64))];
};

const COVERAGE = row("->", { action: "system value", name: "sample_mask" }, READS_STATE);

export const PANFROST: Target = {
  name: "panfrost",
  choosesLayouts: true,
  accessFlags: eachOf("istream-pan estream-pan", inert("it is a hint for caches")),
  conventions: [
    RESOURCE_TABLES,
    SYSTEM_VALUE_BLOCK,
    ...SPECIALISATIONS,
    VIEWPORT_TRANSFORM,
    VARYING_STORES,
    VARYING_LOADS,
    UNDONE_PERSPECTIVE,
    FRAGMENT_OUTPUTS,
    SSBO_ADDRESSES,
    SAMPLE_POSITIONS,
    MULTISAMPLED_IMAGES,
    IMAGES_AFTER_ATTRIBUTES,
    BUFFERS_AFTER_IMAGES,
    CLAMPED_POINT_SIZE,
    NARROW_OUTPUTS,
    GATHER_ORDER,
  ],
  intrinsics: {
    load_coverage_mask_pan: COVERAGE,
    load_cumulative_coverage_pan: COVERAGE,
    load_raw_vertex_id_pan: lowered("->", PURE, "", rawVertexId),
    load_raw_vertex_offset_pan: lowered("->", PURE, "", vertexOffset),
    load_ssbo_address: lowered("index offset ->", PURE, "", ssboAddress),
    ...eachOf(
      "load_shader_output_pan load_noperspective_varyings_pan load_multisampled_pan load_sample_positions_pan",
      row("->", { action: "driver state" }, PURE),
    ),

    load_var_pan: byConvention("address barycentric ->", PURE, "dest_type io"),
    load_var_flat_pan: byConvention("address ->", PURE, "dest_type io"),
    load_var_buf_pan: byConvention("address barycentric ->", PURE, "src_type io"),
    load_var_buf_flat_pan: byConvention("address ->", PURE, "src_type io"),
    load_var_special_pan: lowered("barycentric ->", PURE, "flags", lowerSpecialVarying),
    lea_attr_pan: byConvention("descriptor vertex instance ->", PURE, "src_type"),
    lea_buf_pan: byConvention("resource entry ->", PURE, ""),
    store_global_cvt_pan: byConvention("value address conversion", WORST_CASE, "src_type access"),
    store_global_psiz_pan: byConvention("value address", WORST_CASE, "wrmask access"),

    atest_pan: byConvention("coverage alpha ->", WORST_CASE, ""),
    zs_emit_pan: byConvention("coverage depth stencil ->", WORST_CASE, "flags"),
    blend_pan: byConvention("coverage descriptor colour", WORST_CASE, "io src_type"),
    blend2_pan: byConvention("coverage descriptor colour second", WORST_CASE, "io src_type dest_type"),

    ...opaqueRows(
      PURE,
      `load_attribute_pan load_idvs_output_buf_index_pan
       load_texel_buf_index_address_pan load_texel_buf_conv_pan load_input_attachment_target_pan
       load_input_attachment_conv_pan load_fb_render_area_pan load_blend_descriptor_pan load_blend_input_pan
       load_clear_value_pan load_raw_output_pan load_tile_res_pan load_rt_conversion_pan`,
    ),
    ...opaqueRows(READS_MEMORY, "load_tile_pan load_global_cvt_pan"),
  },
};
