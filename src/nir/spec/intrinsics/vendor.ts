import { row, type IntrinsicTable } from "./op.js";

export const VENDOR_INTRINSICS: IntrinsicTable = {
  load_coverage_mask_pan: row("->", "system_value", "sample_mask"),

  load_local_shared_r600: row("addresses ->", "load", "shared"),
  store_local_shared_r600: row("value offset", "store", "shared"),

  load_user_data_amd: row("->", "opaque_value", "uniform"),
  load_scalar_arg_amd: row("->", "opaque_value", "uniform"),
  load_vector_arg_amd: row("->", "opaque_value", "per lane"),
  load_smem_amd: row("address offset ->", "load", "global"),
  load_buffer_amd: row("descriptor offset scalarOffset element ->", "load", "buffer_amd"),
  store_buffer_amd: row("value descriptor offset scalarOffset element", "store", "buffer_amd"),
  load_shared2_amd: row("pair ->", "load", "shared"),
  store_shared2_amd: row("value pair", "store", "shared"),
  export_amd: row("value", "opaque_effect"),
  sendmsg_amd: row("value", "opaque_effect"),
  mbcnt_amd: row("value addend ->", "subgroup", "count_lower_lanes"),
  is_subgroup_invocation_lt_amd: row("value ->", "subgroup", "is_below_packed_count"),

  // These two are not Mesa's. They stand for what its LLVM back end emitted, which NIR has no words for.
  load_fmask_descriptor_model: row("deref ->", "fmask", "descriptor"),
  load_fmask_model: row("deref coord ->", "fmask", "load"),
};
