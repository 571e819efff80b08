// Each way to read a texture, with an offset that is a constant only once the call is inlined.
Texture1D line1;
Texture2D flat;
Texture2DArray layers;
Texture3D volume;
Texture2DMS<float4> samples;
Texture2D<float> depth;
SamplerState linear1;
SamplerComparisonState compare;

float4 taps(float3 at, int2 by) {
    return flat.Sample(linear1, at.xy, by)
        + flat.SampleBias(linear1, at.xy, 1, by)
        + flat.SampleLevel(linear1, at.xy, 2, -by)
        + flat.SampleGrad(linear1, at.xy, at.yz, at.zx, by.yx)
        + flat.Load(int3(at), by * 2)
        + samples.Load(int2(at.xy), 1, by)
        + line1.Sample(linear1, at.x, by.x)
        + layers.Sample(linear1, at, by)
        + volume.Sample(linear1, at, int3(by, 1))
        + depth.SampleCmp(compare, at.xy, at.z, by)
        + flat.Gather(linear1, at.xy, by)
        + flat.GatherRed(linear1, at.xy, by, by + 1, -by, int2(0, 1))
        + depth.GatherCmp(compare, at.xy, at.z, by);
}

float4 main(float3 at : AT) : SV_Target {
    return taps(at, int2(1, -2)) + taps(at.zyx, int2(0, 3));
}
