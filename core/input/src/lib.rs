//! Reads a module as the user brings it. `docs/assembly.md` lists the forms.

mod entry_points;
mod error;
mod fragment;
mod hex;
mod language;
mod languages;
pub mod log;
mod other_formats;
mod scan;
mod stages;
mod wrapping;

use spvlab_grammar::{BinaryError, Header, has_magic_number, instructions, whole_words};
use spvlab_text::{AssembleOptions, Assembly, Diagnostic, Names, NumericIds, Span};
use spvlab_text::{DisassembleOptions, PartialListing, assemble, disassemble, disassemble_partly};

pub use entry_points::hlsl_entry_points;
pub use error::ReadError;
pub use language::Language;
pub use languages::{Compiler, Descriptor};
pub use scan::is_listing;
pub use spvlab_text::{MAX_INSTRUCTIONS, MAX_MODULE_BYTES};
pub use stages::Stage;
pub use wrapping::without_colors;

/// The largest file or text that is read.
pub const MAX_FILE_BYTES: usize = 128 << 20;

/// A module's words, with what the user would know them by. It need not be valid.
#[derive(Clone, Debug)]
pub struct Input {
    pub words: Vec<u32>,
    /// Empty for a binary or a list of its words.
    pub names: Names,
    /// `None` for a binary or a list of its words.
    pub source: Option<Source>,
}

#[derive(Clone, Debug)]
pub struct Source {
    pub text: String,
    /// Where each instruction is, in order.
    pub spans: Vec<Span>,
    /// Ids that are never defined or defined twice, and signs that part of the module is missing.
    pub warnings: Vec<Diagnostic>,
}

impl Input {
    /// Under these, `%42` in text is id 42, and so stays `%42` in any output.
    pub const KEEP_IDS: AssembleOptions =
        AssembleOptions { version: None, numeric_ids: NumericIds::Prefer };

    /// Reads a file's contents, whatever its name. Text is UTF-8, or what its byte-order mark says.
    pub fn read(bytes: &[u8], options: &AssembleOptions) -> Result<Input, ReadError> {
        if bytes.len() > MAX_FILE_BYTES {
            return Err(ReadError::FileTooLarge);
        }
        if has_magic_number(bytes) {
            return Input::from_binary(bytes);
        }
        if let Some(error) = other_formats::by_signature(bytes) {
            return Err(error);
        }
        let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
        Input::from_decoded(text.into_owned(), is_damaged, options)
    }

    /// A file as text to edit: what the user wrote, errors and all, or the listing of a binary.
    /// That of a damaged binary ends with the fault, as a comment.
    pub fn read_as_text(bytes: &[u8]) -> Result<String, ReadError> {
        let options = &DisassembleOptions::default();
        match Input::read(bytes, &Input::KEEP_IDS) {
            Ok(Input { source: Some(Source { text, .. }), .. })
            | Err(ReadError::Text { text, .. }) => Ok(text),
            Ok(input) => Ok(input.listing(options).into_text()),
            Err(error) => error.listing(options).map(PartialListing::into_text).ok_or(error),
        }
    }

    /// The module, as far as it can be decoded.
    pub fn listing(&self, options: &DisassembleOptions) -> PartialListing {
        disassemble_partly(&self.words, &self.names, options)
    }

    /// `is_damaged` says that replacement characters may stand for bytes that did not decode.
    fn from_decoded(
        text: String,
        is_damaged: bool,
        options: &AssembleOptions,
    ) -> Result<Input, ReadError> {
        if text.contains('\0') {
            return Err(other_formats::of_binary_data(&text));
        }
        let input = Input::from_text(text, options).map_err(|error| match error {
            ReadError::Text { text, .. } if !scan::may_be_spirv(&text) => ReadError::Foreign,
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
        if bytes.len() > MAX_MODULE_BYTES {
            return Err(ReadError::ModuleTooLarge);
        }
        let (words, fault) = whole_words(bytes);
        if words.len() > MAX_INSTRUCTIONS && instructions(&words).count() > MAX_INSTRUCTIONS {
            return Err(ReadError::ModuleTooLarge);
        }
        match (Header::read(&words), fault) {
            (Ok(_), None) => Ok(Input { words, names: Names::default(), source: None }),
            (Ok(_), Some(fault)) => Err(ReadError::CutShort { words, fault }),
            (Err(error), _) => Err(error.into()),
        }
    }

    /// Reads assembly, a dump of glslang's or a list of a binary's words or bytes.
    pub fn from_text(text: String, options: &AssembleOptions) -> Result<Input, ReadError> {
        let text = prepared(text)?;
        let errors = match assemble(&text, options) {
            Ok(assembly) => return Input::assembled(text, assembly),
            Err(errors) => errors,
        };
        // A coloured listing never assembles, while a string may hold such codes on purpose.
        if text.contains(wrapping::ESCAPE) {
            return Input::from_text(without_colors(&text), options);
        }
        let outcome = match wrapping::without_prose(&text, is_listing) {
            Some(block) => assemble(&block, options),
            None => Err(errors),
        };
        match outcome {
            Ok(assembly) => Input::assembled(text, assembly),
            Err(errors) => Input::unassembled(text, errors, options),
        }
    }

    /// What [`Input::from_text`] gives for plain assembly, or `None` if the text may have another
    /// form. The readers of those forms are then not linked, which keeps the page's first load small.
    pub fn from_assembly(
        text: String,
        options: &AssembleOptions,
    ) -> Option<Result<Input, ReadError>> {
        let text = prepared(text).ok()?;
        match spvlab_text::assemble_standard(&text, options) {
            Ok(assembly) => Some(Input::assembled(text, assembly)),
            Err(errors) => scan::is_plain_assembly(&text).then(|| Err(rejected(text, errors))),
        }
    }

    fn assembled(text: String, assembly: Assembly) -> Result<Input, ReadError> {
        let Assembly { words, names, spans, mut warnings } = assembly;
        let (Some(first), Some(last)) = (spans.first(), spans.last()) else {
            return Err(ReadError::Empty);
        };
        fragment::explain(&text, Span { end: last.end, ..*first }, &mut warnings);
        Ok(Input { words, names, source: Some(Source { text, spans, warnings }) })
    }

    /// Text that does not assemble is a list of words, another language, or assembly with `errors`.
    fn unassembled(
        text: String,
        errors: Vec<Diagnostic>,
        options: &AssembleOptions,
    ) -> Result<Input, ReadError> {
        match hex::read(&text) {
            Some(Ok(bytes)) => return Input::from_binary(&bytes)?.with_version(options),
            Some(Err(error)) => return Err(ReadError::Text { text, diagnostics: vec![error] }),
            None => {}
        }
        // A link's letters may well spell a word of some language, so this comes first.
        if is_link(&text) {
            return Err(ReadError::Link { text });
        }
        // So may the names in a module that some other format holds.
        if let Some(error) = other_formats::of_text(&text) {
            return Err(error);
        }
        if let Some(language) = Language::of_text(&text) {
            let text = wrapping::plain_source(&text);
            let language = Language::of_text(&text).unwrap_or(language);
            return Err(ReadError::Uncompiled { language, text });
        }
        Err(rejected(text, errors))
    }

    fn with_version(mut self, options: &AssembleOptions) -> Result<Input, ReadError> {
        let header = Header::read(&self.words)?;
        let version = options.version.unwrap_or(header.version);
        self.words[..Header::WORDS].copy_from_slice(&Header { version, ..header }.to_words());
        Ok(self)
    }

    /// The text that the user wrote, or the listing of a binary.
    pub fn into_text(self) -> Result<String, BinaryError> {
        match self.source {
            Some(source) => Ok(source.text),
            None => disassemble(&self.words, &self.names, &Default::default()),
        }
    }
}

/// A file that is known to be text, in UTF-8 or what its byte-order mark says.
pub fn decode_text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// The text as the assembler is to see it, unless it must not see it at all.
fn prepared(text: String) -> Result<String, ReadError> {
    if text.len() > MAX_FILE_BYTES {
        return Err(ReadError::FileTooLarge);
    }
    // A log's banners are comments, so it would pass for one module with every id repeated.
    if log::is_log(&text) {
        return Err(ReadError::Log { text });
    }
    Ok(wrapping::with_plain_line_ends(wrapping::with_plain_spaces(text)))
}

fn rejected(text: String, mut diagnostics: Vec<Diagnostic>) -> ReadError {
    if is_listing(&text) {
        fragment::explain(&text, Span { line: 1, start: 0, end: text.len() }, &mut diagnostics);
    }
    ReadError::Text { text, diagnostics }
}

fn is_link(text: &str) -> bool {
    let fragment = text.split_once('#').map_or(text, |(_, fragment)| fragment);
    matches!(fragment.trim().as_bytes(), [b'v', b'1'..=b'9', b'.', ..]) && !is_listing(text)
}

impl Source {
    /// Whether the text lists a binary only up to the place where that is damaged.
    pub fn is_of_damaged_binary(&self) -> bool {
        fragment::damage(&self.text).is_some()
    }

    /// An error that marks the instruction with this ordinal, from 0.
    pub fn error_at(&self, ordinal: usize, message: String) -> Option<Diagnostic> {
        Some(Diagnostic::error(&self.text, *self.spans.get(ordinal)?, message))
    }

    fn first_damaged_line(&self) -> Option<u32> {
        self.spans.iter().find_map(|span| {
            let (before, _) =
                self.text[span.start..span.end].split_once(char::REPLACEMENT_CHARACTER)?;
            Some(span.line + before.matches('\n').count() as u32)
        })
    }
}
