#version 430
// Moves particles under gravity and bounces them off the floor.

layout(local_size_x = 64) in;

struct Particle {
    vec4 position;
    vec4 velocity;
};

layout(std430, binding = 0) buffer Particles {
    Particle particles[];
};

uniform float seconds;

void main()
{
    uint index = gl_GlobalInvocationID.x;
    if (index >= uint(particles.length()))
        return;
    Particle particle = particles[index];
    particle.velocity.y -= 9.81 * seconds;
    particle.position += particle.velocity * seconds;
    if (particle.position.y < 0.0)
        particle.velocity.y = 0.8 * abs(particle.velocity.y);
    particles[index] = particle;
}
