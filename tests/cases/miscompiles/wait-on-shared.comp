// glslang -V --target-env vulkan1.3; spvlab opt -O
// Must hold, since shared variables are coherent: the loop waits, and reads flag on every trip.
#version 460
layout(local_size_x=64) in;
layout(set=0, binding=0) buffer B { uint o; };
shared uint flag;
void main() {
  if (gl_LocalInvocationIndex == 0u) { flag = 1u; return; }
  uint seen = flag;
  while (seen == 0u) seen = flag;
  o = 1u;
}
