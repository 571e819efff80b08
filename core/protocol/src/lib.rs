//! The plain data that spvlab's library and its page exchange.
//!
//! The page depends on this crate and on no other part of the core, so it holds no compiler.

mod catalog;
mod checks;
mod graph;
mod inspect;
mod message;
mod reduction;
mod rows;
mod scene;
mod session;
mod summary;
pub mod wire;

pub use catalog::*;
pub use checks::*;
pub use graph::*;
pub use inspect::*;
pub use message::*;
pub use reduction::*;
pub use rows::*;
pub use scene::*;
pub use serde_bytes::ByteBuf;
pub use session::*;
pub use summary::*;

/// An instruction's identity, the same in every step of a timeline.
///
/// The input's instructions count from 1, in order.
pub type Handle = u32;
