//! What a step of a timeline changed.
//!
//! The two snapshots are joined on `Inst`, so nothing is guessed: an instruction is in one or in
//! both. Of those in both, the longest run that kept its order stays put, and the rest have moved.

mod compact;
mod lines;
mod outline;
mod rows;
mod search;
mod text;

use std::sync::Arc;

use spvlab_ir::Inst;
use spvlab_protocol::{Change, Counts, Detail, Handle, Line, Step};

pub(crate) use self::compact::{Spellings, spell_constant};
pub(crate) use self::lines::{Side, clip, on_one_line, plain_line};
pub use self::outline::Outline;
pub use self::text::TextStyle;
use crate::timeline::{Position, Snapshot, Timeline};

const MAX_LINE_LENGTH: usize = 2000;

/// Its methods take the timeline that it was made from.
pub struct Diff {
    pub(crate) step: Step,
    pub(crate) before: Arc<Snapshot>,
    pub(crate) after: Arc<Snapshot>,
    /// Both modules, interleaved. A moved instruction has two entries.
    entries: Vec<Entry>,
    /// By handle, each instruction's entry: for a moved one, that where it arrived.
    entry_of: Vec<Option<u32>>,
    counts: Counts,
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub inst: Inst,
    pub change: Change,
    pub before: Option<Position>,
    pub after: Option<Position>,
}

impl Diff {
    pub fn new(timeline: &Timeline, step: Step) -> Diff {
        let (before, after) = (timeline.before(step).clone(), timeline.after(step).clone());
        let entries = join(&before, &after);
        let bound = entries.iter().map(|entry| entry.inst.index() + 1).max().unwrap_or(0);
        let mut entry_of = vec![None; bound];
        let mut counts = Counts::default();
        for (index, entry) in (0..).zip(&entries) {
            match entry.change {
                Change::MovedAway => continue,
                Change::Same => {}
                Change::Added => counts.added += 1,
                Change::Removed => counts.removed += 1,
                Change::Changed => counts.changed += 1,
                Change::MovedHere => counts.moved += 1,
            }
            entry_of[entry.inst.index()] = Some(index);
        }
        Diff { step, before, after, entries, entry_of, counts }
    }

    pub fn step(&self) -> Step {
        self.step
    }

    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// An instruction, with the reason for each rewrite that touched it. The caller knows the
    /// source, and fills in the line.
    pub fn detail(&self, timeline: &Timeline, inst: Handle) -> Option<Detail> {
        let entry = self.entry(inst)?;
        let passes = timeline.passes(self.step);
        let reasons = passes.flat_map(|pass| timeline.reasons(pass, entry.inst)).collect();
        let (snapshot, at) = self.newest(entry);
        let function = snapshot.function_at(at).map(|head| handle(head.leader().0));
        Some(Detail {
            line: self.marked_line(timeline, entry),
            function,
            source_line: None,
            reasons,
        })
    }

    pub(crate) fn marked_line(&self, timeline: &Timeline, entry: &Entry) -> Line {
        clip(self.line(timeline, entry, Side::Both), MAX_LINE_LENGTH)
    }

    pub(crate) fn entry(&self, inst: Handle) -> Option<&Entry> {
        Some(&self.entries[self.entry_index(inst)?])
    }

    fn entry_index(&self, inst: Handle) -> Option<usize> {
        self.entry_of.get(inst as usize)?.map(|index| index as usize)
    }

    /// Where the instruction is after the step or, if it is gone, before.
    fn newest(&self, entry: &Entry) -> (&Snapshot, Position) {
        match (entry.after, entry.before) {
            (Some(at), _) if entry.change != Change::MovedAway => (&self.after, at),
            (_, Some(at)) => (&self.before, at),
            _ => unreachable!("an entry is in at least one snapshot"),
        }
    }
}

pub(crate) fn handle(inst: Inst) -> Handle {
    inst.index() as Handle
}

pub(crate) fn inst_of(handle: Handle) -> Inst {
    handle.checked_sub(1).map_or(Inst::NONE, |ordinal| Inst::from_ordinal(ordinal as usize))
}

fn join(before: &Snapshot, after: &Snapshot) -> Vec<Entry> {
    let old: Vec<(Inst, Position)> = before.rows().collect();
    let new: Vec<(Inst, Position)> = after.rows().collect();
    let bound = old.iter().chain(&new).map(|(inst, _)| inst.index() + 1).max().unwrap_or(0);
    let indices = |rows: &[(Inst, Position)]| {
        let mut indices = vec![None; bound];
        (0u32..).zip(rows).for_each(|(index, (inst, _))| indices[inst.index()] = Some(index));
        move |inst: Inst| indices[inst.index()].map(|index| index as usize)
    };
    let (old_index, new_index) = (indices(&old), indices(&new));
    let entry = |inst, change| Entry {
        inst,
        change,
        before: old_index(inst).map(|index| old[index].1),
        after: new_index(inst).map(|index| new[index].1),
    };

    let common = new.iter().enumerate().filter_map(|(at, row)| Some((old_index(row.0)?, at)));
    let stayed = longest_increasing(&common.collect::<Vec<_>>());
    let mut entries = Vec::with_capacity(old.len().max(new.len()));
    let (mut next_old, mut next_new) = (0, 0);
    for (in_old, in_new) in stayed.into_iter().chain([(old.len(), new.len())]) {
        entries.extend(old[next_old..in_old].iter().map(|&(inst, _)| {
            entry(inst, if new_index(inst).is_some() { Change::MovedAway } else { Change::Removed })
        }));
        entries.extend(new[next_new..in_new].iter().map(|&(inst, _)| {
            entry(inst, if old_index(inst).is_some() { Change::MovedHere } else { Change::Added })
        }));
        if let Some(&(inst, at)) = new.get(in_new) {
            let is_same = before.words(old[in_old].1) == after.words(at);
            entries.push(entry(inst, if is_same { Change::Same } else { Change::Changed }));
        }
        (next_old, next_new) = (in_old + 1, in_new + 1);
    }
    entries
}

/// The longest subsequence whose first members increase. Linear when few are out of order.
fn longest_increasing(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    // For each length, the index at which the best subsequence of that length ends.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = Vec::with_capacity(pairs.len());
    for (index, &(key, _)) in pairs.iter().enumerate() {
        let length = match ends.last() {
            Some(&last) if pairs[last].0 > key => ends.partition_point(|&end| pairs[end].0 < key),
            _ => ends.len(),
        };
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    let backward = std::iter::successors(ends.last().copied(), |&index| previous[index]);
    let mut longest: Vec<_> = backward.map(|index| pairs[index]).collect();
    longest.reverse();
    longest
}
