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
     ring_task_draw ring_task_payload task_ring_entry num_vertices_per_primitive provoking_vtx ordered_id
     xfb_state_address_gfx12
     prim_xfb_query_enabled
     rasterization_primitive rasterization_samples sample_positions force_vrs_rates color0 color1
     alpha_reference barycentric_optimize polygon_stipple_buffer fbfetch_image_desc fbfetch_image_fmask_desc
     ttmp_register`)}`,
  ),
  ...opaqueRows(READS_LANES, "strict_wqm_coord_amd optimization_barrier_vgpr_amd optimization_barrier_sgpr_amd"),
  ...opaqueRows(SIGNALS, "export_dual_src_blend_amd sleep_amd nop_amd atomic_add_xfb_prim_count_amd"),
};
