// glslang -V --target-env vulkan1.3; spvlab opt -O
// Must hold: textures[first] is read inside the loop, where first is uniform in the subgroup.
#version 460
#extension GL_KHR_shader_subgroup_ballot : require
layout(set=0, binding=0) uniform sampler2D textures[8];
layout(location=0) flat in uint mine;
layout(location=1) in vec2 uv;
layout(location=0) out vec4 colour;
void main() {
  for (;;) {
    uint first = subgroupBroadcastFirst(mine);
    if (first == mine) { colour = textureLod(textures[first], uv, 0.0); break; }
  }
}
