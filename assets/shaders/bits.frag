#version 450
layout(location = 0) flat in uvec2 pair;
layout(location = 0) out uvec4 result;

void main()
{
	result = uvec4(bitCount(pair.x), pair.x >> (pair.y & 7u), min(pair.x, pair.y), pair.x / 3u);
}
