// A texture that a run-time loop chooses passes through structs, early returns and an inner loop.
Texture2D albedo, layers[8]; SamplerState linearSampler;
cbuffer Counts { int n; int m; float scale; };
struct Material { Texture2D map; SamplerState filter; float weight; };

Material material(int k) {
    Material found = { layers[k], linearSampler, 1 };
    if (k > m) return found;
    found.weight = scale;
    return found;
}

float4 shade(Material it, float2 uv) {
    for (int i = 0; i < m; i++) if (uv.x > i) return it.map.SampleLevel(it.filter, uv, 0);
    return it.map.SampleLevel(it.filter, uv, 1) * it.weight;
}

float4 main(float2 uv : TEXCOORD0) : SV_Target {
    float4 sum = 0;
    for (int k = 0; k < (n & 7); k++) {
        sum += shade(material(k), uv);
        Texture2D layer = layers[k];
        for (int j = 0; j < m; j++) if (sum.x > 1) { sum += layer.SampleLevel(linearSampler, uv, 0); layer = layers[k]; }
    }
    return sum;
}
