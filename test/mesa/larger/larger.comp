#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Numbers { int a, b, larger; };

void main()
{
	larger = max(a, b);
}
