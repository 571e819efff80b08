// cp THIS w.wgsl; spvlab opt -O w.wgsl -o w.wgsl   (docs/command.md: "OUT may be the input")
// Must: keep the source, as the many-files form does by writing w.wgsl.spv, or refuse.
@compute @workgroup_size(1) fn main() {}
