// Offsets from tables: constant, static, nested, indexed by another, and filled by a loop.
Texture2D image;
SamplerState linear1;

struct Tap { int2 by; float weight; };
static const int2 cross4[4] = { int2(1, 0), int2(0, 1), int2(-1, 0), int2(0, -1) };
static const int order[3] = { 2, 0, 3 };
static const int lengths[2] = { 1, 3 };
static Tap taps[2][2] = { { { int2(2, 2), 0.5 }, { int2(3, 1), 0.25 } }, { { int2(-2, 0), 1 }, { int2(0, 4), 2 } } };

float4 main(float2 uv : UV) : SV_Target {
    float4 sum = 0;
    for (int a = 0; a < 3; a++)
        sum += image.Sample(linear1, uv, cross4[order[a]]);
    for (int b = 0; b < 4; b++)
        sum += image.Sample(linear1, uv, taps[b / 2][b % 2].by) * taps[b / 2][b % 2].weight;
    for (int c = 0; c < 2; c++)
        for (int d = 0; d < lengths[c]; d++)
            sum += image.Sample(linear1, uv, cross4[d] * (c + 1));

    int2 filled[6];
    int count = 0;
    for (int y = 0; y < 2; y++)
        for (int x = -1; x <= 1; x++)
            filled[count++] = int2(x, y);
    for (int e = 0; e < count; e++)
        sum += image.Sample(linear1, uv, filled[e]);

    int4 lanes = int4(-3, -1, 1, 3);
    [loop] for (int f = 0; f < 4; f++)
        sum += image.Sample(linear1, uv, int2(lanes[f], 0));
    return sum;
}
