// Every way to leave an iteration of a loop that picks a texture or an offset.
Texture2D first, second, third;
SamplerState linear1;
cbuffer Layers { int4 modes; };

float4 search(Texture2D maps[3], float2 uv) {
    for (int i = 0; ; i++) {
        if (i == 3) return 0;
        float4 found = maps[i].SampleLevel(linear1, uv, 0);
        if (found.a < 0.25) continue;
        if (found.r > 0.5) return found;
    }
    return 1;
}

float4 main(float2 uv : UV) : SV_Target {
    Texture2D maps[3];
    maps[0] = first; maps[1] = second; maps[2] = third;
    float4 sum = search(maps, uv);
    for (int i = 0; i < 3; i++) {
        switch (modes[i] & 7) {
        case 0: continue;
        case 1: if (uv.x > 0.5) continue; break;
        case 2: switch (modes.w & 1) { case 0: continue; default: sum *= 2; } break;
        case 3: discard;
        }
        if (sum.x > 0.25) { if (sum.y > 0.5) break; else if (uv.y > 0.5) continue; }
        sum += maps[i].SampleLevel(linear1, uv, 0);
    }
    for (int y = -1; y <= 1; y++) {
        if (modes.x == y) continue;
        for (int x = -1; x <= 1; x++) {
            if (x == 0 && y == 0) continue;
            if (sum.z > 2) break;
            sum += first.SampleLevel(linear1, uv, 0, int2(x, y));
        }
    }
    for (int j = 0; j < 2; j++) {
        Texture2D chosen = first;
        if (j == 1) chosen = third;
        sum += chosen.SampleLevel(linear1, uv + j, 0);
    }
    Texture2D last, previous;
    int k = 0;
    do last = maps[k]; while (++k < 2);
    for (k = 0; k < 3; k++, sum += previous.SampleLevel(linear1, uv, 1)) {
        if (sum.w > 3) break;
        previous = maps[k];
        if (uv.x > k) continue;
        sum *= 0.5;
    }
    return sum + last.SampleLevel(linear1, uv, 2);
}
