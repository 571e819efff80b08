//! A SPIR-V optimizer that explains its work.

pub mod layout;
pub mod permalink;

pub use spvlab_protocol as protocol;

/// The engine's version, as permalinks record it.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
