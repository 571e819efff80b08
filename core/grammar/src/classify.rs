//! Tells an instruction's operand words apart.

use std::iter::repeat_n;

use crate::{BinaryError, Cause, ExtSet, Kind, OperandSpec, Quantifier, Raw};
use crate::{instruction, string_words};

/// The two facts about earlier instructions that the layout of a later one depends on.
pub trait Context {
    /// How many words each case of an `OpSwitch` on this value takes.
    fn literal_words(&self, switch_selector: u32) -> usize;
    /// The set that this `OpExtInstImport` names.
    fn ext_set(&self, import: u32) -> ExtSet;
}

/// Appends one kind for each word of `raw.operands`, or nothing on an error.
///
/// Pairs are split: a phi has only `IdRef`s, and a switch's cases are
/// `LiteralContextDependentNumber`s. The words that follow an opcode, enumerant, mask bit or
/// semantic extended instruction that the grammar lacks are `Unknown`.
#[inline]
pub fn classify(
    raw: &Raw,
    context: &impl Context,
    kinds: &mut Vec<Kind>,
) -> Result<(), BinaryError> {
    let words = raw.operands;
    let Some(spec) = raw.spec else {
        kinds.extend(repeat_n(Kind::Unknown, words.len()));
        return Ok(());
    };

    // Most instructions are a fixed number of ids, and most others start so.
    let leading = usize::from(spec.leading_ids).min(words.len());
    let name = spec.name;
    let start = kinds.len();
    for &word in &words[..leading] {
        if word == 0 {
            kinds.truncate(start);
            return Err(Cause::ZeroId { name }.at(raw.offset));
        }
        kinds.push(Kind::IdRef);
    }
    let rest = &spec.operands[leading..];
    if leading == words.len() && rest.first().is_none_or(|it| it.quantifier != Quantifier::One) {
        return Ok(());
    }

    let mut walk = Walk { name, words, position: leading, context, kinds };
    walk.whole(rest).map_err(|cause| {
        kinds.truncate(start);
        cause.at(raw.offset)
    })
}

/// Recursion here follows the grammar, not the input, and is at most three levels deep.
struct Walk<'a, C> {
    name: &'static str,
    words: &'a [u32],
    position: usize,
    context: &'a C,
    kinds: &'a mut Vec<Kind>,
}

enum Stop {
    /// The layout of the remaining words can't be known.
    Unknown,
    Refused(Cause),
}

impl<C: Context> Walk<'_, C> {
    fn whole(&mut self, operands: &[OperandSpec]) -> Result<(), Cause> {
        match self.operands(operands) {
            Ok(()) if self.left() == 0 => Ok(()),
            Ok(()) => Err(Cause::SurplusOperands { name: self.name, count: self.left() }),
            Err(Stop::Refused(cause)) => Err(cause),
            Err(Stop::Unknown) => {
                self.kinds.extend(repeat_n(Kind::Unknown, self.left()));
                Ok(())
            }
        }
    }

    fn operands(&mut self, operands: &[OperandSpec]) -> Result<(), Stop> {
        for operand in operands {
            match operand.quantifier {
                Quantifier::One => self.operand(operand.kind)?,
                _ if self.left() == 0 => {}
                Quantifier::ZeroOrOne => self.operand(operand.kind)?,
                Quantifier::ZeroOrMore => self.repeated(operand.kind)?,
            }
        }
        Ok(())
    }

    fn repeated(&mut self, kind: Kind) -> Result<(), Stop> {
        while self.left() > 0 {
            self.operand(kind)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn operand(&mut self, kind: Kind) -> Result<(), Stop> {
        if kind.is_id() || kind == Kind::LiteralInteger {
            return self.word(kind).map(drop);
        }
        self.compound(kind)
    }

    fn compound(&mut self, kind: Kind) -> Result<(), Stop> {
        match kind {
            Kind::LiteralString => {
                let count = string_words(&self.words[self.position..]);
                if count.is_none() && self.left() > 0 {
                    return Err(Stop::Refused(Cause::UnterminatedString { name: self.name }));
                }
                self.run(kind, count.unwrap_or(1))
            }
            Kind::LiteralContextDependentNumber => self.run(kind, self.left().max(1)),
            Kind::LiteralExtInstInteger => self.extended_instruction(),
            Kind::LiteralSpecConstantOpInteger => self.constant_operation(),
            Kind::PairIdRefIdRef => self.pair(Kind::IdRef),
            Kind::PairIdRefLiteralInteger => self.pair(Kind::LiteralInteger),
            Kind::PairLiteralIntegerIdRef => {
                let count = self.context.literal_words(self.words[0]);
                self.run(Kind::LiteralContextDependentNumber, count)?;
                self.word(Kind::IdRef).map(drop)
            }
            _ if kind.is_enumerated() => {
                for enumerant in kind.enumerants_in(self.word(kind)?) {
                    self.operands(enumerant.ok_or(Stop::Unknown)?.parameters)?;
                }
                Ok(())
            }
            _ => self.word(kind).map(drop),
        }
    }

    fn pair(&mut self, second: Kind) -> Result<(), Stop> {
        self.word(Kind::IdRef)?;
        self.word(second).map(drop)
    }

    fn extended_instruction(&mut self) -> Result<(), Stop> {
        let number = self.word(Kind::LiteralExtInstInteger)?;
        let set = self.context.ext_set(self.words[0]);
        if set.is_non_semantic() {
            return self.repeated(Kind::IdRef);
        }
        self.operands(set.instruction(number).ok_or(Stop::Unknown)?.parameters)?;
        // The core grammar lets any ids follow, but the set's own grammar has the last word.
        match self.left() {
            0 => Ok(()),
            count => Err(Stop::Refused(Cause::SurplusOperands { name: self.name, count })),
        }
    }

    fn constant_operation(&mut self) -> Result<(), Stop> {
        let opcode = self.word(Kind::LiteralSpecConstantOpInteger)?;
        let spec = u16::try_from(opcode).ok().and_then(instruction);
        self.operands(spec.filter(|spec| spec.can_be_embedded()).ok_or(Stop::Unknown)?.operands)
    }

    #[inline(always)]
    fn word(&mut self, kind: Kind) -> Result<u32, Stop> {
        let name = self.name;
        match self.words.get(self.position) {
            None => Err(Stop::Refused(Cause::MissingOperand { name, kind })),
            Some(0) if kind.is_id() => Err(Stop::Refused(Cause::ZeroId { name })),
            Some(&word) => {
                self.kinds.push(kind);
                self.position += 1;
                Ok(word)
            }
        }
    }

    fn run(&mut self, kind: Kind, count: usize) -> Result<(), Stop> {
        if count > self.left() {
            return Err(Stop::Refused(Cause::MissingOperand { name: self.name, kind }));
        }
        self.kinds.extend(repeat_n(kind, count));
        self.position += count;
        Ok(())
    }

    fn left(&self) -> usize {
        self.words.len() - self.position
    }
}
