//! The SPIR-V grammar, indexed, and the layout of a binary.

pub use spirv;
