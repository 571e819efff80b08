//! Reads operands, as the grammar says. Recursion follows the grammar, not the input.

use std::borrow::Cow;

use spvlab_grammar::{Enumerant, Kind, OperandSpec, Quantifier};
use spvlab_grammar::{all_instructions, encode_string, instruction_named};

use super::fault::quote;
use super::lexer::{Shape, Token};
use super::{Fault, Parser};
use crate::number::{Float, Number, parse_unsigned};
use crate::{Span, closest};

/// A message lists the enumerants of a kind that has no more than this.
const MOST_LISTED: usize = 8;

impl<'a> Parser<'a> {
    pub(super) fn operands(&mut self, operands: &[OperandSpec]) -> Result<(), Fault> {
        for &OperandSpec { kind, quantifier } in operands {
            match quantifier {
                Quantifier::One => self.operand(kind)?,
                Quantifier::ZeroOrOne if self.has_optional(kind) => self.operand(kind)?,
                Quantifier::ZeroOrOne => {}
                Quantifier::ZeroOrMore => {
                    while self.has_optional(kind) {
                        self.operand(kind)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// A new line that starts with a stray word is more likely a misspelt opcode than an operand.
    fn has_optional(&self, kind: Kind) -> bool {
        let next = &self.lexer.next;
        let is_stray = || {
            next.text.starts_with(|first: char| first.is_ascii_alphabetic())
                && next.text.split('|').all(|name| enumerant(kind, name).is_none())
        };
        self.follows_grammar && !next.ends_instruction() && !(next.is_first_on_line && is_stray())
    }

    #[inline(always)]
    pub(super) fn operand(&mut self, kind: Kind) -> Result<(), Fault> {
        let next = &self.lexer.next;
        let is_id = next.shape == Shape::Word && next.text.starts_with('%');
        if is_id && kind.is_id() && self.follows_grammar {
            return self.ids.push(self.lexer.take(), &mut self.words);
        }
        self.any_operand(kind)
    }

    fn any_operand(&mut self, kind: Kind) -> Result<(), Fault> {
        let (first, second) = match kind {
            _ if !self.follows_grammar => return Ok(()),
            Kind::PairIdRefIdRef => (Kind::IdRef, Kind::IdRef),
            Kind::PairIdRefLiteralInteger => (Kind::IdRef, Kind::LiteralInteger),
            Kind::PairLiteralIntegerIdRef => (Kind::LiteralContextDependentNumber, Kind::IdRef),
            _ => return self.single(kind),
        };
        self.any_operand(first)?;
        self.any_operand(second)
    }

    fn single(&mut self, kind: Kind) -> Result<(), Fault> {
        let before = self.lexer.previous;
        let token = self.take_operand(|| describe(kind))?;
        match kind {
            _ if token.text.starts_with('!') => self.raw_word(token),
            _ if kind.is_id() => self.ids.push(token, &mut self.words),
            Kind::LiteralString => self.string(token),
            Kind::LiteralInteger => self.number(Number::WORD, token),
            Kind::LiteralFloat => self.number(Number::Float(Float::SINGLE), token),
            Kind::LiteralContextDependentNumber => self.typed_number(token, before),
            Kind::LiteralExtInstInteger => self.extended_instruction(token, before),
            Kind::LiteralSpecConstantOpInteger => self.constant_operation(token),
            _ => self.enumerants(kind, token),
        }
    }

    #[inline(always)]
    pub(super) fn take_operand(
        &mut self,
        what: impl Fn() -> &'static str,
    ) -> Result<Token<'a>, Fault> {
        if self.lexer.next.ends_instruction() {
            let message = format!("{} needs another operand after this: {}", self.name, what());
            return Err(Fault::new(self.lexer.previous, message));
        }
        Ok(self.lexer.take())
    }

    /// Reads the rest of an instruction with no grammar: any ids, numbers, strings and raw words.
    pub(super) fn free_operands(&mut self) -> Result<(), Fault> {
        while !self.lexer.next.ends_instruction() {
            self.free_operand()?;
        }
        Ok(())
    }

    pub(super) fn free_operand(&mut self) -> Result<(), Fault> {
        let token = self.lexer.take();
        match token.text.as_bytes() {
            [b'!', ..] => self.raw_word(token),
            [b'%', ..] => self.ids.push(token, &mut self.words),
            [b'"', ..] => self.string(token),
            _ => self.number(Number::guess(token.text), token),
        }
    }

    pub(super) fn raw_word(&mut self, token: Token) -> Result<(), Fault> {
        let word = parse_unsigned(&token.text[1..]).ok().and_then(|it| u32::try_from(it).ok());
        self.words.push(word.ok_or_else(|| Fault::expected("`!` and a 32-bit number", token))?);
        self.follows_grammar = false;
        Ok(())
    }

    fn number(&mut self, format: Number, token: Token) -> Result<(), Fault> {
        let outcome = format.parse(token.text, &mut self.words);
        outcome.map_err(|why| Fault::new(token.span, format!("{}: {why}", quote(token.text))))
    }

    /// The value of a constant, which follows its type, or a case of a switch.
    fn typed_number(&mut self, token: Token, before: Span) -> Result<(), Fault> {
        let first_operand = self.words[self.start + 1];
        if self.name == "OpSwitch" {
            return self.number(Number::Integer(self.types.case(first_operand)), token);
        }
        match self.types.number(first_operand) {
            Some(format) => self.number(format, token),
            None => Err(self.wrong_id(before, "an integer or float type")),
        }
    }

    fn wrong_id(&self, span: Span, wanted: &str) -> Fault {
        let id = &self.source[span.start..span.end];
        Fault::new(span, format!("{} must be {wanted} that is defined above", quote(id)))
            .suggesting(self.ids.nearest(id.trim_start_matches('%')))
    }

    fn string(&mut self, token: Token) -> Result<(), Fault> {
        let body = match token.shape {
            Shape::String => &token.text[1..token.text.len() - 1],
            Shape::UnclosedString => {
                return Err(Fault::new(token.span, "this string is never closed"));
            }
            _ => return Err(Fault::expected("a string in double quotes", token)),
        };
        if body.contains('\0') {
            return Err(Fault::new(token.span, "a string can't hold a zero byte"));
        }
        let body = if self.has_crlf { body.replace("\r\n", "\n").into() } else { Cow::from(body) };
        encode_string(&unescape(&body), &mut self.words);
        Ok(())
    }

    fn extended_instruction(&mut self, token: Token, before: Span) -> Result<(), Fault> {
        let set = self.words.last().and_then(|&import| self.types.import(import));
        let set = set.ok_or_else(|| self.wrong_id(before, "an OpExtInstImport"))?;
        let Some(known) = set.instruction_named(token.text) else {
            if !token.text.starts_with(|first: char| first.is_ascii_digit()) {
                return Err(unknown_name("extended instruction", token, set.instructions()));
            }
            self.follows_grammar = false;
            return self.number(Number::WORD, token);
        };
        self.words.push(known.value);
        self.name = known.name;
        // A later revision of a non-semantic set may add operands, but only ids.
        if set.is_non_semantic() {
            return Ok(());
        }
        self.operands(known.parameters)?;
        self.finish_operands()
    }

    fn constant_operation(&mut self, token: Token) -> Result<(), Fault> {
        let spec = instruction_named(&format!("Op{}", token.text));
        let Some(spec) = spec.filter(|spec| spec.can_be_embedded()) else {
            let operations = all_instructions().iter().filter(|spec| spec.can_be_embedded());
            let nearest = closest(token.text, operations.map(|spec| &spec.name[2..]));
            return Err(Fault::expected("an operation, such as `IAdd`", token).suggesting(nearest));
        };
        self.words.push(spec.op as u32);
        self.operands(spec.operands)
    }

    fn enumerants(&mut self, kind: Kind, token: Token) -> Result<(), Fault> {
        let mut word = 0;
        let mut start = token.span.start;
        for text in token.text.split(|character| character == '|' && kind.is_mask()) {
            let part = Token {
                text,
                span: Span { start, end: start + text.len(), ..token.span },
                ..token
            };
            let value = enumerant(kind, text);
            word |= value.ok_or_else(|| unknown_name(kind.name(), part, kind.enumerants()))?;
            start += text.len() + 1;
        }
        self.words.push(word);
        kind.enumerants_in(word).flatten().try_for_each(|it| self.operands(it.parameters))
    }
}

fn enumerant(kind: Kind, name: &str) -> Option<u32> {
    let empty_mask = || (kind.is_mask() && name == "None").then_some(0);
    kind.enumerant_named(name).map(|enumerant| enumerant.value).or_else(empty_mask)
}

fn unknown_name(what: &str, token: Token, known: &[Enumerant]) -> Fault {
    let names = known.iter().map(|enumerant| enumerant.name);
    let value = parse_unsigned(token.text).ok();
    let by_value = known.iter().find(|it| Some(it.value.into()) == value).map(|it| it.name);
    let suggestion = by_value.or_else(|| closest(token.text, names.clone()));

    let mut message = format!("unknown {what} {}", quote(token.text));
    if suggestion.is_none() && (1..=MOST_LISTED).contains(&known.len()) {
        message += &format!(": the choices are {}", Vec::from_iter(names).join(", "));
    }
    Fault::new(token.span, message).suggesting(suggestion)
}

fn describe(kind: Kind) -> &'static str {
    match kind {
        _ if kind.is_id() => "an id",
        _ if kind.is_enumerated() => kind.name(),
        Kind::LiteralString => "a string",
        Kind::LiteralExtInstInteger => "the name of an extended instruction",
        Kind::LiteralSpecConstantOpInteger => "an operation without its `Op`, such as `IAdd`",
        _ => "a number",
    }
}

/// A backslash stands for the character after it, whatever that is.
fn unescape(body: &str) -> Cow<'_, str> {
    if !body.contains('\\') {
        return body.into();
    }
    let mut escaped = false;
    let kept = body.chars().filter(|&character| {
        escaped = character == '\\' && !escaped;
        !escaped
    });
    kept.collect()
}
