// Structured buffers and a storage image are passed to functions.
struct Light { float3 color; float radius[2]; };
[[vk::binding(0)]] StructuredBuffer<Light> lights;
[[vk::binding(1)]] RWStructuredBuffer<uint> hits;
[[vk::binding(2)]] RWTexture2D<uint> counts;

Light fetch(StructuredBuffer<Light> from, uint index) { return from[index]; }

void count(RWStructuredBuffer<uint> into, RWTexture2D<uint> image, uint2 at) {
    into[at.x] += 1;
    InterlockedAdd(image[at], 1);
}

float4 main(float4 position : SV_Position) : SV_Target {
    uint2 at = uint2(position.xy);
    count(hits, counts, at);
    Light light = fetch(lights, at.y);
    return float4(light.color, light.radius[at.x & 1]);
}
