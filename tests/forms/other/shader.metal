#include <metal_stdlib>
using namespace metal;
fragment float4 tint(float4 position [[position]], constant float4 &shade [[buffer(0)]]) {
    return shade * position.x;
}
