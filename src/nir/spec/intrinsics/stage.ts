import { row, rows, type IntrinsicTable } from "./op.js";

/** `load_NAME` reads the same thing as a variable at `SYSTEM_VALUE_NAME`. */
const SYSTEM_VALUES = `
  vertex_id vertex_id_zero_base first_vertex base_vertex is_indexed_draw instance_id base_instance draw_id view_index
  primitive_id invocation_id patch_vertices_in tess_coord tess_coord_xy tess_level_outer tess_level_inner
  frag_coord frag_coord_z frag_coord_w pixel_coord point_coord front_face front_face_fsign layer_id helper_invocation
  sample_id sample_pos sample_pos_or_center sample_mask_in sample_mask
  local_invocation_id local_invocation_index workgroup_size num_workgroups workgroup_id workgroup_id_zero_base
  base_workgroup_id global_invocation_id global_invocation_id_zero_base base_global_invocation_id
  global_invocation_index global_size
  subgroup_size subgroup_invocation subgroup_id num_subgroups
  subgroup_eq_mask subgroup_ge_mask subgroup_gt_mask subgroup_le_mask subgroup_lt_mask`;

/** Driver state, of which we know only that it is the same for every invocation. */
const DRIVER_STATE = `
  user_clip_plane viewport_scale viewport_offset line_width aa_line_width work_dim provoking_last
  tess_level_outer_default tess_level_inner_default blend_const_color_rgba`;

export const STAGE_INTRINSICS: IntrinsicTable = {
  load_input: row("offset ->", "input"),
  load_per_vertex_input: row("vertex offset ->", "input"),
  load_interpolated_input: row("barycentric offset ->", "input"),
  load_output: row("offset ->", "load_output"),
  load_per_vertex_output: row("vertex offset ->", "load_output"),
  store_output: row("value offset", "store_output"),
  store_per_vertex_output: row("value vertex offset", "store_output"),
  ...rows("pixel centroid sample", (at) => [`load_barycentric_${at}`, row("->", "barycentric", at)]),
  load_barycentric_at_sample: row("sample ->", "barycentric", "at_sample"),
  load_barycentric_at_offset: row("offset ->", "barycentric", "at_offset"),

  ...rows(SYSTEM_VALUES, (name) => [`load_${name}`, row("->", "system_value", name)]),
  ...rows(DRIVER_STATE, (name) => [`load_${name}`, row("->", "opaque_value", "uniform")]),
  load_sample_pos_from_id: row("sample ->", "system_value", "sample_pos"),
  is_helper_invocation: row("->", "system_value", "is_helper_invocation"),

  ...rows("demote terminate discard", (name) => [name, row("", "kill", name)]),
  ...rows("demote terminate discard", (name) => [`${name}_if`, row("condition", "kill", name)]),

  emit_vertex: row("", "geometry", "vertex"),
  end_primitive: row("", "geometry", "cut"),
  emit_vertex_with_counter: row("vertices inPrimitive", "geometry", "vertex"),
  end_primitive_with_counter: row("vertices inPrimitive", "geometry", "cut"),
  set_vertex_and_primitive_count: row("value primitives decomposed", "opaque_effect"),
  barrier: row("", "barrier"),
  nop: row("", "nothing"),
};

export const CROSS_LANE_INTRINSICS: IntrinsicTable = {
  ...rows("ddx ddy ddx_fine ddy_fine ddx_coarse ddy_coarse", (name) => [name, row("value ->", "derivative", name)]),
  ...rows("elect first_invocation last_invocation", (name) => [name, row("->", "subgroup", name)]),
  ...rows(
    `ballot read_first_invocation as_uniform vote_any vote_all vote_ieq vote_feq reduce inclusive_scan exclusive_scan
     inverse_ballot ballot_bit_count_reduce ballot_bit_count_inclusive ballot_bit_count_exclusive ballot_find_lsb
     ballot_find_msb quad_swap_horizontal quad_swap_vertical quad_swap_diagonal quad_vote_any quad_vote_all`,
    (name) => [name, row("value ->", "subgroup", name)],
  ),
  ...rows(
    "read_invocation shuffle shuffle_xor shuffle_up shuffle_down rotate quad_broadcast ballot_bitfield_extract",
    (name) => [name, row("value lane ->", "subgroup", name)],
  ),
};
