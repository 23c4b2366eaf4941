#version 300 es
// Ripples over a sea bed. Define WAVES to choose how many are summed.
precision highp float;

#ifndef WAVES
#define WAVES 3
#endif

uniform sampler2D seaBed;
uniform vec3 eye;
uniform float time;

in vec3 worldPosition;
in vec2 uv;

out vec4 color;

vec3 rippleNormal(vec2 point)
{
    vec2 slope = vec2(0.0);
    for (int i = 1; i <= WAVES; i++) {
        float frequency = 1.7 * float(i);
        vec2 direction = vec2(cos(frequency), sin(frequency));
        slope += direction * cos(frequency * dot(direction, point) + time) / frequency;
    }
    return normalize(vec3(-slope.x, 6.0, -slope.y));
}

void main()
{
    vec3 normal = rippleNormal(worldPosition.xz);
    float fresnel = pow(1.0 - max(dot(normal, normalize(eye - worldPosition)), 0.0), 5.0);
    vec3 bed = texture(seaBed, uv + 0.03 * normal.xz).rgb * vec3(0.3, 0.6, 0.7);
    color = vec4(mix(bed, vec3(0.7, 0.85, 1.0), fresnel), 1.0);
}
