import { wordsOf } from "../../nir/spec/fates.js";
import { opaqueRows, PURE, READS_LANES, SIGNALS, type IntrinsicTable } from "../../nir/spec/intrinsics/op.js";

const loadsOf = (values: string): string =>
  wordsOf(values)
    .map((value) => `load_${value}_amd`)
    .join(" ");

/** What is known of the intrinsics that have no model. */
export const UNMODELLED: IntrinsicTable = {
  ...opaqueRows(
    PURE,
    `${loadsOf(`
     ring_tess_factors ring_tess_factors_offset
     ring_gsvs ring_gs2vs_offset ring_attr ring_attr_offset ring_task_draw ring_task_payload ring_mesh_scratch
     ring_mesh_scratch_offset task_ring_entry
     tcs_tess_levels_to_tes tcs_primitive_mode
     gs_wave_id lds_ngg_gs_out_vertex_base
     num_vertices_per_primitive provoking_vtx provoking_vtx_in_prim ordered_id
     streamout_config streamout_write_index streamout_offset streamout_buffer xfb_state_address_gfx12
     pipeline_stat_query_enabled prim_gen_query_enabled prim_xfb_query_enabled
     rasterization_primitive rasterization_samples sample_positions force_vrs_rates color0 color1
     alpha_reference barycentric_optimize polygon_stipple_buffer fbfetch_image_desc fbfetch_image_fmask_desc
     ttmp_register`)}`,
  ),
  ...opaqueRows(READS_LANES, "strict_wqm_coord_amd optimization_barrier_vgpr_amd optimization_barrier_sgpr_amd"),
  ...opaqueRows(
    SIGNALS,
    `export_row_amd export_dual_src_blend_amd sleep_amd nop_amd
     atomic_add_gs_emit_prim_count_amd atomic_add_gen_prim_count_amd atomic_add_xfb_prim_count_amd
     atomic_add_shader_invocation_count_amd`,
  ),
};
