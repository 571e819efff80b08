// Branches, a switch and early returns choose a texture by constants.
[[vk::binding(0)]] Texture2D low;
[[vk::binding(1)]] Texture2D high;
[[vk::binding(2)]] SamplerState smooth;

static int quality = 2;

Texture2D by_return(bool is_high) {
    if (is_high) return high;
    return low;
}

Texture2D by_switch(int level) {
    Texture2D chosen;
    switch (level) {
        case 1: chosen = low; break;
        case 3: chosen = by_return(level > 2); break;
        default: chosen = low; break;
    }
    return chosen;
}

float4 main(float2 uv : TEXCOORD) : SV_Target {
    int level = quality;
    if (level == 2) level++;
    Texture2D other = low;
    if (level != 3) other = high;
    Texture2D chosen = by_switch(level);
    return chosen.Sample(smooth, uv) - other.Sample(smooth, uv);
}
