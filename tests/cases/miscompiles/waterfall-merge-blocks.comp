// glslang -V --target-env vulkan1.3; spvlab opt -O; vkrun --array (binding 0 has two descriptors)
// Must hold: a[first] is read inside the loop, where first is uniform in the subgroup. o[0..3] = a0 a1 a0 a1.
#version 460
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x=4) in;
layout(set=0, binding=0) buffer A { uint v; } a[2];
layout(set=0, binding=1) buffer B { uint o[]; };
void main() {
  uint mine = gl_LocalInvocationIndex & 1u;
  for (;;) {
    uint first = subgroupBroadcastFirst(mine);
    if (first == mine) { o[gl_LocalInvocationIndex] = a[first].v; break; }
  }
}
