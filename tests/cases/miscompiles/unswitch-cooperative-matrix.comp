// glslang -V --target-env vulkan1.3; spvlab opt --ssa-rewrite --loop-unswitch
// Must hold: the whole subgroup runs c + c together.
#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x=32) in;
layout(set=0, binding=0) buffer A { uint n; uint pad[3]; float a[]; };
layout(set=0, binding=1) buffer B { uint b[]; };
void main() { bool odd = (gl_LocalInvocationIndex & 1u) != 0u; uint m = n;
 coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> c;
 coopMatLoad(c, a, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
 for (uint i = 0u; i < m; i++) { if (odd) b[gl_LocalInvocationIndex] += i; c = c + c; }
 coopMatStore(c, a, 0, 16, gl_CooperativeMatrixLayoutRowMajor); }
