// A table of offsets is also read at a run-time index, and a texture outlives the loop of an offset.
Texture2D albedo, layers[8]; SamplerState linearSampler;
cbuffer Counts { int n; int m; float scale; };
static int2 taps[3] = { int2(1, 0), int2(0, 1), int2(2, 2) };

float4 main(float2 uv : TEXCOORD0) : SV_Target {
    float4 sum = taps[n & 1].x;
    for (int i = 0; i < 3; i++) sum += albedo.SampleLevel(linearSampler, uv, 0, taps[i]);
    Texture2D last;
    int j = 0;
    do { last = layers[j]; sum += last.SampleLevel(linearSampler, uv, 0, int2(j, 0)); } while (++j < 3);
    return sum + last.SampleLevel(linearSampler, uv, 1);
}
