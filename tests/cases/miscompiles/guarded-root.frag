// glslang -V --target-env vulkan1.3; spvlab opt -O
// Must hold: the root of a negative number may be poison, and feeds no OpLogicalOr.
#version 460
layout(location=0) in float d;
layout(location=0) out vec4 colour;
void main() { float x = d; if (x < 0.0 || sqrt(x) > 2.0) discard; colour = vec4(1); }
