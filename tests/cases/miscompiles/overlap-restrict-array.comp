// glslang -V --target-env vulkan1.3; spvlab opt -O; binding 0 has two descriptors
// Must hold: a run-time index may choose the element that a constant does, even under restrict. o[0] is 2.
#version 460
layout(local_size_x=1) in;
layout(set=0, binding=0) restrict buffer A { uint v; } a[2];
layout(set=0, binding=1) restrict buffer B { uint o[]; };
void main() { a[0].v = 1u; a[gl_WorkGroupID.x].v = 2u; o[0] = a[0].v; }
