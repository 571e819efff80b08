//! Messages about a place in assembly text.

use std::fmt;
use std::ops::Range;

/// A stretch of the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// The line that it starts on, from 1.
    pub line: u32,
    /// Byte offsets into the source.
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    /// The text assembles, but not to a valid module.
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// From 1.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// In characters, up to the end of the line at most.
    pub length: u32,
    /// The same place in bytes of the source.
    pub range: Range<usize>,
    pub message: String,
    /// What to write in place of the marked text.
    pub suggestion: Option<String>,
}

impl Diagnostic {
    pub fn error(source: &str, span: Span, message: String) -> Diagnostic {
        let before = source[..span.start].trim_start_matches('\u{feff}');
        let marked = source[span.start..span.end].split(is_line_break).next().unwrap_or_default();
        Diagnostic {
            severity: Severity::Error,
            line: span.line,
            column: before.chars().rev().take_while(|&it| !is_line_break(it)).count() as u32 + 1,
            length: marked.chars().count() as u32,
            range: span.start..span.start + marked.len(),
            message,
            suggestion: None,
        }
    }
}

fn is_line_break(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.message)?;
        match &self.suggestion {
            Some(suggestion) => write!(f, "; did you mean `{suggestion}`?"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Diagnostic {}
