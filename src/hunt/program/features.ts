/** What a program may use only if the driver offers it, and the extensions that each needs. */
export const FEATURES = {
  compute: ["GL_ARB_compute_shader"],
  buffers: ["GL_ARB_shader_storage_buffer_object", "GL_ARB_shading_language_420pack"],
  geometry: [],
  textures: [],
  bitfields: ["GL_ARB_gpu_shader5"],
  int64: ["GL_ARB_gpu_shader_int64"],
  int16: ["GL_EXT_shader_explicit_arithmetic_types_int16"],
  int8: ["GL_EXT_shader_explicit_arithmetic_types_int8"],
  votes: ["GL_ARB_shader_group_vote"],
  subgroups: ["basic", "ballot", "arithmetic", "shuffle"].map((part) => `GL_KHR_shader_subgroup_${part}`),
} satisfies Record<string, string[]>;

export type Feature = keyof typeof FEATURES;

export const ALL_FEATURES = Object.keys(FEATURES) as Feature[];
