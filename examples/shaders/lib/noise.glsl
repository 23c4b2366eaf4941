#ifndef NOISE_GLSL
#define NOISE_GLSL

float scramble(vec2 cell)
{
    uvec2 bits = uvec2(ivec2(cell)) * uvec2(2654435761u, 2246822519u);
    return float(((bits.x ^ bits.y) * 3266489917u) >> 16) / 65535.0;
}

float valueNoise(vec2 point)
{
    vec2 cell = floor(point);
    vec2 blend = smoothstep(0.0, 1.0, point - cell);
    float low = mix(scramble(cell), scramble(cell + vec2(1.0, 0.0)), blend.x);
    float high = mix(scramble(cell + vec2(0.0, 1.0)), scramble(cell + vec2(1.0, 1.0)), blend.x);
    return mix(low, high, blend.y);
}

#endif
