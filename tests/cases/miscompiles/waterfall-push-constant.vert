// glslang -V --target-env vulkan1.3; spvlab opt -O
// Must hold: rows[first] is read inside the loop, since an index into a push constant must be uniform.
#version 460
#extension GL_KHR_shader_subgroup_ballot : require
layout(push_constant) uniform P { vec4 rows[4]; };
layout(location=0) in uint mine;
void main() {
  for (;;) {
    uint first = subgroupBroadcastFirst(mine);
    if (first == mine) { gl_Position = rows[first]; break; }
  }
}
