//! Puts a mismatch into words, with the name and the type that the first module gives the output.

use super::mismatch::{EffectNumber, Mismatch, Outcomes, Output, ulps};
use crate::check::{Difference, DifferenceKind, Written};
use crate::fields::{self, Declared, Interface, Number};
use crate::world::{Place, Word};

/// `interface` is that of the first module.
pub fn describe(
    mismatch: &Mismatch,
    outcomes: Outcomes,
    interface: impl FnOnce() -> Option<Interface>,
) -> Difference {
    let (kind, written) = (mismatch.gravity.kind, outcomes.written());
    let mut difference = match mismatch.output {
        Output::Behaviour => {
            let fault = outcomes.new_fault().unwrap_or_default();
            let now = format!("{}: {fault}", Difference::UNDEFINED);
            Difference::new(kind, "the behaviour", "defined", now)
        }
        Output::Effect(number) => effect(outcomes, number),
        Output::Operand(number, _) => {
            let ulps = mismatch.float.filter(|_| mismatch.ulps != u64::MAX);
            Difference { ulps: ulps.map(|_| saturated(mismatch.ulps)), ..effect(outcomes, number) }
        }
        Output::Word(place, index) => scalar(written, place, 4 * index, interface()),
        Output::Scalar { place, offset, .. } => scalar(written, place, offset, interface()),
        Output::Default(place, index) => {
            let [_, word] = written.pair(place, index);
            let now = show(undeclared(word), word.value.into());
            Difference::new(kind, place.describe(index), "left to its default", now)
        }
    };
    if !mismatch.gravity.is_defined {
        difference.before += ", by way of a function outside its domain";
    }
    difference
}

fn effect(outcomes: Outcomes, number: EffectNumber) -> Difference {
    let [old, new] =
        outcomes.effects(number).map(|effect| effect.map_or("absent".into(), ToString::to_string));
    let output = format!("side effect {} of invocation {}", number.ordinal + 1, number.invocation);
    Difference::new(DifferenceKind::SideEffect, output, old, new)
}

/// Of the scalars in a word that reach past `start`, in bytes, the first that differs.
fn scalar(written: Written, place: Place, start: u32, interface: Option<Interface>) -> Difference {
    let index = start / 4;
    let [old, _] = written.pair(place, index);
    let values = |offset, number: Number| written.comparable(place, offset, number.bytes());
    // Where variables of several types share a binding, the access tells which was meant.
    let is_the_difference = |scalar: &Declared| {
        let [was, is] = values(scalar.offset, scalar.number);
        let fits = scalar.offset + scalar.number.bytes() > start
            && old.is_float == (scalar.number == Number::Float(32));
        fits && was.is_some() && was != is
    };
    let declared = interface.map(|it| fields::scalars_in(&it, written.0[0], place, index));
    let (field, offset, number, [was, is]) =
        match declared.into_iter().flatten().find(is_the_difference) {
            Some(Declared { label, offset, number, .. }) => {
                (Some(label), offset, number, values(offset, number))
            }
            None => {
                let ([was, is], words) = (written.cells(place, index), written.pair(place, index));
                let stays = was.definedness == is.definedness;
                let values = [Some(old.value.into()), stays.then_some(words[1].value.into())];
                (None, 4 * index, undeclared(old), values)
            }
        };
    let output = match offset % 4 {
        0 => place.describe(offset / 4),
        byte => format!("{}, byte {byte}", place.describe(offset / 4)),
    };
    // A store that is lost leaves the input's value, which must not pass for a result.
    let is_stored =
        written.0.map(|world| world.word(place, index).is_some_and(|it| it.writer.is_some()));
    let [before, after] = [(was, is_stored[0]), (is, is_stored[1])].map(|side| match side {
        (None, _) => Difference::UNDEFINED.into(),
        (Some(bits), true) => show(number, bits),
        (Some(bits), false) => format!("left unwritten at {}", show(number, bits)),
    });
    let ulps = match (number, was, is) {
        (Number::Float(width), Some(was), Some(is)) => ulps(was, is, width).map(saturated),
        _ => None,
    };
    Difference { field, ulps, ..Difference::new(DifferenceKind::Value, output, before, after) }
}

fn undeclared(word: Word) -> Number {
    if word.is_float { Number::Float(32) } else { Number::Unsigned(32) }
}

fn show(number: Number, bits: u64) -> String {
    let value = if number.is_nan(bits) { "NaN".into() } else { number.show(bits) };
    format!("{value} ({bits:#0digits$x})", digits = 2 + 2 * number.bytes() as usize)
}

fn saturated(ulps: u64) -> u32 {
    ulps.try_into().unwrap_or(u32::MAX)
}
