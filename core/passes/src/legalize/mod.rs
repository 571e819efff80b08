//! Passes that take what a front end may emit, and give what Vulkan accepts.

pub mod dont_inline;
pub mod handles;
pub mod interpolation;
pub mod resources;
pub mod storage_class;
pub mod subroutines;
