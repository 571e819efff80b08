//! Passes that take what a front end may emit, and give what Vulkan accepts.

automod::dir!(pub "src/legalize");

pub mod subroutines;

/// The budgets of inlining and unrolling yield to legality, until a module would have this many
/// instructions. Past that it stays illegal, so that a few lines can't explode.
pub const LARGEST_RESULT: usize = 1_000_000;
