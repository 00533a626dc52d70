#version 450
layout(set = 0, binding = 0) uniform Camera { mat4 transform; vec4 light; };
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 coordinate;
layout(location = 0) out vec2 uv;
layout(location = 1) out float brightness;

void main()
{
	gl_Position = transform * vec4(position, 1.0);
	uv = coordinate;
	brightness = max(dot(normal, light.xyz), light.w);
}
