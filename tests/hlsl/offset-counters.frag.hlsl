// Offsets from counters that are floats, lanes of a vector, stepped in branches, put through cos,
// or scaled by a specialization constant.
Texture2D image;
SamplerState linear1;
[[vk::constant_id(0)]] const int spread = 2;

int2 corner(int i) {
    if (i == 0) return int2(-1, -1);
    switch (i) {
    case 1: return int2(1, -1);
    case 2: return int2(-1, 1);
    }
    return int2(1, 1);
}

float4 main(float2 uv : UV) : SV_Target {
    float4 sum = 0;
    for (float x = -1.5; x <= 1.5; x += 1)
        sum += image.Sample(linear1, uv, int2(x * 2, 0));
    int2 by;
    for (by.y = -1; by.y <= 1; by.y++)
        for (by.x = -1; by.x <= 1; by.x++)
            sum += image.Sample(linear1, uv, by);
    for (int2 diagonal = -2; diagonal.x < 2; diagonal += int2(1, 2))
        sum += image.Sample(linear1, uv, diagonal);
    for (int i = 0; i < 4; i++)
        sum += image.Sample(linear1, uv, corner(i));
    for (int j = 0; j < 5; j++)
        sum += image.Sample(linear1, uv, int2(round(3 * float2(cos(j * 1.25), sin(j * 1.25)))));
    for (int m = -1; m <= 1; m++)
        sum += image.Sample(linear1, uv, int2(m * spread, 1) + spread / 2);
    int k = 0;
    while (k < 3) {
        if (uv.x > k) { k++; continue; }
        sum += image.SampleLevel(linear1, uv, 0, int2(k, k));
        k++;
    }
    int l = 2;
    do sum += image.Sample(linear1, uv, int2(0, l)); while (--l > 0);
    return sum;
}
