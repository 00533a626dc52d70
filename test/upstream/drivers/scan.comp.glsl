#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
// The largest value in the lanes below.
// capture: spirv2dxil-26.1 around dxil_nir_lower_unsupported_subgroup_scan
layout(local_size_x = 4) in;
layout(binding = 0) buffer Values { uint values[4]; };
void main() { values[gl_LocalInvocationIndex] = subgroupExclusiveMax(values[gl_LocalInvocationIndex]); }
