// Static resources, alone, in a struct and in an array, one that nothing reads, and a static table.
Texture2D first, second;
SamplerState linear1;

struct Material { Texture2D map; SamplerState how; float gain; };
static Texture2D current;
static Texture2D spare;
static Texture2D maps[2];
static Material material;
static int2 shifts[2] = { int2(1, 0), int2(0, -1) };

void bind() {
    current = second;
    spare = first;
    maps[0] = first;
    maps[1] = current;
    material.map = first;
    material.how = linear1;
    material.gain = 2;
}

float4 shade(float2 uv) {
    float4 sum = material.map.Sample(material.how, uv) * material.gain;
    for (int i = 0; i < 2; i++)
        sum += maps[i].Sample(material.how, uv, shifts[i]);
    return sum;
}

float4 main(float2 uv : UV) : SV_Target {
    bind();
    return shade(uv) + current.Sample(linear1, uv);
}
