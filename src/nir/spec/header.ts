import { eachOf, inert, wordsOf, type Fate } from "./fates.js";

/**
 * Besides the usual fates, a header field may be:
 *
 * - `late`: unset until linking or Mesa's gathering of information fills it in. From then on it must stay.
 * - `incidental`: inert, and left out of the comparison that finds two dumps `identical`.
 */
export type HeaderFate = Fate | "late" | { readonly inert: string; readonly incidental: true };

const incidental = (reason: string): HeaderFate => ({ inert: reason, incidental: true });

const SUMMARY = "Mesa gathers it from the instructions and declarations, and lets it go stale between passes";

const SLOT_MASKS = ["inputs_read", "outputs_read", "outputs_written", "outputs_accessed"]
  .flatMap((mask) => [mask, `${mask}_indirectly`])
  .flatMap((mask) => [mask, `patch_${mask}`, `${mask}_16bit`]);

/** Under Mesa 26.1's names. Any other field, such as `early_fragment_tests`, must be equal on both sides. */
export const HEADER_FIELDS: Readonly<Record<string, HeaderFate>> = {
  ...eachOf("name label internal source_sha1 source_blake3", incidental("it only says which shader this is")),
  ...eachOf("prev_stage next_stage", incidental("it describes the pipeline, not this shader")),
  ...eachOf("flrp_lowered io_lowered", incidental("it records which passes have run")),
  ...eachOf(
    `num_textures num_abos num_ssbos num_images num_ubos num_inlinable_uniforms inlinable_uniform_dw_offsets
     inputs outputs uniforms ${SLOT_MASKS.join(" ")} system_values_read
     tcs_same_invocation_inputs_read tcs_cross_invocation_inputs_read tcs_cross_invocation_outputs_read
     textures_used textures_used_by_txf samplers_used images_used bit_sizes_float bit_sizes_int
     uses_texture_gather uses_resource_info_query uses_wide_subgroup_intrinsics`,
    incidental(SUMMARY),
  ),
  ...eachOf(
    `perspective_varyings linear_varyings known_interpolation_qualifiers per_primitive_inputs per_primitive_outputs
     per_view_outputs image_buffers msaa_images active_stream_mask ms_cross_invocation_output_access printfs
     task_payload_size`,
    inert(SUMMARY),
  ),
  "ray queries": inert(SUMMARY),
  constants: inert("it is the size of data whose bytes are not printed"),
  workgroup_size_hint: inert("it is a hint that a dispatch need not follow"),
  ...eachOf(
    "api_subgroup_size_draw_uniform subgroup_size_mode",
    inert("it relates the subgroup sizes of different invocations, and one size is taken for all"),
  ),

  ...eachOf<Fate>(
    `first_ubo_is_default_ubo uses_sample_shading shared_size scratch min_subgroup_size max_subgroup_size
     derivative_group clip_distance_array_size cull_distance_array_size`,
    "modelled",
  ),
  ...eachOf<HeaderFate>(
    `workgroup_size api_subgroup_size vertices_in vertices_out invocations input_primitive output_primitive
     tcs_vertices_out primitive_mode spacing xfb_stride has_transform_feedback_varyings separate_shader
     dual_slot_inputs double_inputs needs_edge_flag uses_discard uses_end_primitive uses_fbfetch_output
     uses_sample_qualifier writes_memory needs_coarse_quad_helper_invocations needs_full_quad_helper_invocations
     color0_interp color0_sample color0_centroid color1_interp color1_sample color1_centroid`,
    "late",
  ),
};

/** GLSL's layout qualifiers. They reach the header when the linker gives it the hash of the sources, and no later. */
export const LINKED_FIELDS: readonly string[] = wordsOf(
  `ccw point_mode early_fragment_tests inner_coverage post_depth_coverage advanced_blend_modes
   pixel_interlock_ordered pixel_interlock_unordered sample_interlock_ordered sample_interlock_unordered
   pixel_center_integer origin_upper_left workgroup_size_variable`,
);
