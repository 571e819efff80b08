//! Passes on computed values.

pub mod ccp;
pub mod dead_lanes;
pub mod float_algebra;
pub mod redundancy;
pub mod simplify;
pub mod strength_reduction;
