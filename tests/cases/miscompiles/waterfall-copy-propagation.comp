// glslang -V --target-env vulkan1.3; spvlab opt -O; vkrun --uniform-array (binding 0 has two uniform buffers)
// Must hold: u[first] is read inside the loop, where first is uniform in the subgroup.
#version 460
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x=4) in;
layout(set=0, binding=0) uniform U { uvec4 rows[2]; } u[2];
layout(set=0, binding=1) buffer B { uint o[]; };
void main() {
  uint id = gl_LocalInvocationIndex, mine = id & 1u;
  uvec4 copy[2];
  for (;;) {
    uint first = subgroupBroadcastFirst(mine);
    if (first == mine) { copy = u[first].rows; o[8u + id] = subgroupBallot(true).x; break; }
  }
  o[id] = copy[id >> 1].x;
}
