//! Decides a listing's rows: unchanged runs are folded, and reasons follow their changes.

use std::ops::Range;

use spvlab_ir::{BlockKind, Why};
use spvlab_protocol::{Change, Form, Handle, Listing, Row, Rows};

use super::{Diff, Entry, Side, clip, handle};
use crate::timeline::Timeline;

/// How many unchanged lines stay on each side of a change.
const CONTEXT: usize = 3;
/// A shorter run takes little more room than its fold would.
const SHORTEST_FOLD: usize = 4;
pub(super) const MAX_LINE_LENGTH: usize = 2000;

/// The rows of one listing, not yet printed.
pub struct Outline {
    form: Form,
    pub(super) slots: Vec<Slot>,
}

pub(super) enum Slot {
    Entry(usize),
    Reason { pass: usize, why: Why },
    Fold(Range<usize>),
}

impl Diff {
    pub fn outline(&self, timeline: &Timeline, listing: &Listing) -> Outline {
        let form = listing.form;
        if form == Form::Whole {
            let is_there = |&index: &usize| {
                !matches!(self.entries[index].change, Change::Removed | Change::MovedAway)
            };
            return Outline {
                form,
                slots: (0..self.entries.len()).filter(is_there).map(Slot::Entry).collect(),
            };
        }

        let unfolded: Vec<usize> =
            listing.unfolded.iter().filter_map(|&inst| self.entry_index(inst)).collect();
        let reasons = if listing.reasons { self.place_reasons(timeline) } else { Vec::new() };
        let mut reasons = reasons.into_iter().peekable();
        let mut slots = Vec::new();
        let mut start = 0;
        let is_same = |entry: &Entry| entry.change == Change::Same;
        for run in self.entries.chunk_by(|one, next| is_same(one) && is_same(next)) {
            let end = start + run.len();
            let fold = (if start == 0 { 0 } else { start + CONTEXT })
                ..(if end == self.entries.len() { end } else { end.saturating_sub(CONTEXT) });
            if fold.len() >= SHORTEST_FOLD && !unfolded.iter().any(|index| fold.contains(index)) {
                slots.extend((start..fold.start).map(Slot::Entry));
                start = fold.end;
                slots.push(Slot::Fold(fold));
            }
            slots.extend((start..end).map(Slot::Entry));
            while let Some((_, reason)) = reasons.next_if(|&(after, _)| after < end) {
                slots.push(reason);
            }
            start = end;
        }
        Outline { form, slots }
    }

    /// Prints a window of `outline`: `range`, or as many rows around the instruction `around`.
    pub fn rows(
        &self,
        timeline: &Timeline,
        outline: &Outline,
        range: Range<usize>,
        around: Option<Handle>,
    ) -> Rows {
        let total = outline.slots.len();
        let found = around.and_then(|inst| self.entry_index(inst)).and_then(|wanted| {
            outline
                .slots
                .iter()
                .position(|slot| matches!(slot, &Slot::Entry(index) if index == wanted))
        });
        // A window that starts at the top has lost its spare rows above, so it is doubled.
        let window =
            found.map_or(range.clone(), |row| row.saturating_sub(range.len())..row + range.len());
        let first = window.start.min(total.saturating_sub(window.len()));
        let slots = &outline.slots[first..window.end.clamp(first, total)];
        let rows = slots.iter().map(|slot| self.row(timeline, outline.form, slot)).collect();
        Rows { total, first, rows, found, counts: self.counts }
    }

    fn row(&self, timeline: &Timeline, form: Form, slot: &Slot) -> Row {
        let entry = match slot {
            &Slot::Entry(index) => &self.entries[index],
            Slot::Reason { pass, why } => return Row::Reason(timeline.explain(*pass, why)),
            Slot::Fold(run) => {
                let first = handle(self.entries[run.start].inst);
                return Row::Fold { first, count: run.len(), place: self.place(timeline, run.end) };
            }
        };
        let line = |side| clip(self.line(timeline, entry, side), MAX_LINE_LENGTH);
        match form {
            Form::Unified => Row::Line(line(Side::Both)),
            Form::Whole => Row::Line(line(Side::After)),
            Form::SideBySide => Row::Pair {
                before: (!matches!(entry.change, Change::Added | Change::MovedHere))
                    .then(|| line(Side::Before)),
                after: (!matches!(entry.change, Change::Removed | Change::MovedAway))
                    .then(|| line(Side::After)),
            },
        }
    }

    /// The function and the block of an entry, as far as it has them.
    pub(super) fn place(&self, timeline: &Timeline, index: usize) -> String {
        let Some((snapshot, at)) = self.entries.get(index).map(|entry| self.newest(entry)) else {
            return String::new();
        };
        let block = Some(&*snapshot.chunks[at.chunk as usize])
            .filter(|chunk| chunk.kind == BlockKind::Basic);
        let homes = snapshot.function_at(at).into_iter().chain(block);
        homes.map(|chunk| timeline.name_of(chunk)).collect::<Vec<_>>().join(" ")
    }

    /// Each reason that has a visible change, with the entry that it follows, in their order.
    fn place_reasons(&self, timeline: &Timeline) -> Vec<(usize, Slot)> {
        let mut placed = Vec::new();
        for pass in timeline.passes(self.step) {
            let trace = timeline.trace(pass);
            let why_of = |change: &spvlab_ir::Change| trace.rewrites[change.rewrite].why;
            for changes in trace.changes.chunk_by(|one, next| why_of(one) == why_of(next)) {
                let why = why_of(&changes[0]);
                let mut touched: Vec<usize> = changes
                    .iter()
                    .filter_map(|change| self.entry_index(handle(change.inst)))
                    .filter(|&index| self.entries[index].change != Change::Same)
                    .collect();
                touched.sort_unstable();
                touched.dedup();
                placed.extend(self.anchor(&touched, &why).map(|after| (after, pass, why)));
            }
        }
        placed.sort_by_key(|&(after, ..)| after);
        placed.dedup();
        placed.into_iter().map(|(after, pass, why)| (after, Slot::Reason { pass, why })).collect()
    }

    /// The end of one stretch of touched entries: that with the reason's subject, or else the
    /// longest. Of equals the last is taken, since names and decorations come before code.
    fn anchor(&self, touched: &[usize], why: &Why) -> Option<usize> {
        let subject = self.entry_index(handle(why.about[0]));
        let stretches = touched.chunk_by(|one, next| one + 1 == *next);
        let has_subject = |stretch: &[usize]| subject.is_some_and(|index| stretch.contains(&index));
        stretches.max_by_key(|stretch| (has_subject(stretch), stretch.len()))?.last().copied()
    }
}
