//! What the assembler has to say, before it is given a column.

use super::lexer::Token;
use crate::{Diagnostic, Severity, Span, TOO_LARGE};

/// How many characters of a wrong token a message repeats.
const LONGEST_QUOTE: usize = 60;

/// Boxed, so that the results which nearly every function returns fit in registers.
pub struct Fault(Box<Details>);

struct Details {
    span: Span,
    message: String,
    suggestion: Option<String>,
}

impl Fault {
    #[cold]
    pub fn new(span: Span, message: impl Into<String>) -> Fault {
        Fault(Box::new(Details { span, message: message.into(), suggestion: None }))
    }

    #[cold]
    pub fn expected(what: &str, found: Token) -> Fault {
        Fault::new(found.span, format!("expected {what}, found {}", quote(found.text)))
    }

    #[cold]
    pub fn too_large(span: Span) -> Fault {
        Fault::new(span, TOO_LARGE)
    }

    pub fn suggesting(mut self, suggestion: Option<impl Into<String>>) -> Fault {
        self.0.suggestion = suggestion.map(Into::into);
        self
    }

    pub fn diagnose(self, source: &str, severity: Severity) -> Diagnostic {
        let Details { span, message, suggestion } = *self.0;
        Diagnostic { severity, suggestion, ..Diagnostic::error(source, span, message) }
    }
}

pub fn quote(text: &str) -> String {
    if text.is_empty() {
        return "nothing".into();
    }
    let start: String =
        text.chars().take(LONGEST_QUOTE).take_while(|it| !it.is_control()).collect();
    format!("`{start}{}`", if start.len() < text.len() { "…" } else { "" })
}
