// glslang -V --target-env vulkan1.3; spvlab opt -O
// Must hold: textures[i] is read inside the loop. All invocations share i there, but each leaves with its own.
#version 460
layout(set=0, binding=0) uniform sampler2D textures[64];
layout(location=0) flat in uint mine;
layout(location=0) out vec4 colour;
void main() {
  for (uint i = 0u;; i++) if (i == mine) { colour = texelFetch(textures[i], ivec2(0), 0); break; }
}
