//! Files on their way in and out.

use serde::{Deserialize, Serialize};

use crate::lessons::Study;
use crate::{ByteBuf, Diagnostic, EntryPoint, Language, Session};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub bytes: ByteBuf,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Opened {
    /// For the editor.
    Text(String),
    /// The file holds a link.
    Session(Box<Session>),
    /// A lesson's file or link, or a hand-in.
    Lesson(Box<Study>),
}

/// A file to compare with.
#[derive(Debug, Serialize, Deserialize)]
pub enum ToPin {
    /// A module or a log.
    Text(String),
    /// It must be compiled first.
    Source(Language, String, Vec<EntryPoint>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Binary,
    Text,
}

/// The module after a step, as a file.
#[derive(Debug, Serialize, Deserialize)]
pub struct ModuleFile {
    pub bytes: ByteBuf,
    /// Whether the source leaves its version of SPIR-V unsaid.
    pub is_version_guessed: bool,
    /// Whether the input is only the readable start of a binary.
    pub is_damaged: bool,
    /// Sentences for whoever saves it. What the checks find is not among them.
    pub warnings: Vec<String>,
}

/// What a bug report is made from.
#[derive(Debug, Serialize, Deserialize)]
pub struct Report {
    pub session: Session,
    /// The page's URL.
    pub address: String,
    /// The name and version of what compiled the source.
    pub compiler: Option<String>,
    /// Why the source does not assemble or compile.
    pub errors: Vec<Diagnostic>,
}
