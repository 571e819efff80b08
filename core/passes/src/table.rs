//! The one list of passes. The command's help, the page and the docs all come from it.

use crate::{Pass, calls, cleanup, control, memory, values};

pub static PASSES: &[&Pass] = &[
    &calls::merge_return::PASS,
    &calls::inline::EXHAUSTIVE,
    &calls::inline::BY_COST,
    &calls::dead_functions::PASS,
    &memory::private_to_local::PASS,
    &memory::scalar_replacement::PASS,
    &memory::local_access_chains::PASS,
    &memory::ssa::PASS,
    &memory::ssa::SINGLE_STORE,
    &memory::store_cache::PASS,
    &memory::store_cache::SINGLE_BLOCK,
    &memory::dead_stores::PASS,
    &memory::copy_propagation::PASS,
    &memory::load_size::PASS,
    &memory::access_chains::PASS,
    &values::simplify::PASS,
    &values::ccp::PASS,
    &values::redundancy::PASS,
    &values::dead_lanes::VECTORS,
    &values::dead_lanes::INSERTS,
    &values::strength_reduction::PASS,
    &values::float_algebra::PASS,
    &control::dead_branches::PASS,
    &control::merge_blocks::PASS,
    &control::cfg_cleanup::PASS,
    &control::if_conversion::PASS,
    &control::unroll::PASS,
    &control::hoist::PASS,
    &control::unswitch::PASS,
    &cleanup::dead_code::PASS,
    &control::loop_to_selection::PASS,
    &memory::store_cache::BROKEN,
];

pub fn find_pass(name: &str) -> Option<&'static Pass> {
    PASSES.iter().copied().find(|pass| pass.name == name || pass.aliases.contains(&name))
}
