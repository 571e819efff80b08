//! Decides a listing's rows: quiet runs are folded, and reasons follow their changes.

use rustc_hash::FxHashSet;
use spvlab_ir::{BlockKind, Section, Why};

use super::{Diff, Entry, Spellings};
use crate::timeline::{Timeline, handle};
use crate::{DiffKind, Form, Listing};

/// How many quiet lines stay on each side of a change.
const CONTEXT: usize = 3;
/// A shorter run takes little more room than its fold would.
const SHORTEST_FOLD: usize = 4;

/// The rows of one listing, not yet printed.
pub struct Outline {
    pub(super) form: Form,
    pub(super) slots: Vec<Slot>,
    /// Before and after the step.
    pub(super) spellings: [Spellings; 2],
}

pub(super) enum Slot {
    Entry(usize),
    Reason { pass: usize, why: Why },
    Fold(Fold),
}

pub(super) struct Fold {
    pub first: usize,
    /// The entry that is listed after it.
    pub next: usize,
    pub count: usize,
    /// How many of its entries are not unchanged.
    pub names: usize,
}

/// What a listing does with an entry.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Hidden,
    /// It may be folded.
    Quiet,
    Shown,
}

impl Diff {
    pub fn outline(&self, timeline: &Timeline, listing: &Listing) -> Outline {
        let spellings = self.spellings(timeline, listing);
        let mut roles = self.roles(listing, &spellings);
        if listing.form != Form::Whole && !listing.is_played {
            self.quieten_names(&mut roles);
        }
        Outline { form: listing.form, slots: self.slots(timeline, listing, &roles), spellings }
    }

    pub(super) fn spellings(&self, timeline: &Timeline, listing: &Listing) -> [Spellings; 2] {
        [&self.before, &self.after].map(|snapshot| match listing.compact {
            true => Spellings::new(timeline, snapshot),
            false => Spellings::default(),
        })
    }

    pub(super) fn roles(&self, listing: &Listing, [old, new]: &[Spellings; 2]) -> Vec<Role> {
        let is_whole = listing.form == Form::Whole;
        let role = |entry: &Entry| {
            let has_left = matches!(entry.change, DiffKind::Removed | DiffKind::MovedAway);
            let is_boilerplate = || {
                let (snapshot, at) = self.newest(entry);
                snapshot.raw(at).is_some_and(|raw| if has_left { old } else { new }.hides(&raw))
            };
            let is_debug = || {
                let (snapshot, at) = self.newest(entry);
                let (chunk, row) = snapshot.row(at);
                chunk.is_debug(row)
            };
            // A declaration that changes gives all its users another meaning.
            let may_hide = listing.compact && (is_whole || entry.change != DiffKind::Changed);
            match entry.change {
                _ if is_whole && has_left || may_hide && is_boilerplate() => Role::Hidden,
                _ if listing.hides_debug && is_debug() => Role::Hidden,
                DiffKind::Same if !is_whole && !listing.is_played => Role::Quiet,
                _ => Role::Shown,
            }
        };
        self.entries.iter().map(role).collect()
    }

    /// Names and decorations that only came or went with their targets say nothing new.
    fn quieten_names(&self, roles: &mut [Role]) {
        let (mut descriptions, mut targets) = (Vec::new(), FxHashSet::default());
        for (index, entry) in self.entries.iter().enumerate() {
            if !matches!(entry.change, DiffKind::Added | DiffKind::Removed) {
                continue;
            }
            let (snapshot, at) = self.newest(entry);
            let Some(raw) = snapshot.raw(at) else { continue };
            let key = |id: u32| (id, entry.change == DiffKind::Added);
            match (snapshot.row(at).0.kind, raw.operands) {
                (BlockKind::Section(Section::Names | Section::Annotations), &[target, ..]) => {
                    descriptions.push((index, key(target)));
                    targets.insert(key(target));
                }
                // Descriptions come before their targets, so those that stay here had none go.
                _ => drop(targets.remove(&key(raw.result))),
            }
        }
        for (index, target) in descriptions {
            if roles[index] == Role::Shown && !targets.contains(&target) {
                roles[index] = Role::Quiet;
            }
        }
    }

    pub(super) fn slots(
        &self,
        timeline: &Timeline,
        listing: &Listing,
        roles: &[Role],
    ) -> Vec<Slot> {
        let listed: Vec<usize> = (0..roles.len()).filter(|&it| roles[it] != Role::Hidden).collect();
        let unfolded: Vec<usize> =
            listing.unfolded.iter().filter_map(|&inst| self.entry_index(inst)).collect();
        let mut reasons = self.place_reasons(timeline, listing, roles).into_iter().peekable();
        let is_quiet = |index: &usize| roles[*index] == Role::Quiet;
        let (mut slots, mut start) = (Vec::new(), 0);
        for run in listed.chunk_by(|one, next| is_quiet(one) && is_quiet(next)) {
            let end = start + run.len();
            let fold = (if start == 0 { 0 } else { start + CONTEXT })..(if end == listed.len() {
                end
            } else {
                end.saturating_sub(CONTEXT)
            });
            let folded = listed.get(fold.clone()).unwrap_or_default();
            let is_opened = || unfolded.iter().any(|index| folded.binary_search(index).is_ok());
            if folded.len() >= SHORTEST_FOLD && !is_opened() {
                slots.extend(listed[start..fold.start].iter().copied().map(Slot::Entry));
                let names = folded.iter().filter(|&&it| self.entries[it].change != DiffKind::Same);
                slots.push(Slot::Fold(Fold {
                    first: folded[0],
                    next: listed.get(fold.end).copied().unwrap_or(roles.len()),
                    count: folded.len(),
                    names: names.count(),
                }));
                start = fold.end;
            }
            slots.extend(listed[start..end].iter().copied().map(Slot::Entry));
            while let Some((_, pass, why)) = reasons.next_if(|it| it.0 <= listed[end - 1]) {
                slots.push(Slot::Reason { pass, why });
            }
            start = end;
        }
        slots
    }

    /// Each reason that has a change to show, after the entry that it follows and its pass.
    pub(super) fn place_reasons(
        &self,
        timeline: &Timeline,
        listing: &Listing,
        roles: &[Role],
    ) -> Vec<(usize, usize, Why)> {
        let (mut placed, mut touched) = (Vec::new(), Vec::new());
        if !listing.reasons || listing.form == Form::Whole {
            return placed;
        }
        for pass in timeline.passes(self.step) {
            let trace = timeline.trace(pass);
            let why_of = |change: &spvlab_ir::Change| trace.rewrites[change.rewrite].why;
            for changes in trace.changes.chunk_by(|one, next| why_of(one) == why_of(next)) {
                let why = why_of(&changes[0]);
                let entries = changes.iter().filter_map(|it| self.entry_index(handle(it.inst)));
                touched.clear();
                touched.extend(entries.filter(|&index| roles[index] == Role::Shown));
                touched.sort_unstable();
                touched.dedup();
                placed.extend(self.anchor(&touched, &why).map(|after| (after, pass, why)));
            }
        }
        spvlab_ir::sort_by_key(&mut placed, |&(after, ..)| after);
        placed.dedup();
        placed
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
