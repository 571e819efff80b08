//! Prints the operands after an instruction's type.
//!
//! Words that no ordinary operand would assemble to, such as an unknown enumerant or a string that
//! is not UTF-8, are printed raw, as `!123`. An assembler stops following the grammar at the first
//! raw word, so the literals after it are raw too.

use spvlab_grammar::{Kind, Raw, instruction, string_bytes, string_words};

use super::{Line, Printer, TokenClass};
use crate::number::{Float, Number, write_unsigned};

impl Printer {
    pub(super) fn operands(&self, raw: &Raw, line: &mut Line) {
        let mut position = 0;
        let mut follows_grammar = true;
        while let Some(&kind) = line.kinds.get(position) {
            let rest = &raw.operands[position..];
            if kind.is_id() {
                self.id(TokenClass::Id, rest[0], line);
                position += 1;
                continue;
            }

            let length = match kind {
                Kind::LiteralString => string_words(rest).unwrap_or(rest.len()),
                Kind::LiteralContextDependentNumber => {
                    line.kinds[position..].iter().take_while(|&&next| next == kind).count()
                }
                _ => 1,
            };
            let words = &rest[..length];
            position += length;
            follows_grammar = follows_grammar && self.try_operand(raw, kind, words, line);
            if !follows_grammar {
                words.iter().for_each(|&word| raw_word(word, line));
            }
        }
    }

    /// Leaves the line as it was if the operand has no ordinary form.
    fn try_operand(&self, raw: &Raw, kind: Kind, words: &[u32], line: &mut Line) -> bool {
        let length = line.text.len();
        let mut class = None;
        let token =
            line.token(TokenClass::Literal, |out| class = self.write(raw, kind, words, out));
        if let Some(class) = class {
            token.class = class;
            return true;
        }
        line.tokens.pop();
        line.text.truncate(length);
        false
    }

    fn write(&self, raw: &Raw, kind: Kind, words: &[u32], out: &mut String) -> Option<TokenClass> {
        let mut named = |name: &str| {
            out.push_str(name);
            Some(TokenClass::Enumerant)
        };
        let format = match kind {
            Kind::LiteralString => return write_string(words, out).map(|()| TokenClass::String),
            Kind::LiteralInteger => Number::WORD,
            Kind::LiteralFloat => Number::Float(Float::SINGLE),
            Kind::LiteralContextDependentNumber => match raw.result_type {
                0 => Number::Integer(self.types.case(raw.operands[0])),
                result_type => self.types.number(result_type)?,
            },
            Kind::LiteralExtInstInteger => {
                match self.types.import(raw.operands[0])?.instruction(words[0]) {
                    Some(known) => return named(known.name),
                    None => Number::WORD,
                }
            }
            Kind::LiteralSpecConstantOpInteger => {
                let spec = instruction(words[0].try_into().ok()?)?;
                return named(spec.name.strip_prefix("Op").filter(|_| spec.can_be_embedded())?);
            }
            // The operands of `OpUnknown` are plain numbers.
            Kind::Unknown if raw.spec.is_none() => Number::WORD,
            _ => return write_enumerants(kind, words[0], out).map(|()| TokenClass::Enumerant),
        };
        format.write(words, out).map(|()| TokenClass::Literal)
    }
}

fn raw_word(word: u32, line: &mut Line) {
    line.token(TokenClass::Literal, |out| {
        out.push('!');
        write_unsigned(word, out);
    });
}

fn write_enumerants(kind: Kind, word: u32, out: &mut String) -> Option<()> {
    if word == 0 && kind.is_mask() {
        out.push_str(kind.enumerant(0).map_or("None", |empty| empty.name));
    }
    for (index, enumerant) in kind.enumerants_in(word).enumerate() {
        out.extend([if index == 0 { "" } else { "|" }, enumerant?.name]);
    }
    Some(())
}

fn write_string(words: &[u32], out: &mut String) -> Option<()> {
    let text = String::from_utf8(string_bytes(words).collect()).ok()?;
    let padding = words.last()? >> (text.len() % 4 * 8);
    if padding != 0 {
        return None;
    }
    out.push('"');
    for character in text.chars() {
        if matches!(character, '"' | '\\') {
            out.push('\\');
        }
        out.push(character);
    }
    out.push('"');
    Some(())
}
