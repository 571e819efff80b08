//! Passes on what stands outside functions.

pub mod compact_ids;
pub mod dead_globals;
pub mod dead_members;
mod demands;
pub mod duplicates;
pub mod fold_spec_constants;
pub mod interface;
pub mod spec_constants;
pub mod strip;
