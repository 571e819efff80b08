#version 450
// Shows the outputs of a vertex shader under test.
layout(location = 0) flat in uvec4 words;
layout(location = 1) flat in ivec4 integers;
layout(location = 2) flat in vec4 floats;
layout(location = 0) out uvec4 first;
layout(location = 1) out ivec4 second;
layout(location = 2) out vec4 third;

void main() {
  first = words;
  second = integers;
  third = floats;
}
