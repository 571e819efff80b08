#![doc = include_str!("../README.md")]

mod blame;
mod diff;
mod digest;
pub mod flags;
mod foreign;
mod graph;
mod input;
mod inspect;
mod layout;
mod optimize;
pub mod permalink;
#[cfg(feature = "rspirv")]
mod rspirv_module;
mod timeline;
mod trace;

pub use blame::{Culprit, blame};
pub use diff::*;
pub use digest::{digest, digest_words};
pub use foreign::*;
pub use graph::*;
pub use input::*;
pub use optimize::*;
#[cfg(feature = "rspirv")]
pub use rspirv_module::{RspirvError, from_rspirv, to_rspirv};
pub use spvlab_grammar as grammar;
pub use spvlab_ir as ir;
pub use spvlab_passes as passes;
pub use spvlab_protocol as protocol;
pub use spvlab_reduce as reduce;
pub use spvlab_run as run;
pub use spvlab_text as text;
pub use spvlab_validate as validate;
pub use timeline::*;
pub use trace::*;

/// The engine's version, as permalinks record it.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
