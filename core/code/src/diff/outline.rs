//! Decides a listing's rows, and prints those on screen.
//!
//! The code comes first. Changes to silent declarations follow it, folded unless there is nothing
//! else. So do those to labels and plain branches, in a step of several passes.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use spvlab_ir::Why;
use spvlab_timeline::{
    Diff, DiffKind, Form, Handle, Listing, Mark, Matches, Row, Rows, Side, Timeline,
};

use super::{CodeDiff, Entry};
use crate::line::Voice;

/// How many unchanged lines stay on each side of a change.
const CONTEXT: usize = 3;
/// A shorter run takes little more room than its fold would.
const SHORTEST_FOLD: usize = 4;
const MAX_MATCHES: usize = 10_000;

/// The rows of one listing, not yet printed.
pub struct CodeOutline {
    form: Form,
    pub(super) slots: Vec<Slot>,
}

pub(super) enum Slot {
    Entry(usize),
    Reason(usize, Why),
    /// With its first entry, how many it has, and whether those are changes.
    Fold(usize, usize, bool),
}

impl CodeDiff {
    pub fn outline(&self, timeline: &Timeline, diff: &Diff, listing: &Listing) -> CodeOutline {
        let (code, appendix) = self.listed(timeline, diff, listing);
        let is_opened = |run: &[usize]| {
            let mut tokens = run.iter().flat_map(|&it| &self.entries[it].line.tokens);
            !listing.unfolded.is_empty() && tokens.any(|it| listing.unfolded.contains(&it.inst))
        };
        let is_quiet = |&index: &usize| {
            listing.form != Form::Whole
                && !listing.is_played
                && self.entries[index].change == DiffKind::Same
        };
        let (mut slots, mut start) = (Vec::new(), 0);
        for run in code.chunk_by(|one, next| is_quiet(one) && is_quiet(next)) {
            let head = if start == 0 { 0 } else { CONTEXT };
            start += run.len();
            let tail = run.len().saturating_sub(if start == code.len() { 0 } else { CONTEXT });
            match run.get(head..tail).filter(|it| it.len() >= SHORTEST_FOLD && !is_opened(it)) {
                Some(folded) => {
                    slots.extend(run[..head].iter().copied().map(Slot::Entry));
                    slots.push(Slot::Fold(folded[0], folded.len(), false));
                    slots.extend(run[tail..].iter().copied().map(Slot::Entry));
                }
                None => slots.extend(run.iter().copied().map(Slot::Entry)),
            }
        }
        match appendix.first().filter(|_| !code.iter().all(is_quiet) && !is_opened(&appendix)) {
            Some(&first) => slots.push(Slot::Fold(first, appendix.len(), true)),
            None => slots.extend(appendix.into_iter().map(Slot::Entry)),
        }
        if listing.reasons && listing.form != Form::Whole {
            slots = self.with_reasons(slots, timeline, diff);
        }
        CodeOutline { form: listing.form, slots }
    }

    /// The entries of the code, and those that follow it.
    fn listed(
        &self,
        timeline: &Timeline,
        diff: &Diff,
        listing: &Listing,
    ) -> (Vec<usize>, Vec<usize>) {
        let is_one_pass = timeline.passes(diff.step()).len() == 1;
        let (mut code, mut appendix) = (Vec::new(), Vec::new());
        for (index, entry) in self.entries.iter().enumerate() {
            let is_change = entry.change != DiffKind::Same && listing.form != Form::Whole;
            let is_in_function = entry.line.block != 0;
            match entry.line.voice {
                _ if listing.form == Form::Whole && !entry.is_on(Side::After) => {}
                Voice::Debug if listing.hides_debug => {}
                Voice::Spoken => code.push(index),
                Voice::Debug if is_in_function => code.push(index),
                _ if !is_change => {}
                _ if is_in_function && is_one_pass => code.push(index),
                _ => appendix.push(index),
            }
        }
        (code, appendix)
    }

    /// Each follows the line that shows its subject or, failing that, the last one that it touched.
    fn with_reasons(&self, slots: Vec<Slot>, timeline: &Timeline, diff: &Diff) -> Vec<Slot> {
        let mut rows = FxHashMap::<Handle, usize>::default();
        for (row, slot) in slots.iter().enumerate() {
            if let &Slot::Entry(index) = slot {
                rows.extend(self.entries[index].changed_insts().map(|inst| (inst, row)));
            }
        }
        let mut reasons = FxHashMap::<usize, Vec<Slot>>::default();
        for pass in timeline.passes(diff.step()) {
            let trace = timeline.trace(pass);
            let why_of = |change: &spvlab_ir::Change| trace.rewrites[change.rewrite].why;
            for changes in trace.changes.chunk_by(|one, next| why_of(one) == why_of(next)) {
                let (why, row_of) =
                    (why_of(&changes[0]), |inst| rows.get(&spvlab_timeline::handle(inst)));
                let subject = changes
                    .iter()
                    .find(|it| it.inst == why.about[0])
                    .and_then(|it| row_of(it.inst));
                if let Some(&row) =
                    subject.or_else(|| changes.iter().filter_map(|it| row_of(it.inst)).max())
                {
                    reasons.entry(row).or_default().push(Slot::Reason(pass, why));
                }
            }
        }
        let rows = slots.into_iter().enumerate();
        rows.flat_map(|(row, slot)| {
            [slot].into_iter().chain(reasons.remove(&row).unwrap_or_default())
        })
        .collect()
    }

    /// Prints a window of `outline`: `range`, or as many rows around the instruction `around`.
    pub fn rows(
        &self,
        timeline: &Timeline,
        diff: &Diff,
        outline: &CodeOutline,
        range: Range<usize>,
        around: Option<Handle>,
    ) -> Rows {
        let found = around.and_then(|inst| {
            let shows = |entry: &Entry| {
                entry.change != DiffKind::MovedAway
                    && entry.line.tokens.iter().any(|it| it.inst == inst)
            };
            outline
                .slots
                .iter()
                .position(|slot| matches!(slot, &Slot::Entry(index) if shows(&self.entries[index])))
        });
        let row = |slot: &Slot| match *slot {
            Slot::Entry(index) => {
                let entry = &self.entries[index];
                let line = |side| entry.to_line(timeline, diff, side);
                let side = |side| entry.is_on(side).then(|| line(side));
                match outline.form {
                    Form::Unified => Row::Line(line(Side::Both)),
                    Form::Whole => Row::Line(line(Side::After)),
                    Form::SideBySide => {
                        Row::Pair { before: side(Side::Before), after: side(Side::After) }
                    }
                }
            }
            Slot::Reason(pass, ref why) => Row::Reason(timeline.explain(pass, why)),
            Slot::Fold(first, count, are_changes) => {
                let first = self.entries[first].line.tokens.first().map_or(0, |it| it.inst);
                Row::Fold {
                    first,
                    count,
                    names: if are_changes { count } else { 0 },
                    place: String::new(),
                }
            }
        };
        Rows::window(&outline.slots, range, found, diff.counts(), row)
    }

    /// An instruction of each line that holds `text` before or after the step, whatever its case.
    pub fn search(
        &self,
        timeline: &Timeline,
        diff: &Diff,
        listing: &Listing,
        text: &str,
    ) -> Matches {
        let wanted = text.trim().to_ascii_lowercase();
        let find = |entry: &Entry, hidden: Mark| {
            let tokens = || entry.marked_tokens().filter(|it| it.1 != hidden).map(|it| it.0);
            let mut rest = String::from_iter(tokens().map(|it| &*it.text))
                .to_ascii_lowercase()
                .find(&wanted)?;
            let token = tokens()
                .find(|it| rest.checked_sub(it.text.len()).map(|left| rest = left).is_none());
            token.map(|it| it.inst)
        };
        let (code, appendix) = self.listed(timeline, diff, listing);
        let entries = code.into_iter().chain(appendix).map(|index| &self.entries[index]);
        let mut seen = FxHashSet::default();
        let found = entries
            .filter(|_| !wanted.is_empty())
            .filter_map(|it| find(it, Mark::Old).or_else(|| find(it, Mark::New)));
        let mut insts = found.filter(|&inst| seen.insert(inst));
        Matches { insts: insts.by_ref().take(MAX_MATCHES).collect(), omitted: insts.count() }
    }
}
