#version 300 es
// Parallax mapping: each fragment marches until its ray meets the height map.
precision highp float;

uniform sampler2D heightMap;
uniform sampler2D albedo;
uniform int taps;

in vec2 uv;
in vec3 toEye;
out vec4 color;

float depthAt(vec2 point)
{
    return 1.0 - texture(heightMap, point).r;
}

vec2 march(vec2 point, vec2 stride)
{
    for (int i = 0; i < 32; i++) {
        if (depthAt(point) <= float(i) / 32.0)
            break;
        point -= stride;
    }
    return point;
}

vec4 blur(vec2 point)
{
    vec4 sum = vec4(0.0);
    for (int i = 0; i < taps; i++)
        sum += texture(albedo, point + 0.002 * float(i));
    return sum / float(taps);
}

void main()
{
    color = blur(march(uv, 0.003 * toEye.xy / toEye.z));
}
