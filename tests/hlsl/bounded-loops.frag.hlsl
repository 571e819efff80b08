// Loops whose length is known only at run time, but has a bound that is known now.
Texture2D first, second, third;
SamplerState linear1;
cbuffer Layers { int count; uint limit; };

float4 main(float2 uv : UV) : SV_Target {
    Texture2D maps[3];
    maps[0] = first; maps[1] = second; maps[2] = third;
    float4 sum = 0;
    for (int a = 0; a < 3 && a < count; a++) sum += maps[a].Sample(linear1, uv);
    for (int b = 0; b < count && b < 3; b++) sum += maps[b].Sample(linear1, uv * 2);
    for (int c = 0; !(c >= count || c > 2); c++) sum += maps[c].Sample(linear1, uv * 3);
    for (int d = 0; d < min(count, 3); d++) sum += maps[d].Sample(linear1, uv * 4);
    for (uint e = 0; e < clamp(limit, 1u, 3u); e++) sum += maps[e].Sample(linear1, uv * 5);
    for (int f = 2; f >= max(count, 0); f--) sum += maps[f].Sample(linear1, uv * 6);
    for (int g = 0; g < count; g++) {
        if (g == 3) break;
        sum += first.Sample(linear1, uv, int2(g, 0));
    }
    int h = 0;
    do sum += maps[h].Sample(linear1, uv * 7); while (++h < count && sum.x < 4 && h < 3);
    return sum;
}
