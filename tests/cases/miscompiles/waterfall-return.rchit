// glslang -V --target-env vulkan1.3; spvlab opt -O
// Must hold: materials[first] is read inside the loop, also once the early return has been inlined.
#version 460
#extension GL_EXT_ray_tracing : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(set=0, binding=0) readonly buffer M { vec4 albedo; } materials[16];
layout(location=0) rayPayloadInEXT vec4 payload;
vec4 albedo(uint mine) {
  for (;;) {
    uint first = subgroupBroadcastFirst(mine);
    if (first == mine) return materials[first].albedo;
  }
}
void main() { payload = albedo(gl_InstanceCustomIndexEXT); }
