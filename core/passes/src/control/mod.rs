//! Passes on the control-flow graph.

pub mod dead_branches;
pub mod merge_blocks;
mod single_trip;
