//! Work that several passes share.

pub mod copies;
pub mod pointers;
pub mod unreachable;
