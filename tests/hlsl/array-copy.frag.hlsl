// An array of textures is passed by value and indexed at run time.
[[vk::binding(0)]] Texture2D pages[4];
[[vk::binding(1)]] SamplerState smooth;
[[vk::binding(2)]] cbuffer Settings { int page; };

float4 read(Texture2D all[4], int index, float2 uv) { return all[index].Sample(smooth, uv); }

float4 main(float2 uv : TEXCOORD) : SV_Target {
    Texture2D chosen = pages[page + 1];
    return read(pages, page, uv) - chosen.Sample(smooth, uv);
}
