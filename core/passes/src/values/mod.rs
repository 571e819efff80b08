//! Passes on computed values.

automod::dir!(pub "src/values");

pub mod simplify;
