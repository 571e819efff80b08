// glslang -V --target-env vulkan1.3; spvlab opt --ssa-rewrite --loop-unswitch
// Must hold: the whole quad runs the gather together, since its bias needs a derivative.
#version 460
#extension GL_AMD_texture_gather_bias_lod : require
layout(set=0, binding=0) uniform sampler2D image;
layout(set=0, binding=1) uniform U { uint n; };
layout(location=0) in vec2 uv;
layout(location=0) out vec4 colour;
void main() { bool left = uv.x < 0.5; vec4 sum = vec4(0);
  for (uint i = 0u; i < n; i++) { if (left) sum += 1.0; sum += textureGather(image, uv, 0, float(i)); }
  colour = sum; }
