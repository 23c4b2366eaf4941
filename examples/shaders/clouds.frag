#version 330 core
// Drifting clouds, from an included noise function.

#include "lib/noise.glsl"

uniform float time;
uniform float cover = 0.45;

in vec2 uv;
out vec4 color;

void main()
{
    float density = 0.0;
    for (float scale = 1.0; scale < 20.0; scale *= 2.0)
        density += valueNoise(4.0 * scale * uv + time) / (2.0 * scale);
    color = vec4(mix(vec3(0.3, 0.5, 0.9), vec3(1.0), smoothstep(1.0 - cover, 1.0, density)), 1.0);
}
