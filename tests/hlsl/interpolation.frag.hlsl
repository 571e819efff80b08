// Inputs are interpolated whole, by lane and swizzled, through a struct and a call.
struct Varyings { float4 color : COLOR; float2 uv : TEXCOORD; };

float2 centred(float2 value) { return EvaluateAttributeAtCentroid(value); }

float4 main(Varyings input) : SV_Target {
    float4 whole = EvaluateAttributeAtSample(input.color, 1);
    float lane = EvaluateAttributeAtSample(input.color.w, 2);
    float2 swizzled = EvaluateAttributeSnapped(input.color.zx, int2(1, 2));
    return whole * lane + float4(swizzled, centred(input.uv));
}
