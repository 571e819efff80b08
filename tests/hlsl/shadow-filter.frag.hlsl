// Offsets from the counters of two nested loops with no hint, inside a march that need not be unrolled.
Texture2D<float> shadows;
SamplerComparisonState compare;
cbuffer Light { float3 stride; };

float filter(float3 at, int radius) {
    float lit = 0;
    for (int y = -radius; y <= radius; y++)
        for (int x = -radius; x <= radius; x++)
            lit += shadows.SampleCmpLevelZero(compare, at.xy, at.z, int2(x, y));
    return lit;
}

float4 main(float3 at : AT) : SV_Target {
    float lit = 0;
    for (int step = 0; step < 12; step++)
        lit += filter(at + stride * step, 1);
    return lit;
}
