#version 450
layout(set = 1, binding = 0) uniform sampler2D albedo;
layout(push_constant) uniform Material { vec4 tint; float cutoff; };
layout(location = 0) in vec2 uv;
layout(location = 1) in float brightness;
layout(location = 0) out vec4 colour;

void main()
{
	vec4 texel = texture(albedo, uv);
	if (texel.a < cutoff)
		discard;
	colour = texel * tint * brightness;
}
