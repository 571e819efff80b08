//! Work that several passes share.

pub mod clones;
pub mod copies;
pub mod dominance;
pub mod loop_header;
pub mod loops;
pub mod nesting;
pub mod pointers;
pub mod slice;
pub mod unreachable;
