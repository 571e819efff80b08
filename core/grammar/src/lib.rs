//! The SPIR-V grammar, indexed, and the layout of a binary.
//!
//! The build script turns rspirv's grammar into static tables, so nothing is computed at start-up.
//! [`instructions`] splits a module, and [`classify`] says what each operand word is.

mod binary;
mod capabilities;
mod classify;
mod error;
mod ext_set;
mod extensions;
mod newer;
mod spec;
mod strings;
mod target;

mod tables {
    use spirv::{Capability, Op};

    use crate::spec::{KindSpec, Names, Table};
    use crate::{Enumerant, ExtSet, InstructionSpec, Kind, OperandSpec, Quantifier};
    use crate::{Requirements, Version};

    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}

pub use binary::{Header, Raw, Version, first_word, instructions, push_instruction};
pub use binary::{bytes_from_words, has_magic_number, whole_words, words_from_bytes};
pub use capabilities::Capabilities;
pub use classify::{Context, classify};
pub use error::{BinaryError, Cause};
pub use ext_set::ExtSet;
pub use extensions::extension_version;
pub use newer::newer_instruction_named;
pub use spec::{Enumerant, InstructionSpec, Kind, OperandSpec, Quantifier, Requirements};
pub use spec::{all_instructions, instruction, instruction_named};
pub use spirv;
pub use strings::{decode_string, encode_string, string_bytes, string_words};
pub use target::{Api, TargetEnv};
