import { Unsupported } from "../../core/program.js";
import type { LowerTexture, Target } from "../../lower/target.js";
import { pixelAt } from "../../lower/textures/multisample.js";
import { texelPosition } from "../../lower/textures/texture.js";
import { opaqueRows, PURE, READS_LANES, READS_MEMORY } from "../../nir/spec/intrinsics/op.js";
import { textureRow } from "../../nir/spec/textures.js";
import { MCS, mcsOf } from "./mcs.js";

const fetchMcs: LowerTexture = (context, lookup, layout) => {
  const pixel = pixelAt(context, layout, lookup.surface, texelPosition(context, lookup));
  return [...mcsOf(context, pixel), context.e.word(0), context.e.word(0)];
};

const MCS_FETCH = { ...textureRow("target", "coord offset"), isMultisampled: true, lower: fetchMcs };

export const INTEL: Target = {
  name: "intel",
  choosesLayouts: true,
  sampleLayout: MCS,
  accessFlags: { "fused-eu-disable-intel": "guarantee" },
  textureOps: { txf_ms_mcs: MCS_FETCH, txf_ms_mcs_intel: MCS_FETCH },
  textureSources: { ms_mcs: "ms_mcs", ms_mcs_intel: "ms_mcs" },
  unpackSources({ tex, sources }, layout) {
    if (sources.has("ms_mcs") && (tex.op.action !== "fetch sample" || layout !== MCS))
      throw new Unsupported(`${tex.source.op} with an MCS`);
  },
  intrinsics: {
    ...opaqueRows(
      PURE,
      `load_push_data_intel load_inline_data_intel load_attribute_payload_intel load_reloc_const_intel resource_intel
       load_ubo_uniform_block_intel load_global_constant_uniform_block_intel load_indirect_address_intel
       load_urb_input_handle_intel load_urb_input_handle_indexed_intel load_urb_output_handle_intel
       load_simd_width_intel load_max_polygon_intel load_pixel_coord_intel load_local_invocation_index_intel
       load_fs_start_intel load_fs_z_c_intel load_fs_z_c0_intel load_fs_config_intel load_tess_config_intel
       load_per_primitive_remap_intel load_topology_id_intel`,
    ),
    ...opaqueRows(
      READS_MEMORY,
      `load_urb_vec4_intel load_urb_lsc_intel load_ssbo_intel load_scratch_intel
       load_ssbo_uniform_block_intel load_shared_uniform_block_intel`,
    ),
    ...opaqueRows(READS_LANES, "shuffle_intel shuffle_up_intel shuffle_down_intel"),
  },
};
