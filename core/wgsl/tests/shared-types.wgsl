// Types that are in a buffer and in workgroup, private and function memory: nested, in short and
// long arrays, with atomics, within a type of no buffer, and copied whole at each level.
struct Inner { turn: mat2x2f, lanes: vec3u, words: array<u32, 3> }
struct Outer { pair: array<Inner, 2>, many: array<u32, 40>, last: u32 }
struct Holder { flag: bool, outer: Outer }
struct Counts { total: atomic<u32>, each: array<atomic<u32>, 2>, inner: Inner }

@group(0) @binding(0) var<storage, read_write> outers: array<Outer, 4>;
@group(0) @binding(1) var<storage, read_write> counts: Counts;
var<workgroup> held: Holder;
var<workgroup> held_zeros: array<Inner, 2>;
var<workgroup> tallies: Counts;
var<private> kept: Outer;

fn changed(given: Inner) -> Inner {
    var inner = given;
    inner.words[inner.lanes.x % 3u] += 7u;
    return inner;
}

@compute @workgroup_size(1) fn main() {
    held.outer = outers[0];
    held.outer.pair[1] = changed(held.outer.pair[0]);
    held.outer.many[outers[1].last % 40u] = 5u;
    held.flag = held.outer.last > 9u;
    let whole = held;
    held = Holder(!whole.flag, whole.outer);
    kept = held.outer;
    outers[1] = kept;
    outers[2].many = held.outer.many;
    outers[2].pair = held_zeros;
    outers[3].pair[0].words = held.outer.pair[1].words;
    outers[3].last = u32(held.flag);

    tallies.inner = counts.inner;
    atomicAdd(&tallies.each[1], atomicLoad(&counts.total));
    atomicStore(&counts.each[0], atomicAdd(&tallies.each[1], 1u));
    counts.inner = changed(tallies.inner);
}
