//! A whole module as text.

use std::iter::repeat_n;

use spvlab_grammar::{BinaryError, Header, instructions};

use crate::types::Types;
use crate::{Line, Names, Printer, TokenClass, header};

/// Where `spirv-dis` starts the opcodes.
const OPCODE_COLUMN: usize = 15;

/// The flags of `spirv-dis` with the same names.
#[derive(Clone, Copy, Debug, Default)]
pub struct DisassembleOptions {
    /// Show every id as its number.
    pub raw_id: bool,
    pub no_header: bool,
    pub no_indent: bool,
    /// Colour the tokens with a terminal's escape codes.
    pub color: bool,
}

/// Prints a module, which need not be valid. Ids that `names` lacks get friendly names.
pub fn disassemble(
    words: &[u32],
    names: &Names,
    options: &DisassembleOptions,
) -> Result<String, BinaryError> {
    let header = Header::read(words)?;
    let mut printer = if options.raw_id { Printer::with_raw_ids() } else { Printer::new(names) };
    printer.observe_module(words)?;
    // An assembler knows only the types above a literal, so the listing must rely on no others.
    printer.types = Types::default();

    let mut out = if options.no_header { String::new() } else { header::write(&header) };
    let body_start = out.len();
    out.reserve(words.len() * 12);
    let mut line = Line::default();
    let mut hides_ids = false;
    for raw in instructions(words) {
        let raw = raw?.with_newer_layout();
        printer.print(&raw, &mut line)?;
        printer.types.observe(&raw);
        hides_ids |= line.may_hide_ids();
        // Names would be given new numbers when assembled, and the raw words would not follow.
        if hides_ids && !options.raw_id {
            return disassemble(words, names, &DisassembleOptions { raw_id: true, ..*options });
        }
        write_line(&line, options, &mut out);
    }
    if hides_ids {
        out.insert_str(body_start, &format!("{}\n", header::FIXED_IDS));
    }
    Ok(out)
}

fn write_line(line: &Line, options: &DisassembleOptions, out: &mut String) {
    if !options.no_indent {
        let opcode = line.tokens.iter().find(|token| token.class == TokenClass::Opcode);
        let before_opcode = line.text[..opcode.map_or(0, |it| it.range.start)].chars().count();
        out.extend(repeat_n(' ', OPCODE_COLUMN.saturating_sub(before_opcode)));
    }
    if options.color {
        write_colored(line, out);
    } else {
        out.push_str(&line.text);
    }
    out.push('\n');
}

fn write_colored(line: &Line, out: &mut String) {
    let mut written = 0;
    for token in &line.tokens {
        let color = match token.class {
            TokenClass::Result => "\x1b[34m",
            TokenClass::Id => "\x1b[33m",
            TokenClass::Literal => "\x1b[31m",
            TokenClass::String => "\x1b[32m",
            TokenClass::Opcode | TokenClass::Enumerant => continue,
        };
        out.extend([&line.text[written..token.range.start], color, line.text_of(token), "\x1b[0m"]);
        written = token.range.end;
    }
    out.push_str(&line.text[written..]);
}
