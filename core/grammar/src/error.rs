//! Why some words are not a SPIR-V module.

use crate::{Kind, Version};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("byte {:#x}, word {offset}: {cause}", offset * 4)]
pub struct BinaryError {
    /// Where the instruction or the header field starts, in words.
    pub offset: usize,
    pub cause: Cause,
}

/// `name` is the instruction's, such as `OpLoad`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("the file ends inside a word: its size, {bytes} bytes, is not a multiple of 4")]
    PartialWord { bytes: usize },
    #[error("the module ends inside its header, which has 5 words")]
    ShortHeader,
    #[error("this is not a SPIR-V binary: it starts with {found:#010x}, not 0x07230203")]
    WrongMagic { found: u32 },
    #[error("the version word {found:#010x} is not one of SPIR-V 1.0 to {}", Version::LATEST)]
    UnknownVersion { found: u32 },
    #[error("an instruction has a word count of 0")]
    ZeroWordCount,
    #[error("the module is cut short: {name} has {declared} words, but only {left} are left")]
    Truncated { name: &'static str, declared: usize, left: usize },
    #[error("{name} ends before its result id")]
    MissingResult { name: &'static str },
    #[error("{name} ends before its {} operand", kind.name())]
    MissingOperand { name: &'static str, kind: Kind },
    #[error("{name} has {count} more operand word(s) than it takes")]
    SurplusOperands { name: &'static str, count: usize },
    #[error("{name} has a string with no terminating zero")]
    UnterminatedString { name: &'static str },
    #[error("{name} has the id 0, but ids start at 1")]
    ZeroId { name: &'static str },
}

impl Cause {
    #[cold]
    pub(crate) fn at(self, offset: usize) -> BinaryError {
        BinaryError { offset, cause: self }
    }
}
