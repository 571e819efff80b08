//! What the fuzz targets stand on. `docs/limits.md` says how to run them.

#[path = "../../src/mutants/mod.rs"]
pub mod mutants;
pub mod properties;
