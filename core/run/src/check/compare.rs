//! Finds the first output of a later run that an earlier run does not allow.
//!
//! What was undefined may become anything. What was defined must stay so, with the same bits.

use super::Difference;
use crate::machine::{Effect, Outcome};
use crate::program::Entry;
use crate::world::{Place, PortName, Word, World};
use crate::{Data, SideEffect};

/// The inputs are left for the caller to fill in.
pub fn difference(
    output: String,
    before: impl Into<String>,
    after: impl Into<String>,
) -> Difference {
    Difference {
        inputs: Data::default(),
        output,
        before: before.into(),
        after: after.into(),
        ulps: None,
    }
}

/// `entry` is the one that gave `before`.
pub fn compare(entry: &Entry, before: &Outcome, after: &Outcome) -> Option<Difference> {
    let stray_read = || {
        let read = after.stray_read.as_ref().filter(|_| before.stray_read.is_none())?;
        Some(undefined_behaviour(read))
    };
    effects(&before.effects, &after.effects)
        .or_else(|| words(&before.world, &after.world))
        .or_else(|| overridden_default(entry, &after.world))
        .or_else(stray_read)
}

/// An output that is written on some paths is undefined on the others, so only "never" counts.
fn overridden_default(entry: &Entry, after: &World) -> Option<Difference> {
    let overrides = after.all_words().filter(|&(place, _, word)| {
        matches!(place, Place::Output { name, .. } if entry.leaves_to_default(name))
            && word.defined_bits() != 0
    });
    let (place, index, word) = overrides.min_by_key(|&(place, index, _)| (place, index))?;
    Some(difference(place.describe(index), "left to its default", show(word)))
}

pub fn undefined_behaviour(fault: &str) -> Difference {
    difference("the behaviour".into(), "defined", format!("{}: {fault}", Difference::UNDEFINED))
}

/// How many outputs a later run must match.
pub fn defined_outputs(outcome: &Outcome) -> usize {
    let is_output = |word: &&Word| word.writer.is_some() && word.defined_bits() != 0;
    outcome.effects.len() + outcome.world.words.values().filter(is_output).count()
}

fn effects(before: &[Effect], after: &[Effect]) -> Option<Difference> {
    let allows = |old: &Effect, new: &Effect| {
        let mut operands = old.operands.iter().zip(&new.operands);
        (old.invocation, old.key, old.operands.len())
            == (new.invocation, new.key, new.operands.len())
            && operands.all(|(old, new)| old.undefined || !new.undefined && old.bits == new.bits)
    };
    let agreed = before.iter().zip(after).take_while(|(old, new)| allows(old, new)).count();
    let pair = [before.get(agreed), after.get(agreed)];
    let invocation = pair.iter().flatten().map(|effect| effect.invocation).min()?;
    let number =
        1 + before[..agreed].iter().filter(|effect| effect.invocation == invocation).count();
    let [old, new] = pair.map(|effect| match effect {
        Some(effect) if effect.invocation == invocation => SideEffect::from(effect).to_string(),
        _ => "absent".into(),
    });
    Some(difference(format!("side effect {number} of invocation {invocation}"), old, new))
}

fn words(before: &World, after: &World) -> Option<Difference> {
    let names = |world: &World, name| world.find(Place::Input { name, invocation: None }).is_some();
    // A word that a run did not touch is as the other run found it.
    let counterpart = |world: &World, place: Place, index: u32, other: Word| {
        let untouched = match place {
            // A payload that a module leaves out goes back as it came.
            Place::Output { name: name @ PortName::Payload(_), .. } if !names(world, name) => {
                let input = Place::Input { name, invocation: None };
                before.word(input, index).or(after.word(input, index)).unwrap_or(Word::UNDEFINED)
            }
            Place::Output { .. } => Word::UNDEFINED,
            _ => Word { is_float: other.is_float, ..Word::new(other.initial) },
        };
        world.word(place, index).unwrap_or(untouched)
    };
    let written = |(.., word): &(Place, u32, Word)| word.writer.is_some();
    let old = before
        .all_words()
        .filter(written)
        .map(|(place, index, old)| (place, index, old, counterpart(after, place, index, old)));
    let new = after
        .all_words()
        .filter(written)
        .map(|(place, index, new)| (place, index, counterpart(before, place, index, new), new));
    let differing = old.chain(new).filter(|(.., old, new)| {
        old.defined_bits() & ((old.value ^ new.value) | !new.defined_bits()) != 0
    });
    let (place, index, old, new) = differing.min_by_key(|&(place, index, ..)| (place, index))?;
    let becomes_undefined = old.defined_bits() & !new.defined_bits() != 0;
    let after = if becomes_undefined { Difference::UNDEFINED.into() } else { show(new) };
    let ulps = ulps(old, new).filter(|_| !becomes_undefined);
    Some(Difference { ulps, ..difference(place.describe(index), show(old), after) })
}

fn show(word: Word) -> String {
    match word.is_float {
        true => format!("{:?} ({:#010x})", f32::from_bits(word.value), word.value),
        false => format!("{} ({:#010x})", word.value, word.value),
    }
}

fn ulps(old: Word, new: Word) -> Option<u32> {
    let rank = |word: Word| {
        let magnitude = (word.value & !(1 << 31)) as i32;
        let is_finite = word.is_float && f32::from_bits(word.value).is_finite();
        is_finite.then_some(if word.value >> 31 == 0 { magnitude } else { -magnitude })
    };
    Some(rank(old)?.abs_diff(rank(new)?))
}
