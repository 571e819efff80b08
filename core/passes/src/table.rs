//! The one list of passes. The command's help, the page and the docs all come from it.

use spvlab_rules::RuleSet;

use crate::{Pass, calls, cleanup, control, descriptors, legalize, loops, memory, module, values};

/// Set by `scripts/site.sh` for the page's first engine, which must be small.
pub(crate) const IS_FIRST_ENGINE: bool = option_env!("SPVLAB_FIRST_ENGINE").is_some();

/// A pass that changes nothing when `-O` runs on the opening example. The first engine runs only that,
/// so it keeps the pass's description, and leaves out its code and rules.
macro_rules! on_demand {
    ($pass:path) => {
        match IS_FIRST_ENGINE {
            true => &Pass {
                run: |_, _| {},
                has_work: |_| false,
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
    on_demand!(calls::dead_functions::PASS),
    on_demand!(memory::private_to_local::PASS),
    on_demand!(memory::scalar_replacement::PASS),
    on_demand!(memory::local_access_chains::PASS),
    &memory::ssa::PASS,
    on_demand!(memory::ssa::SINGLE_STORE),
    on_demand!(memory::store_cache::PASS),
    on_demand!(memory::store_cache::SINGLE_BLOCK),
    on_demand!(memory::dead_stores::PASS),
    on_demand!(memory::merge_stores::PASS),
    &memory::merge_loads::PASS,
    on_demand!(memory::copy_propagation::PASS),
    on_demand!(memory::load_size::PASS),
    on_demand!(memory::access_chains::PASS),
    &values::simplify::PASS,
    &values::ccp::PASS,
    on_demand!(values::ranges::PASS),
    on_demand!(values::redundancy::partial::PASS),
    &values::redundancy::PASS,
    on_demand!(values::split_phis::PASS),
    on_demand!(values::vectorize::PASS),
    on_demand!(values::dead_lanes::VECTORS),
    on_demand!(values::dead_lanes::INSERTS),
    on_demand!(values::strength_reduction::PASS),
    on_demand!(values::float_algebra::PASS),
    on_demand!(control::dead_branches::PASS),
    &control::merge_blocks::PASS,
    on_demand!(control::cfg_cleanup::PASS),
    on_demand!(control::if_conversion::PASS),
    on_demand!(control::thread_jumps::PASS),
    on_demand!(control::merge_tails::PASS),
    on_demand!(control::sink::PASS),
    on_demand!(control::unroll::PASS),
    &control::hoist::PASS,
    on_demand!(control::unswitch::PASS),
    on_demand!(loops::peeling::PASS),
    on_demand!(loops::partial_unrolling::PASS),
    on_demand!(loops::fusion::PASS),
    on_demand!(loops::fission::PASS),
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
