//! Passes on computed values.

pub mod redundancy;
pub mod simplify;
