//! Splits assembly text into tokens, with one of look-ahead.

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A word that is followed by `=`.
    Result,
    /// An opcode, an id, a number, an enumerant or a mask.
    Word,
    /// With its quotes.
    String,
    /// Runs to the end of the text.
    UnclosedString,
    /// One of `=`, `(`, `,` and `)`.
    Punctuation,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub shape: Shape,
    pub text: &'a str,
    pub span: Span,
    pub is_first_on_line: bool,
}

impl Token<'_> {
    /// Line breaks mean nothing in this language: an instruction ends where the next one starts.
    pub fn ends_instruction(&self) -> bool {
        match self.shape {
            Shape::Word => matches!(self.text.as_bytes(), [b'O', b'p', b'A'..=b'Z', ..]),
            shape => matches!(shape, Shape::Result | Shape::End),
        }
    }
}

pub struct Lexer<'a> {
    cursor: Cursor<'a>,
    pub next: Token<'a>,
    /// The span of the token that was taken last.
    pub previous: Span,
    /// Whether an unclosed string has swallowed the rest of the text.
    pub lost_the_rest: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a str) -> Lexer<'a> {
        let mut cursor = Cursor::new(source);
        cursor.skip_blanks();
        let next = cursor.token();
        let lost_the_rest = next.shape == Shape::UnclosedString;
        Lexer { next, cursor, previous: Span::default(), lost_the_rest }
    }

    #[inline(always)]
    pub fn take(&mut self) -> Token<'a> {
        let token = self.next;
        self.skip();
        token
    }

    #[inline(never)]
    fn skip(&mut self) {
        self.previous = self.next.span;
        match self.cursor.plain_word() {
            Some(token) => self.next = token,
            None => self.skip_to_any(),
        }
    }

    #[inline(never)]
    fn skip_to_any(&mut self) {
        self.next = self.cursor.token();
        self.lost_the_rest |= self.next.shape == Shape::UnclosedString;
    }
}

/// The comments before the first token.
pub fn leading_comments(source: &str) -> impl Iterator<Item = Span> {
    let mut cursor = Cursor::new(source);
    std::iter::from_fn(move || {
        cursor.skip_spaces();
        let start = cursor.position;
        cursor.skip_comment().then_some(Span { line: cursor.line, start, end: cursor.position })
    })
}

struct Cursor<'a> {
    source: &'a str,
    position: usize,
    line: u32,
    /// The line that the last token ended on.
    token_line: u32,
}

impl<'a> Cursor<'a> {
    fn new(source: &'a str) -> Cursor<'a> {
        Cursor { source, position: 0, line: 1, token_line: 0 }
    }

    /// Does what [`Cursor::token`] does for nearly every token of a listing: an ASCII word, then
    /// ` = ` or a space or a line break, any indent, and the start of another word.
    #[inline(always)]
    fn plain_word(&mut self) -> Option<Token<'a>> {
        let (start, line, rest) = (self.position, self.line, self.rest());
        let length = ascii_word_length(rest);
        let (shape, breaks, after) = match &rest[length..] {
            [b' ', b'=', b' ', after @ ..] => (Shape::Result, 0, after),
            [b' ', after @ ..] => (Shape::Word, 0, after),
            [b'\n', after @ ..] | [b'\r', b'\n', after @ ..] => {
                (Shape::Word, 1, &after[indent_length(after)..])
            }
            _ => return None,
        };
        if !after.first().is_some_and(|&byte| IN_WORD[usize::from(byte)] && byte != b'`') {
            return None;
        }
        let span = Span { line, start, end: start + length };
        let text = self.source.get(start..span.end)?;
        self.position += rest.len() - after.len();
        self.line += breaks;
        let is_first_on_line = std::mem::replace(&mut self.token_line, line) != line;
        Some(Token { shape, text, span, is_first_on_line })
    }

    /// Starts at a token, and stops at the next.
    fn token(&mut self) -> Token<'a> {
        let (start, line) = (self.position, self.line);
        let mut shape = match self.byte() {
            None => Shape::End,
            Some(b'"') => self.string(),
            Some(b'=' | b'(' | b',' | b')') => {
                self.position += 1;
                Shape::Punctuation
            }
            Some(_) => self.word(),
        };
        let span = Span { line, start, end: self.position };
        let is_first_on_line = std::mem::replace(&mut self.token_line, self.line) != line;

        self.skip_blanks();
        if shape == Shape::Word && self.byte() == Some(b'=') {
            self.position += 1;
            self.skip_blanks();
            shape = Shape::Result;
        }
        Token { shape, text: &self.source[start..span.end], span, is_first_on_line }
    }

    fn word(&mut self) -> Shape {
        loop {
            self.position += ascii_word_length(self.rest());
            match self.wide_character() {
                Some(character) if !is_space(character) => self.position += character.len_utf8(),
                _ => return Shape::Word,
            }
        }
    }

    fn string(&mut self) -> Shape {
        self.position += 1;
        let mut escaped = false;
        while let Some(byte) = self.byte() {
            self.step();
            if byte == b'"' && !escaped {
                return Shape::String;
            }
            escaped = byte == b'\\' && !escaped;
        }
        Shape::UnclosedString
    }

    fn skip_blanks(&mut self) {
        self.skip_spaces();
        while self.skip_comment() {
            self.skip_spaces();
        }
    }

    fn skip_spaces(&mut self) {
        loop {
            self.position += indent_length(self.rest());
            match self.byte() {
                Some(b' ' | b'\t'..=b'\r') => self.step(),
                _ => match self.wide_character() {
                    Some(character) if is_space(character) => self.position += character.len_utf8(),
                    _ => return,
                },
            }
        }
    }

    /// A Markdown fence counts as a comment, since listings are often copied with one.
    fn skip_comment(&mut self) -> bool {
        let is_comment = matches!(self.rest(), [b';', ..] | [b'`', b'`', b'`', ..]);
        if is_comment {
            let rest = self.rest().iter();
            self.position += rest.take_while(|byte| !matches!(byte, b'\n' | b'\r')).count();
        }
        is_comment
    }

    /// Passes one byte, counting lines. A CRLF is counted at its LF.
    fn step(&mut self) {
        let is_break =
            matches!(self.rest(), [b'\n' | b'\r', ..]) && !self.rest().starts_with(b"\r\n");
        self.line += u32::from(is_break);
        self.position += 1;
    }

    /// The next character, unless it is ASCII.
    fn wide_character(&self) -> Option<char> {
        self.byte().filter(|byte| !byte.is_ascii())?;
        self.source[self.position..].chars().next()
    }

    fn byte(&self) -> Option<u8> {
        self.source.as_bytes().get(self.position).copied()
    }

    fn rest(&self) -> &'a [u8] {
        &self.source.as_bytes()[self.position..]
    }
}

#[inline(always)]
fn ascii_word_length(bytes: &[u8]) -> usize {
    let is_end = |byte: &u8| !IN_WORD[usize::from(*byte)];
    // With a length that is known, the loop is unrolled and checks no bounds.
    let short = bytes.first_chunk::<32>().and_then(|start| start.iter().position(is_end));
    short.or_else(|| bytes.iter().position(is_end)).unwrap_or(bytes.len())
}

/// Counts the leading spaces at once, if they are no more than `spirv-dis` writes.
#[inline(always)]
fn indent_length(bytes: &[u8]) -> usize {
    let Some(&start) = bytes.first_chunk() else { return 0 };
    (u128::from_le_bytes(start) ^ u128::from_le_bytes([b' '; 16])).trailing_zeros() as usize / 8
}

/// Web pages leave no-break and zero-width spaces in text, and editors a byte-order mark.
fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}')
}

/// Which bytes are ASCII characters that continue a word.
static IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte as usize] =
            !matches!(byte, b'\t'..=b'\r' | b' ' | b';' | b'"' | b'=' | b'(' | b',' | b')');
        byte += 1_u8;
    }
    table
};
