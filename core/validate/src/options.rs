//! What to validate for.

use spvlab_grammar::TargetEnv;

/// Each flag is `spirv-val`'s of the same name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub target: TargetEnv,
    /// Logical pointers may be stored, chosen, passed and returned like any value.
    pub relax_logical_pointer: bool,
    /// Also allows what legalization removes: stored and nested opaque types, interpolation of
    /// values, and texel offsets that are not constants yet. Implies `relax_logical_pointer`.
    pub before_hlsl_legalization: bool,
    /// A struct may be stored through a pointer to another with the same members.
    pub relax_struct_store: bool,
    /// Vectors need only the alignment of their components. Implied from Vulkan 1.1.
    pub relax_block_layout: bool,
    /// Uniform buffers are laid out like storage buffers.
    pub uniform_buffer_standard_layout: bool,
    /// Everything in a buffer needs only the alignment of its scalars.
    pub scalar_block_layout: bool,
    /// The same, for blocks in the `Workgroup` storage class.
    pub workgroup_scalar_block_layout: bool,
    /// Offsets and strides may have any values.
    pub skip_block_layout: bool,
    /// Any image instruction may have an `Offset`, as under `VK_KHR_maintenance8`.
    pub allow_offset_texture_operand: bool,
}
