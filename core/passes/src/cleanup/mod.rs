//! Passes that remove what the module does not need.

pub mod dead_code;
