//! Lines up the outputs of two runs.

use std::collections::BTreeMap;

use spvlab::protocol::{Output, Value};
use spvlab::run::{Data, Words};

use super::inputs::{entries, label, show};

const WORDS_IN_A_ROW: u32 = 4;

/// A word's place: its list, the numbers that order its entry, the entry's label, and its index.
type Place = (&'static str, [Option<u32>; 5], String, u32);

#[derive(Clone, Copy)]
struct Word<'a> {
    entry: &'a Words,
    position: usize,
}

/// A run that gave no result has no outputs, and then nothing is marked as different.
pub fn outputs(inputs: &Data, before: Option<&Data>, after: Option<&Data>) -> Vec<Output> {
    let is_comparable = before.is_some() && after.is_some();
    let (given, [old, new]) =
        (words(inputs), [before, after].map(|data| data.map(words).unwrap_or_default()));
    let mut places: Vec<&Place> = old.keys().chain(new.keys()).collect();
    places.sort();
    places.dedup();

    let value = |&place: &&Place| {
        let [before, after] = [&old, &new].map(|words| words.get(place).copied());
        // A word that a run did not write still holds what it was given.
        let [was, is] = [before, after].map(|word| word.or_else(|| given.get(place).copied()));
        let differs = is_comparable && was.is_some_and(|was| !was.allows(is));
        let [before, after] =
            [before, after].map(|word| word.map_or("unwritten".into(), Word::text));
        Value { before, after, differs }
    };
    let share_a_row = |one: &&Place, next: &&Place| {
        (&one.2, one.3 + 1) == (&next.2, next.3) && !next.3.is_multiple_of(WORDS_IN_A_ROW)
    };
    let rows = places.chunk_by(share_a_row).map(|row| {
        let (_, _, label, index) = row[0];
        let label = if *index == 0 { label.clone() } else { format!("{label}, word {index}") };
        Output { label, values: row.iter().map(value).collect() }
    });

    let [old_effects, new_effects] =
        [before, after].map(|data| data.map_or(&[][..], |data| &data.effects));
    let effects = (0..old_effects.len().max(new_effects.len())).map(|index| {
        let [was, is] = [old_effects, new_effects].map(|effects| effects.get(index));
        let [before, after] = [was, is].map(|effect| {
            effect.map_or("none".into(), |effect| {
                format!("{effect} (invocation {})", effect.invocation)
            })
        });
        let values = vec![Value { before, after, differs: is_comparable && was != is }];
        Output { label: format!("side effect {}", index + 1), values }
    });
    rows.chain(effects).collect()
}

fn words(data: &Data) -> BTreeMap<Place, Word<'_>> {
    let mut words = BTreeMap::new();
    for (list, entry) in entries(data) {
        let numbers = [entry.set, entry.binding, entry.location, entry.element, entry.invocation];
        let label = label(list, &Words { offset: None, ..entry.clone() });
        for (position, index) in (0..entry.words.len()).zip(entry.offset.unwrap_or(0) / 4..) {
            words.insert((list, numbers, label.clone(), index), Word { entry, position });
        }
    }
    words
}

impl Word<'_> {
    fn text(self) -> String {
        if self.is_in(&self.entry.undefined) {
            "undefined".into()
        } else {
            show(self.entry, self.position)
        }
    }

    /// What was undefined may become anything, and one NaN another.
    fn allows(self, later: Option<Word>) -> bool {
        let is_nan =
            |word: Word| word.is_in(&word.entry.floats) && f32::from_bits(word.bits()).is_nan();
        let is_kept = |later: Word| {
            !later.is_in(&later.entry.undefined)
                && (later.bits() == self.bits() || is_nan(self) && is_nan(later))
        };
        self.is_in(&self.entry.undefined) || later.is_some_and(is_kept)
    }

    fn bits(self) -> u32 {
        self.entry.words[self.position]
    }

    fn is_in(self, positions: &[u32]) -> bool {
        positions.binary_search(&(self.position as u32)).is_ok()
    }
}
