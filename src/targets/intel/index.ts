import { Unsupported } from "../../core/program.js";
import { expectUniform } from "../../lower/context.js";
import { lowerLoad } from "../../lower/memory/buffers.js";
import { byConvention, lowered, type LowerTexture, type Target } from "../../lower/target.js";
import { pixelAt } from "../../lower/textures/multisample.js";
import { texelPosition } from "../../lower/textures/texture.js";
import { inert, modelled } from "../../nir/spec/fates.js";
import { ALIGNED } from "../../nir/spec/intrinsics/memory.js";
import {
  opaqueRows,
  PURE,
  READS_LANES,
  READS_MEMORY,
  READS_STATE,
  row,
  WORST_CASE,
  type IntrinsicOp,
  type MemoryKind,
  type Opacity,
} from "../../nir/spec/intrinsics/op.js";
import { textureRow } from "../../nir/spec/textures.js";
import { BINDING_TABLE } from "./binding-table.js";
import { CONSTANT_ADDRESS } from "./constant-address.js";
import { FIXED_POINT_OFFSETS, INTERPOLATION_BY_DELTAS, lowerDeltas } from "./interpolation.js";
import { SWAPPED_LEVELS } from "./isolines.js";
import { MCS, mcsOf } from "./mcs.js";
import { CLAMPED_VERTICES, FIXED_PATCH_SIZE } from "./patches.js";
import { INTEGER_PIXEL_CENTRES, SHADED_PER_SAMPLE, SINGLE_SAMPLED } from "./pixels.js";
import { lowerPushData, PUSH_LAYOUT, PUSHED_UBOS } from "./push-data.js";
import { HEADER_OFFSETS, lowerResourceInfo, NARROW_FETCHES, SAMPLER_MESSAGES } from "./sampler.js";
import { SIZES_BY_SAMPLER } from "./size-queries.js";
import { PACKED_TEXELS } from "./storage-images.js";
import { SIMD_WIDTH } from "./subgroups.js";
import { URB_LOWERING } from "./urb-lowering.js";
import { URB_INPUTS, URB_OUTPUTS } from "./urb.js";
import { VERTEX_ELEMENTS } from "./vertex-elements.js";

const fetchMcs: LowerTexture = (context, lookup, layout) => {
  if (lookup.tex.type === "float") throw new Unsupported("an MCS that is fetched as float");
  const pixel = pixelAt(context, layout, lookup.surface, texelPosition(context, lookup));
  return [...mcsOf(context, pixel), context.e.word(0), context.e.word(0)];
};

const MCS_FETCH = { ...textureRow("target", "coord offset lod"), isMultisampled: true, lower: fetchMcs };

/** One load serves the whole subgroup, so its lanes must agree on where it is. */
function blockLoad(signature: string, memory: MemoryKind, opacity: Opacity): IntrinsicOp {
  const indices = { ...modelled(`${ALIGNED} base`), range: inert("the back end does not bound the load by it") };
  return lowered(`${signature} ->`, opacity, indices, (context, call) => {
    const role = call.has("address") ? "address" : "offset";
    const place = expectUniform(context, call.scalar(role), "the address of a block load");
    return lowerLoad(context, call.rewritten({ operands: { [role]: [place] } }), memory);
  });
}

export const INTEL: Target = {
  name: "intel",
  choosesLayouts: true,
  sampleLayout: MCS,
  accessFlags: { "fused-eu-disable-intel": "guarantee" },
  conventions: [
    PACKED_TEXELS,
    INTERPOLATION_BY_DELTAS,
    BINDING_TABLE,
    CONSTANT_ADDRESS,
    PUSHED_UBOS,
    PUSH_LAYOUT,
    SIMD_WIDTH,
    INTEGER_PIXEL_CENTRES,
    SINGLE_SAMPLED,
    SHADED_PER_SAMPLE,
    FIXED_POINT_OFFSETS,
    SAMPLER_MESSAGES,
    SIZES_BY_SAMPLER,
    NARROW_FETCHES,
    HEADER_OFFSETS,
    CLAMPED_VERTICES,
    FIXED_PATCH_SIZE,
    VERTEX_ELEMENTS,
    SWAPPED_LEVELS,
    URB_LOWERING,
    URB_OUTPUTS,
    URB_INPUTS,
  ],
  textureOps: {
    resinfo_intel: { ...textureRow("target", "lod"), lower: lowerResourceInfo },
    txf_ms_mcs: MCS_FETCH,
    txf_ms_mcs_intel: MCS_FETCH,
  },
  textureSources: { ms_mcs: "ms_mcs", ms_mcs_intel: "ms_mcs" },
  unpackSources({ tex, sources }, layout) {
    if (sources.has("ms_mcs") && (tex.op.action !== "fetch sample" || layout !== MCS))
      throw new Unsupported(`${tex.source.op} with an MCS`);
  },
  intrinsics: {
    load_simd_width_intel: row("->", { action: "system value", name: "subgroup_size" }, READS_STATE),
    load_push_data_intel: lowered("offset ->", PURE, "base range access", lowerPushData),
    load_fs_input_interp_deltas: lowered("offset ->", PURE, "base component io", lowerDeltas),

    load_ubo_uniform_block_intel: blockLoad("index offset", "ubo", PURE),
    load_ssbo_uniform_block_intel: blockLoad("index offset", "ssbo", READS_MEMORY),
    load_shared_uniform_block_intel: blockLoad("offset", "shared", READS_MEMORY),
    load_global_constant_uniform_block_intel: blockLoad("address", "global", PURE),
    load_ssbo_intel: row("index offset ->", { action: "load", memory: "ssbo" }, READS_MEMORY, `${ALIGNED} base`),
    store_ssbo_intel: row("value index offset", { action: "store", memory: "ssbo" }, WORST_CASE, `${ALIGNED} base`),

    load_reloc_const_intel: byConvention("->", PURE, "param_idx base"),
    load_urb_input_handle_intel: byConvention("->", PURE, ""),
    load_urb_input_handle_indexed_intel: byConvention("vertex ->", PURE, ""),
    load_urb_output_handle_intel: byConvention("->", PURE, ""),
    load_attribute_payload_intel: byConvention("address ->", PURE, ""),
    load_urb_vec4_intel: byConvention("handle offset ->", READS_MEMORY, "base access mem_modes"),
    load_urb_lsc_intel: byConvention("address ->", READS_MEMORY, "base access mem_modes"),
    store_urb_vec4_intel: byConvention("value handle offset mask", WORST_CASE, "base"),
    store_urb_lsc_intel: byConvention("value address", WORST_CASE, "base"),

    ...opaqueRows(
      PURE,
      `load_inline_data_intel resource_intel load_indirect_address_intel
       load_max_polygon_intel load_pixel_coord_intel load_local_invocation_index_intel
       load_fs_start_intel load_fs_z_c_intel load_fs_z_c0_intel load_fs_config_intel load_tess_config_intel
       load_per_primitive_remap_intel load_topology_id_intel`,
    ),
    ...opaqueRows(READS_MEMORY, "load_scratch_intel"),
    ...opaqueRows(READS_LANES, "shuffle_intel shuffle_up_intel shuffle_down_intel"),
  },
};
