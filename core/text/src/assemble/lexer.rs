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
        Lexer { next: cursor.token(), cursor, previous: Span::default(), lost_the_rest: false }
    }

    pub fn take(&mut self) -> Token<'a> {
        self.previous = self.next.span;
        self.lost_the_rest |= self.next.shape == Shape::UnclosedString;
        std::mem::replace(&mut self.next, self.cursor.token())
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

    /// Starts at a token, and stops at the next.
    #[inline(always)]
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

    #[inline(always)]
    fn word(&mut self) -> Shape {
        loop {
            let rest = self.rest();
            self.position += rest.iter().take_while(|&&byte| IN_WORD[usize::from(byte)]).count();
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

    #[inline(always)]
    fn skip_blanks(&mut self) {
        // Nearly every token is followed by one space or one line break, and then an indent.
        if let Some(byte @ (b' ' | b'\n')) = self.byte() {
            self.position += 1;
            self.line += u32::from(byte == b'\n');
            self.skip_indent();
        }
        if !self.byte().is_some_and(|byte| byte.is_ascii_graphic() && !matches!(byte, b';' | b'`'))
        {
            self.skip_spaces_and_comments();
        }
    }

    #[inline(always)]
    fn skip_indent(&mut self) {
        while let Some(&chunk) = self.rest().first_chunk() {
            let spaces = (u64::from_le_bytes(chunk) ^ 0x2020_2020_2020_2020).trailing_zeros() / 8;
            self.position += spaces as usize;
            if spaces < 8 {
                return;
            }
        }
    }

    fn skip_spaces_and_comments(&mut self) {
        self.skip_spaces();
        while self.skip_comment() {
            self.skip_spaces();
        }
    }

    fn skip_spaces(&mut self) {
        loop {
            self.skip_indent();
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
