//! Passes on functions and calls.

pub mod dead_functions;
pub mod inline;
pub mod merge_return;
mod returns;
pub mod wrap_kill;
