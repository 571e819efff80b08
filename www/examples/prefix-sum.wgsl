// Each value becomes the sum of itself and all before it, in six steps for 64 values.
const SIZE = 64u;

@group(0) @binding(0) var<storage, read_write> values: array<u32>;
var<workgroup> sums: array<u32, SIZE>;

fn sum_before(lane: u32, distance: u32) -> u32 {
    if lane < distance {
        return 0u;
    }
    return sums[lane - distance];
}

@compute @workgroup_size(SIZE)
fn main(@builtin(local_invocation_index) lane: u32) {
    sums[lane] = values[lane];
    for (var distance = 1u; distance < SIZE; distance *= 2u) {
        workgroupBarrier();
        let earlier = sum_before(lane, distance);
        workgroupBarrier();
        sums[lane] += earlier;
    }
    values[lane] = sums[lane];
}
