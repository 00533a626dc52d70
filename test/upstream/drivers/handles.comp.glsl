#version 450
// An element of an array of textures, read inside a branch and again after it.
// capture: spirv2dxil-26.1 around dxil_nir_split_typed_samplers
layout(local_size_x = 1) in;
layout(binding = 0) uniform usampler2D maps[2];
layout(binding = 2) buffer Texels { uint wanted, first, second; };
void main() {
  if (wanted != 0) first = texelFetch(maps[1], ivec2(0, 0), 0).x;
  second = texelFetch(maps[1], ivec2(1, 0), 0).x;
}
