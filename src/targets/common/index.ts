import { loadPreamble, storePreamble } from "../../lower/preamble.js";
import { lowered, type Target } from "../../lower/target.js";
import { modelled, named, wordsOf } from "../../nir/spec/fates.js";
import { IMAGE_FORMS } from "../../nir/spec/intrinsics/memory.js";
import { opaqueRows, PURE, READS_LANES, READS_MEMORY, SIGNALS } from "../../nir/spec/intrinsics/op.js";
import { ARRAY_LENGTHS } from "./array-lengths.js";
import { CONSTANT_DATA } from "./constant-data.js";
import { CONVERT_ALU_TYPES } from "./conversions.js";
import { IDENTICAL_INTRINSICS, IDENTICAL_TEXTURE_OPS, NEVER_IDENTICAL } from "./identical-samples.js";
import { LINKED_PATCH_SIZE } from "./patch-size.js";
import { WORKGROUP_INDEX } from "./workgroup-index.js";

const PREAMBLE = { ...modelled("base"), ...named("preamble_class") };

const ofImages = (operations: string): string =>
  IMAGE_FORMS.flatMap(([prefix]) => wordsOf(operations).map((operation) => `${prefix}_${operation}`)).join(" ");

/** Intrinsics of no one vendor. Knowing how those without a model may move lets a step move them and be proved. */
export const COMMON: Target = {
  name: "common",
  conventions: [ARRAY_LENGTHS, CONSTANT_DATA, LINKED_PATCH_SIZE, NEVER_IDENTICAL, WORKGROUP_INDEX],
  textureOps: IDENTICAL_TEXTURE_OPS,
  intrinsics: {
    ...IDENTICAL_INTRINSICS,
    ...opaqueRows({ ...SIGNALS, interlock: "start" }, "begin_invocation_interlock"),
    ...opaqueRows({ ...SIGNALS, interlock: "end" }, "end_invocation_interlock"),
    convert_alu_types: CONVERT_ALU_TYPES,
    load_preamble: lowered("->", PURE, PREAMBLE, loadPreamble),
    store_preamble: lowered("value", SIGNALS, PREAMBLE, storePreamble),
    ...opaqueRows(
      PURE,
      `deref_mode_is addr_mode_is is_sparse_texels_resident sparse_residency_code_and
       interp_deref_at_vertex load_input_vertex load_barycentric_model
       load_barycentric_coord_pixel load_barycentric_coord_centroid load_barycentric_coord_sample
       load_barycentric_coord_at_sample load_barycentric_coord_at_offset load_frag_coord_w_rcp load_line_coord
       load_frag_size load_frag_invocation_count load_frag_shading_rate load_fully_covered load_flat_mask
       load_num_vertices load_mesh_view_count load_mesh_view_indices
       load_scratch_base_ptr load_constant_base_ptr load_shared_base_ptr load_global_base_ptr
       load_xfb_address load_xfb_size load_xfb_index_buffer load_rasterization_stream load_texture_scale
       load_viewport_x_scale load_viewport_y_scale load_viewport_z_scale
       load_viewport_x_offset load_viewport_y_offset load_viewport_z_offset
       load_blend_const_color_r_float load_blend_const_color_g_float load_blend_const_color_b_float
       load_blend_const_color_a_float load_sampler_lod_parameters alpha_to_coverage
       ${ofImages("levels format order texel_address")}`,
    ),
    ...opaqueRows(READS_MEMORY, `load_global_bounded load_global_2x32 load_per_view_output ${ofImages("sparse_load")}`),
    ...opaqueRows(READS_LANES, "ballot_relaxed"),
    ...opaqueRows(SIGNALS, "shader_clock"),
  },
};
