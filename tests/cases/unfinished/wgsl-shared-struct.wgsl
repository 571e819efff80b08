// spvlab opt -O --target-env vulkan1.1 THIS -o out.spv   (WGSL, since the fault is in that front end)
// Must: it compiles, and spirv-val accepts out.spv. One struct is in a buffer and in workgroup memory.
struct Part { pos: vec4<f32>, w: array<u32,4> }
@group(0) @binding(0) var<storage,read_write> parts: array<Part>;
var<workgroup> held: Part;
@compute @workgroup_size(1) fn main(){ var p = parts[0]; p.w[p.w[0]&3u] = 4u; held = p; workgroupBarrier(); parts[1] = held; }
