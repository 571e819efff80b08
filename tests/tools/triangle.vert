#version 450
// Feeds a fragment shader under test, with one triangle over all 4 by 2 pixels.
layout(location = 0) in uvec4 words;
layout(location = 0) flat out uvec4 constant;
layout(location = 1) out vec4 slope;

void main() {
  gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0.5, 1);
  constant = words;
  // Multiples of 16 interpolate to whole numbers at the centre of each pixel.
  slope = vec4(words & 0xf0u);
}
