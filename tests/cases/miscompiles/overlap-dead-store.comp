// glslang -V --target-env vulkan1.3; spvlab opt -O; one buffer at both bindings
// Must hold: the first store stays, since b[0] reads it. b[1] is 1, and the last store to a[2] is not taken for redundant.
#version 460
layout(local_size_x=1) in;
layout(set=0, binding=0) buffer A { uint a[]; };
layout(set=0, binding=1) buffer B { uint b[]; };
void main() { a[0] = 1u; uint seen = b[0]; a[0] = 2u; b[1] = seen; a[2] = 3u; b[2] = 4u; a[2] = 3u; }
