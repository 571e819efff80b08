// Functions that take and give textures return early, also from inside a loop.
[[vk::binding(0)]] Texture2D albedo;
[[vk::binding(1)]] SamplerState smooth;

struct Layer { Texture2D map; SamplerState state; };

Layer scaled(float2 uv, out float scale) {
    Layer made = { albedo, smooth };
    scale = 1;
    if (uv.x > 0.5) return made;
    scale = 2;
    return made;
}

float4 march(Layer it, float2 uv) {
    if (uv.y < 0) discard;
    for (int i = 0; i < uv.y * 8; i++) {
        float4 found = it.map.SampleLevel(it.state, uv + i * 0.125, 0);
        if (found.a > 0.5) return found;
    }
    return 0;
}

float4 main(float2 uv : TEXCOORD) : SV_Target {
    float scale;
    Layer layer = scaled(uv, scale);
    return march(layer, uv * scale);
}
