// glslang -V --target-env vulkan1.3; spvlab opt -O
// Must hold, if coherent memory is always read again: the loop waits for flag.
#version 460
layout(local_size_x=1) in;
layout(set=0, binding=0) coherent buffer A { uint flag; uint data; };
layout(set=0, binding=1) buffer B { uint o; };
void main() {
  if (gl_WorkGroupID.x == 0u) { data = 42u; memoryBarrierBuffer(); flag = 1u; }
  else { while (flag == 0u) {} memoryBarrierBuffer(); o = data; }
}
