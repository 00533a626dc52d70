#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require
#extension GL_EXT_shader_16bit_storage : require
// Three 16-bit values, which leave the last two bytes of a word alone.
// capture: spirv2dxil-26.1 around nir_opt_load_store_vectorize
layout(local_size_x = 1) in;
layout(binding = 0) buffer Values { uvec4 wide; u16vec3 narrow; };
void main() { narrow = u16vec3(wide.xyz); }
