// Rings that spread from the centre. Which pass removes the call of sin?
#version 450

layout(location = 0) in vec2 position;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Frame { float time; };

// The height of a ring, and its slope.
vec2 wave(float phase) {
    float height = cos(phase);
    float slope = -sin(phase);
    return vec2(height, slope);
}

void main() {
    float radius = length(position);
    float level = 0.0;
    for (int octave = 1; octave <= 3; octave++) {
        float frequency = float(octave);
        // Only the height is used, which shows once wave is inlined.
        level += wave(radius * frequency * 20.0 - time).x / frequency;
    }
    color = vec4(vec3(0.5 + 0.25 * level), 1.0);
}
