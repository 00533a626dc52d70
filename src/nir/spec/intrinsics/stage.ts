import { inert, modelled, wordsOf, type Fates } from "../fates.js";
import {
  PURE,
  READS_MEMORY,
  READS_STATE,
  row,
  rows,
  SIGNALS,
  WORST_CASE,
  type IntrinsicOp,
  type IntrinsicTable,
} from "./op.js";

/** `load_NAME` reads the same thing as a variable at `SYSTEM_VALUE_NAME`. */
const SYSTEM_VALUES = wordsOf(`
  vertex_id vertex_id_zero_base first_vertex base_vertex is_indexed_draw instance_id base_instance draw_id view_index
  primitive_id invocation_id patch_vertices_in tess_coord tess_coord_xy tess_level_outer tess_level_inner
  frag_coord frag_coord_z frag_coord_w pixel_coord point_coord front_face front_face_fsign layer_id helper_invocation
  sample_id sample_pos sample_pos_or_center sample_mask_in sample_mask
  local_invocation_id local_invocation_index workgroup_size num_workgroups workgroup_id workgroup_id_zero_base
  base_workgroup_id global_invocation_id global_invocation_id_zero_base base_global_invocation_id
  global_invocation_index global_size workgroup_index
  subgroup_size subgroup_invocation subgroup_id num_subgroups
  subgroup_eq_mask subgroup_ge_mask subgroup_gt_mask subgroup_le_mask subgroup_lt_mask`);

/** Arbitrary values that are the same for every invocation. */
const DRIVER_STATE = wordsOf(`
  viewport_scale viewport_offset line_width aa_line_width work_dim provoking_last
  tess_level_outer_default tess_level_inner_default blend_const_color_rgba`);

const SLOTS: Fates = {
  ...modelled("base component io"),
  range: inert("the slot count of the I/O semantics bounds the access"),
};

const LOADED = { ...SLOTS, ...modelled("dest_type") };
const STORED = { ...SLOTS, ...modelled("src_type wrmask xfb") };

const barycentric = (signature: string, at: "pixel" | "centroid" | "sample" | "at_sample" | "at_offset"): IntrinsicOp =>
  row(signature, { action: "barycentric", at }, PURE, "interp_mode");

const COUNTERS = "vertices inPrimitive primitives? decomposed?";
const KILLS = ["demote", "terminate", "discard"] as const;

export const STAGE_INTRINSICS: IntrinsicTable = {
  load_input: row("offset ->", { action: "load input" }, PURE, LOADED),
  load_per_vertex_input: row("vertex offset ->", { action: "load input" }, PURE, LOADED),
  load_per_primitive_input: row("offset ->", { action: "load input", isPerPrimitive: true }, PURE, LOADED),
  load_interpolated_input: row("barycentric offset ->", { action: "load input" }, PURE, LOADED),
  load_output: row("offset ->", { action: "load output" }, READS_MEMORY, LOADED),
  load_per_vertex_output: row("vertex offset ->", { action: "load output" }, READS_MEMORY, LOADED),
  load_per_primitive_output: row(
    "vertex offset ->",
    { action: "load output", isPerPrimitive: true },
    READS_MEMORY,
    LOADED,
  ),
  store_output: row("value offset", { action: "store output" }, WORST_CASE, STORED),
  store_per_vertex_output: row("value vertex offset", { action: "store output" }, WORST_CASE, STORED),
  store_per_primitive_output: row(
    "value vertex offset",
    { action: "store output", isPerPrimitive: true },
    WORST_CASE,
    STORED,
  ),
  ...rows(["pixel", "centroid", "sample"], (at) => [`load_barycentric_${at}`, barycentric("->", at)]),
  load_barycentric_at_sample: barycentric("sample ->", "at_sample"),
  load_barycentric_at_offset: barycentric("offset ->", "at_offset"),

  ...rows(SYSTEM_VALUES, (name) => [`load_${name}`, row("->", { action: "system value", name }, READS_STATE)]),
  ...rows(DRIVER_STATE, (name) => [`load_${name}`, row("->", { action: "driver state" }, PURE)]),
  load_user_clip_plane: row("->", { action: "driver state" }, PURE, "ucp_id"),
  load_sample_pos_from_id: row("sample ->", { action: "sample position" }, PURE),
  is_helper_invocation: row("->", { action: "system value", name: "is_helper_invocation" }, WORST_CASE),

  ...rows(KILLS, (how) => [how, row("", { action: "kill", how }, WORST_CASE)]),
  ...rows(KILLS, (how) => [`${how}_if`, row("condition", { action: "kill", how }, WORST_CASE)]),

  emit_vertex: row("", { action: "emit", what: "vertex" }, WORST_CASE, "stream_id"),
  end_primitive: row("", { action: "emit", what: "cut" }, WORST_CASE, "stream_id"),
  emit_vertex_with_counter: row(COUNTERS, { action: "emit", what: "vertex" }, WORST_CASE, "stream_id"),
  end_primitive_with_counter: row(COUNTERS, { action: "emit", what: "cut" }, WORST_CASE, "stream_id"),
  set_vertex_and_primitive_count: row(
    "vertices primitives decomposed?",
    { action: "final counts" },
    SIGNALS,
    "stream_id",
  ),
  launch_mesh_workgroups: row("grid", { action: "launch mesh" }, WORST_CASE, "base range"),
  launch_mesh_workgroups_with_payload_deref: row("grid payload", { action: "launch mesh" }, WORST_CASE),
  barrier: row("", { action: "barrier" }, WORST_CASE, "execution_scope memory_scope mem_semantics mem_modes"),
  nop: row("", { action: "nothing" }, WORST_CASE),
};
