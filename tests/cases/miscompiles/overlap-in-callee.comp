// glslang -V --target-env vulkan1.3; spvlab opt --store-cache, or -O; one buffer at both bindings
// Must hold: a call that writes one binding changes the other. b[1] is 2.
#version 460
layout(local_size_x=1) in;
layout(set=0, binding=0) buffer A { uint a[]; };
layout(set=0, binding=1) buffer B { uint b[]; };
void overwrite() { b[0] = 2u; }
void main() { a[0] = 1u; overwrite(); b[1] = a[0]; }
