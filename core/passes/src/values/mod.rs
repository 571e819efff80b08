//! Passes on computed values.

automod::dir!(pub "src/values");

pub mod ranges;
pub mod redundancy;
pub mod simplify;
