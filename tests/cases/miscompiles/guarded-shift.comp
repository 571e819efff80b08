// glslang -V --target-env vulkan1.3; spvlab opt -O
// Suspected, with no wrong value seen: the shift may be poison for k >= 32, and must not decide the branch then.
#version 460
layout(local_size_x=1) in;
layout(set=0, binding=0) buffer A { uint mask; uint n; uint o; };
void main() { uint m = mask, k = n; if (k < 32u && (m >> k) != 0u) o = 1u; }
