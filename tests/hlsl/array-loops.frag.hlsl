// Loops fill and read local arrays of textures, with a hint to unroll and without.
[[vk::binding(0)]] Texture2D grass;
[[vk::binding(1)]] Texture2D rock;
[[vk::binding(2)]] Texture2D snow;
[[vk::binding(3)]] SamplerState smooth;

float4 main(float2 uv : TEXCOORD) : SV_Target {
    Texture2D maps[3];
    maps[0] = grass;
    maps[1] = rock;
    maps[2] = snow;
    Texture2D layers[3];
    [unroll] for (int i = 0; i < 3; i++) layers[i] = maps[2 - i];
    float4 sum = 0;
    for (int j = 0; j < 3; j++) {
        float4 color = layers[j].Sample(smooth, uv * (j + 1));
        sum = lerp(sum, color * color + sin(color), saturate(uv.x * j));
    }
    return sum;
}
