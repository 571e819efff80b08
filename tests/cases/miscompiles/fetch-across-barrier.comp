// glslang -V --target-env vulkan1.3; spvlab opt -O, with t a view of the buffer
// Must hold: both NonPrivateTexel fetches stay, on their sides of the barrier.
#version 460
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x=1) in;
layout(set=0, binding=0) nonprivate uniform usamplerBuffer t;
layout(set=0, binding=1) nonprivate buffer B { uint o[]; };
void main() { uint a = texelFetch(t, 0).x; o[0] = a + 1u;
 memoryBarrier(gl_ScopeDevice, gl_StorageSemanticsBuffer|gl_StorageSemanticsImage, gl_SemanticsAcquireRelease|gl_SemanticsMakeAvailable|gl_SemanticsMakeVisible);
 o[1] = texelFetch(t, 0).x; }
