// glslang -V --target-env vulkan1.3; spvlab opt --eliminate-dead-code-aggressive, or -O
// Must hold: both loops wait, though one is in a callee and the other only calls the load.
#version 460
layout(local_size_x=1) in;
layout(set=0, binding=0) coherent buffer A { uint flag; uint other; uint data; };
layout(set=0, binding=1) buffer B { uint o; };
void wait() { while (flag == 0u) {} }
bool is_ready() { return other != 0u; }
void main() { wait(); while (!is_ready()) {} memoryBarrierBuffer(); o = data; }
