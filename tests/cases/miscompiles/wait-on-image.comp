// glslang -V --target-env vulkan1.3; spvlab opt -O
// Must hold: the loop waits for a coherent image.
#version 460
layout(local_size_x=1) in;
layout(set=0, binding=0, r32ui) coherent uniform uimage2D flags;
layout(set=0, binding=1) buffer B { uint o; };
void main() { while (imageLoad(flags, ivec2(0)).x == 0u) {} o = 1u; }
