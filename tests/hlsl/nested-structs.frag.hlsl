// Structs of textures are built, nested, passed by value and returned.
[[vk::binding(0)]] Texture2D albedo;
[[vk::binding(1)]] Texture2D normals;
[[vk::binding(2)]] SamplerState smooth;

struct Layer { Texture2D map; SamplerState state; float scale; };
struct Material { Layer base; Layer detail; };

Layer layer(Texture2D map, float scale) {
    Layer made;
    made.map = map;
    made.state = smooth;
    made.scale = scale;
    return made;
}

void swap(inout Material material) {
    Layer kept = material.base;
    material.base = material.detail;
    material.detail = kept;
}

float4 read(Layer it, float2 uv) { return it.map.Sample(it.state, uv * it.scale); }

float4 main(float2 uv : TEXCOORD) : SV_Target {
    Material material = { layer(albedo, 1), layer(normals, 8) };
    swap(material);
    return read(material.base, uv) - read(material.detail, uv);
}
