//! Reads a module as the user brings it: a binary or assembly text.

use spvlab_grammar::{BinaryError, Header, has_magic_number, words_from_bytes};
use spvlab_text::{
    AssembleOptions, Assembly, Diagnostic, DisassembleOptions, Names, NumericIds, Span,
};
use spvlab_text::{assemble, disassemble};

const ESCAPE: char = '\x1b';

/// A module's words, with what the user would know them by. It need not be valid.
#[derive(Clone, Debug)]
pub struct Input {
    pub words: Vec<u32>,
    /// Empty for a binary.
    pub names: Names,
    /// `None` for a binary.
    pub source: Option<Source>,
}

#[derive(Clone, Debug)]
pub struct Source {
    pub text: String,
    /// Where each instruction is, in order.
    pub spans: Vec<Span>,
    /// Ids that are never defined, or defined twice.
    pub warnings: Vec<Diagnostic>,
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Binary(#[from] BinaryError),
    #[error("{}", Vec::from_iter(diagnostics.iter().map(Diagnostic::to_string)).join("\n"))]
    Text { text: String, diagnostics: Vec<Diagnostic> },
    #[error("there are no instructions in this input")]
    Empty,
    #[error(
        "this is neither SPIR-V assembly nor a SPIR-V binary: compile GLSL or HLSL to SPIR-V first"
    )]
    Foreign,
    #[error("line {line} is not UTF-8: save the file in that encoding")]
    Encoding { line: u32 },
}

impl Input {
    /// Under these, `%42` in text is id 42, and so stays `%42` in any output.
    pub const KEEP_IDS: AssembleOptions =
        AssembleOptions { version: None, numeric_ids: NumericIds::Prefer };

    /// Reads a file's contents, whatever its name. Text is UTF-8, or what its byte-order mark says.
    pub fn read(bytes: &[u8], options: &AssembleOptions) -> Result<Input, ReadError> {
        if has_magic_number(bytes) {
            return Input::from_binary(bytes);
        }
        let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
        Input::from_decoded(text.into_owned(), is_damaged, options)
    }

    /// Reads a text file that the caller has decoded, as a browser does without a decoder's tables.
    /// `is_damaged` says that replacement characters in it may stand for bytes that did not decode.
    pub fn from_decoded(
        text: String,
        is_damaged: bool,
        options: &AssembleOptions,
    ) -> Result<Input, ReadError> {
        if text.contains('\0') {
            return Err(ReadError::Foreign);
        }
        let input = Input::from_text(text, options).map_err(|error| match error {
            ReadError::Text { text, .. } if !has_opcode(&text) && !is_like_dump(&text) => {
                ReadError::Foreign
            }
            error => error,
        })?;
        // Another encoding does no harm in comments, but would change a string.
        match input.source.as_ref().filter(|_| is_damaged).and_then(Source::first_damaged_line) {
            Some(line) => Err(ReadError::Encoding { line }),
            None => Ok(input),
        }
    }

    /// Reads a binary of either byte order.
    pub fn from_binary(bytes: &[u8]) -> Result<Input, ReadError> {
        let words = words_from_bytes(bytes)?;
        Header::read(&words)?;
        Ok(Input { words, names: Names::default(), source: None })
    }

    pub fn from_text(text: String, options: &AssembleOptions) -> Result<Input, ReadError> {
        match assemble(&text, options) {
            // A coloured listing never assembles, while a string may hold such codes on purpose.
            Err(_) if text.contains(ESCAPE) => Input::from_text(without_colors(&text), options),
            Err(diagnostics) => Err(ReadError::Text { text, diagnostics }),
            Ok(assembly) if assembly.spans.is_empty() => Err(ReadError::Empty),
            Ok(Assembly { words, names, spans, warnings }) => {
                Ok(Input { words, names, source: Some(Source { text, spans, warnings }) })
            }
        }
    }

    /// The text that the user wrote, or the listing of a binary.
    pub fn into_text(self) -> Result<String, BinaryError> {
        match self.source {
            Some(source) => Ok(source.text),
            None => disassemble(&self.words, &self.names, &DisassembleOptions::default()),
        }
    }
}

/// The opcodes in glslang's dumps have no `Op`, and the first of them is always this one.
fn is_like_dump(text: &str) -> bool {
    text.lines().any(|line| line.trim_start().starts_with("Capability "))
}

impl Source {
    /// An error that marks the instruction with this ordinal, from 0.
    pub fn error_at(&self, ordinal: usize, message: String) -> Option<Diagnostic> {
        Some(Diagnostic::error(&self.text, *self.spans.get(ordinal)?, message))
    }

    fn first_damaged_line(&self) -> Option<u32> {
        let is_damaged =
            |span: &&Span| self.text[span.start..span.end].contains(char::REPLACEMENT_CHARACTER);
        Some(self.spans.iter().find(is_damaged)?.line)
    }
}

fn has_opcode(text: &str) -> bool {
    text.split([' ', '\t', '\n', '='])
        .any(|word| matches!(word.as_bytes(), [b'O', b'p', b'A'..=b'Z', ..]))
}

/// Drops every escape character, with the rest of its colour code, such as `[1;30m`.
pub(crate) fn without_colors(text: &str) -> String {
    let mut pieces = text.split(ESCAPE);
    let first = pieces.next();
    let is_parameter = |character: char| character.is_ascii_digit() || character == ';';
    let rest = pieces.map(|piece| {
        let after_parameters =
            piece.strip_prefix('[').map(|it| it.trim_start_matches(is_parameter));
        after_parameters.and_then(|it| it.strip_prefix(['m', 'K'])).unwrap_or(piece)
    });
    first.into_iter().chain(rest).collect()
}

#[cfg(test)]
mod tests {
    use spvlab_grammar::bytes_from_words;

    use super::*;

    const TEXT: &str = "%42 = OpString \"é\"\n";

    fn words(bytes: &[u8]) -> Result<Vec<u32>, String> {
        Input::read(bytes, &Input::KEEP_IDS).map(|input| input.words).map_err(|it| it.to_string())
    }

    #[test]
    fn every_form_gives_the_same_words() {
        let expected = words(TEXT.as_bytes()).unwrap();
        assert_eq!(expected[Header::WORDS..], [3 << 16 | 7, 42, 0xa9c3]);

        let marked = format!("\u{feff}{TEXT}");
        let forms = [
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.into_bytes(),
            [b"; caf\xe9\n", TEXT.as_bytes()].concat(),
            bytes_from_words(&expected),
            "\x1b[34m%42\x1b[0m = OpString \"\x1b[1;32mé\x1b[0m\"".into(),
            expected.iter().flat_map(|word| word.to_be_bytes()).collect(),
        ];
        for bytes in forms {
            assert_eq!(words(&bytes), Ok(expected.clone()));
        }
    }

    #[test]
    fn a_string_keeps_its_own_colour_codes() {
        assert!(words(b"%s = OpString \"\x1b[0m\"").unwrap().ends_with(&[0x6d30_5b1b, 0]));
    }

    #[test]
    fn other_files_get_a_message_that_names_the_cause() {
        let cases: [(&[u8], &str); 5] = [
            (b"; only a comment", "no instructions"),
            (b"DXBC\0\0\0\0", "neither SPIR-V assembly nor a SPIR-V binary"),
            (b"#version 450\nvoid main() {}", "compile GLSL or HLSL to SPIR-V first"),
            (b"\n%s = OpString \"caf\xe9\"", "line 2 is not UTF-8"),
            (b"\x03\x02\x23\x07\0\0", "not a multiple of 4"),
        ];
        for (bytes, expected) in cases {
            assert!(words(bytes).unwrap_err().contains(expected), "{expected}");
        }
    }
}
