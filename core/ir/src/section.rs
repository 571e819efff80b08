//! The sections of a module that come before its functions.

use strum::VariantArray;

use crate::{Block, Op};

/// The sections before the functions, in order. An instruction that comes too late for its own
/// stays in the one where it stood.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, VariantArray)]
pub enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    ExecutionModes,
    Sources,
    Names,
    Processes,
    Annotations,
    /// Types, constants and variables.
    Globals,
}

impl Section {
    pub const ALL: [Section; Section::VARIANTS.len()] = *Section::VARIANTS.first_chunk().unwrap();

    /// Where an instruction belongs when it stands outside a function.
    #[inline]
    pub fn of(op: Op) -> Section {
        match op {
            Op::Capability | Op::ConditionalCapabilityINTEL => Section::Capabilities,
            Op::Extension | Op::ConditionalExtensionINTEL => Section::Extensions,
            Op::ExtInstImport => Section::Imports,
            Op::MemoryModel | Op::SamplerImageAddressingModeNV => Section::MemoryModel,
            Op::EntryPoint | Op::ConditionalEntryPointINTEL => Section::EntryPoints,
            Op::ExecutionMode | Op::ExecutionModeId => Section::ExecutionModes,
            Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => Section::Sources,
            Op::Name | Op::MemberName => Section::Names,
            Op::ModuleProcessed => Section::Processes,
            _ if op.is_annotation() => Section::Annotations,
            _ => Section::Globals,
        }
    }

    pub fn block(self) -> Block {
        Block { index: self as u32 + 1, slot: 0 }
    }
}
