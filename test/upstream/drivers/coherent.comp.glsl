#version 450
// A coherent load and store of scalars.
// capture: spirv2dxil-26.1 around dxil_nir_lower_coherent_loads_and_stores
layout(local_size_x = 1) in;
layout(binding = 0) coherent buffer Flags { uint theirs, ours; };
void main() { ours = 3 * theirs; }
