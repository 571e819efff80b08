//! The one list of passes. The command's help, the page and the docs all come from it.

use crate::{Pass, calls, cleanup, control, memory, values};

pub static PASSES: &[&Pass] = &[
    &calls::merge_return::PASS,
    &calls::inline::EXHAUSTIVE,
    &calls::dead_functions::PASS,
    &memory::private_to_local::PASS,
    &memory::scalar_replacement::PASS,
    &memory::local_access_chains::PASS,
    &memory::ssa::PASS,
    &memory::store_cache::PASS,
    &values::simplify::PASS,
    &values::redundancy::PASS,
    &control::dead_branches::PASS,
    &control::merge_blocks::PASS,
    &cleanup::dead_code::PASS,
    &memory::store_cache::BROKEN,
];

pub fn find_pass(name: &str) -> Option<&'static Pass> {
    PASSES.iter().copied().find(|pass| pass.name == name || pass.aliases.contains(&name))
}
