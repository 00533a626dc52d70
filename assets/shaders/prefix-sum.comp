#version 450
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) buffer Values { uint values[]; };
shared uint staged[8];

void main()
{
	uint lane = gl_LocalInvocationIndex;
	staged[lane] = values[gl_GlobalInvocationID.x];
	barrier();
	uint sum = 0u;
	for (uint i = 0u; i <= lane; i++)
		sum += staged[i];
	values[gl_GlobalInvocationID.x] = sum;
}
