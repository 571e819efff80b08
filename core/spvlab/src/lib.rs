//! A SPIR-V optimizer that explains its work.

mod input;
pub mod layout;
pub mod permalink;
#[cfg(feature = "rspirv")]
mod rspirv_module;

pub use input::{Input, ReadError, Source};
#[cfg(feature = "rspirv")]
pub use rspirv_module::{RspirvError, from_rspirv, to_rspirv};
pub use spvlab_grammar as grammar;
pub use spvlab_protocol as protocol;
pub use spvlab_text as text;

/// The engine's version, as permalinks record it.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
