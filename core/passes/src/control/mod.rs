//! Passes on the control-flow graph.

mod breaks;
pub mod cfg_cleanup;
pub mod dead_branches;
pub mod hoist;
pub mod if_conversion;
pub mod loop_to_selection;
pub mod merge_blocks;
mod single_trip;
mod trip_count;
pub mod unroll;
pub mod unswitch;
