#version 300 es
// A sheet of water that rolls with a long swell. water.frag adds the ripples.

uniform mat4 viewProjection;
uniform float time;

in vec3 position;

out vec3 worldPosition;
out vec2 uv;

void main()
{
    float swell = 0.15 * sin(0.4 * position.x + time) * cos(0.3 * position.z + 0.7 * time);
    worldPosition = position + vec3(0.0, swell, 0.0);
    uv = 0.05 * position.xz;
    gl_Position = viewProjection * vec4(worldPosition, 1.0);
}
