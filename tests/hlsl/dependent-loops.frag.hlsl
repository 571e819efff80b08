// Each loop's length is known only once the loop around it has been unrolled.
Texture2D near, far;
SamplerState linear_filter;

float4 main(float2 uv : TEXCOORD) : SV_Target {
  Texture2D layers[2];
  layers[0] = near;
  layers[1] = far;
  float4 sum = 0;
  for (int i = 0; i < 2; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k <= j; k++) sum += layers[k].Sample(linear_filter, uv * (i + 1));
  return sum;
}
