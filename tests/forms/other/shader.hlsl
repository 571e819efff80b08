// Ported from GLSL: vec4(gl_FragCoord) is now a parameter.
cbuffer Tint : register(b0) { float4 shade; };
float4 main(float4 position : SV_Position) : SV_Target { return shade * position.x; }
