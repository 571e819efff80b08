//! The one list of passes. The command's help, the page and the docs all come from it.

use spvlab_rules::RuleSet;

use crate::{Pass, calls, cleanup, control, descriptors, legalize, memory, module, values};

/// Set by `scripts/site.sh` for the page's first engine, which must be small.
pub(crate) const IS_FIRST_ENGINE: bool = option_env!("SPVLAB_FIRST_ENGINE").is_some();

/// A pass that the opening example does not need. The first engine keeps its description, and leaves out
/// its code and rules: where the pass has work, the manager stops with `Obstacle::PassNotBuilt`.
macro_rules! on_demand {
    ($pass:path) => {
        match IS_FIRST_ENGINE {
            true => &Pass {
                run: |_, _| {},
                is_built: false,
                identities: RuleSet::EMPTY,
                rules: &[],
                ..$pass
            },
            false => &$pass,
        }
    };
}

pub static PASSES: &[&Pass] = &[
    on_demand!(legalize::subroutines::PASS),
    on_demand!(legalize::storage_class::PASS),
    on_demand!(legalize::interpolation::PASS),
    on_demand!(legalize::resources::PASS),
    on_demand!(legalize::offsets::PASS),
    on_demand!(legalize::dont_inline::PASS),
    on_demand!(legalize::invalid_opcodes::PASS),
    on_demand!(calls::wrap_kill::PASS),
    on_demand!(calls::merge_return::PASS),
    on_demand!(calls::inline::EXHAUSTIVE),
    on_demand!(calls::inline::BY_COST),
    on_demand!(calls::inline::OPAQUE),
    &calls::dead_functions::PASS,
    on_demand!(memory::private_to_local::PASS),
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
    on_demand!(values::strength_reduction::PASS),
    on_demand!(values::float_algebra::PASS),
    &control::dead_branches::PASS,
    &control::merge_blocks::PASS,
    &control::cfg_cleanup::PASS,
    &control::if_conversion::PASS,
    &control::unroll::PASS,
    &control::hoist::PASS,
    on_demand!(control::unswitch::PASS),
    &cleanup::dead_code::PASS,
    on_demand!(module::dead_members::PASS),
    on_demand!(module::dead_globals::CONSTANTS),
    on_demand!(module::dead_globals::VARIABLES),
    on_demand!(module::interface::PASS),
    on_demand!(module::duplicates::DECLARATIONS),
    on_demand!(module::duplicates::CONSTANTS),
    on_demand!(module::spec_constants::SET_DEFAULTS),
    on_demand!(module::spec_constants::FREEZE),
    on_demand!(module::fold_spec_constants::PASS),
    on_demand!(descriptors::variable_index::PASS),
    on_demand!(descriptors::scalar_replacement::ALL),
    on_demand!(descriptors::scalar_replacement::ARRAYS),
    on_demand!(descriptors::scalar_replacement::STRUCTS),
    on_demand!(descriptors::split_samplers::PASS),
    on_demand!(memory::robust_access::PASS),
    on_demand!(values::relax_floats::PASS),
    on_demand!(values::half_floats::PASS),
    on_demand!(module::input_components::PASS),
    on_demand!(module::decoration_groups::PASS),
    on_demand!(module::capabilities::PASS),
    on_demand!(module::canonical_ids::PASS),
    on_demand!(module::strip::DEBUG),
    on_demand!(module::strip::NON_SEMANTIC),
    on_demand!(module::compact_ids::PASS),
    on_demand!(control::loop_to_selection::PASS),
    on_demand!(memory::store_cache::BROKEN),
];

pub fn find_pass(name: &str) -> Option<&'static Pass> {
    let mut passes = PASSES.iter().copied().chain([&crate::APPLY_RULES]);
    passes.find(|pass| pass.name == name || pass.aliases.contains(&name))
}
