import type { Target } from "../../lower/target.js";
import { eachOf, inert } from "../../nir/spec/fates.js";
import { opaqueRows, PURE, READS_MEMORY, READS_STATE, row } from "../../nir/spec/intrinsics/op.js";

export const PANFROST: Target = {
  name: "panfrost",
  choosesLayouts: true,
  accessFlags: eachOf("istream-pan estream-pan", inert("it is a hint for caches")),
  intrinsics: {
    load_coverage_mask_pan: row("->", { action: "system value", name: "sample_mask" }, READS_STATE),
    ...opaqueRows(
      PURE,
      `load_attribute_pan lea_attr_pan lea_buf_pan load_raw_vertex_id_pan load_raw_vertex_offset_pan
       load_var_pan load_var_flat_pan load_var_buf_pan load_var_buf_flat_pan load_var_special_pan
       load_idvs_output_buf_index_pan load_shader_output_pan load_noperspective_varyings_pan
       load_texel_buf_index_address_pan load_texel_buf_conv_pan load_input_attachment_target_pan
       load_input_attachment_conv_pan load_sample_positions_pan load_multisampled_pan load_fb_render_area_pan
       load_cumulative_coverage_pan load_blend_descriptor_pan load_blend_input_pan load_clear_value_pan
       load_raw_output_pan load_tile_res_pan`,
    ),
    ...opaqueRows(READS_MEMORY, "load_tile_pan load_global_cvt_pan"),
  },
};
