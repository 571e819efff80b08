// glslang -V --target-env vulkan1.3; spvlab opt -O; vkrun --same-buffer (one buffer at both bindings)
// Must hold for GLSL, where neither block is restrict: b[1] is 2. glslang writes no Aliased, so SPIR-V itself allows 1.
#version 460
layout(local_size_x=1) in;
layout(set=0, binding=0) buffer A { uint a[]; };
layout(set=0, binding=1) buffer B { uint b[]; };
void main() { a[0] = 1u; b[0] = 2u; b[1] = a[0]; }
