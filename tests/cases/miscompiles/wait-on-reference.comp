// glslang -V --target-env vulkan1.3; spvlab opt -O
// Must hold: the loop waits for a coherent member behind an address.
#version 460
#extension GL_EXT_buffer_reference : require
layout(local_size_x=1) in;
layout(buffer_reference) coherent buffer Flag { uint value; };
layout(set=0, binding=0) buffer B { Flag flag; uint o; };
void main() { Flag own = flag; uint seen = own.value; while (seen == 0u) seen = own.value; o = 1u; }
