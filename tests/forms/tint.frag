#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Tint { vec4 shade; int steps; } tint;

void main() {
    float level = 0.25;
    for (int step = 0; step < tint.steps; step++) {
        if (uv.x > level) level *= 1.5;
    }
    color = tint.shade * level;
}
