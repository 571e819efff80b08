// A static struct holds textures, and a loop that stays reads them.
[[vk::binding(0)]] Texture2D albedo;
[[vk::binding(1)]] SamplerState smooth;

struct Layer { Texture2D map; SamplerState state; };
static Layer current;

void bind() {
    current.map = albedo;
    current.state = smooth;
}

float step_size(float2 uv) {
    float size = current.map.SampleLevel(current.state, uv, 0).x;
    if (size < 0) discard;
    return size + 0.25;
}

float4 main(float2 uv : TEXCOORD) : SV_Target {
    bind();
    float4 sum = 0;
    [loop] for (float t = 0; t < 1; t += step_size(uv)) {
        Layer copy = current;
        current = copy;
        sum += copy.map.SampleLevel(copy.state, uv * t, 0);
    }
    return sum;
}
