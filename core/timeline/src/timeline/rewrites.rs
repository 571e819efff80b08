//! The single rewrites of a pass.

use spvlab_ir::{Change, ChangeKind, Inst, Module, Trace};

use super::{Naming, Timeline};
use crate::Step;

impl Timeline {
    /// How many of a pass's rewrites change the module. A step of another tool has none.
    pub fn rewrites(&self, pass: usize) -> usize {
        self.rewrite_numbers(pass).len()
    }

    /// The fuel that it takes to get past each of those.
    pub fn rewrite_numbers(&self, pass: usize) -> Vec<u64> {
        let Some(trace) = self.traces.get(pass) else { return Vec::new() };
        let number = |change: &Change| trace.rewrites[change.rewrite].number;
        let rewrites = trace.changes.chunk_by(|one, next| number(one) == number(next));
        rewrites
            .filter(|changes| leaves_a_mark(changes))
            .map(|changes| number(&changes[0]))
            .collect()
    }

    /// The rewrites that touch an instruction, counted from 1 among a pass's `numbers`.
    pub(crate) fn rewrites_of(&self, pass: usize, numbers: &[u64], inst: Inst) -> Vec<usize> {
        let trace = &self.traces[pass];
        let touches = trace.changes.iter().filter(|change| change.inst == inst);
        let place = |it: &Change| numbers.binary_search(&trace.rewrites[it.rewrite].number).ok();
        let mut rewrites = Vec::from_iter(touches.filter_map(place).map(|index| index + 1));
        rewrites.dedup();
        rewrites
    }

    /// Keeps nothing but the rewrite with this number, and every name. `before` and `after` are
    /// the module around that rewrite, and `before` is `None` at the start of the pass.
    pub(crate) fn narrow(
        &mut self,
        pass: usize,
        number: u64,
        before: Option<&Module>,
        after: &Module,
    ) {
        self.chunks.clear();
        self.namings.iter_mut().for_each(Naming::start_over);
        let before = match before {
            Some(module) => self.snapshot(module),
            None => self.before(Step::Pass(pass)).clone(),
        };
        let trace = part_of(&self.traces[pass], number);
        let count = self.traces.len();
        (self.snapshots, self.traces, self.quoted) = (vec![before], Vec::new(), Vec::new());
        (0..pass).for_each(|_| self.record_idle());
        self.push(after, trace);
        (pass + 1..count).for_each(|_| self.record_idle());
    }
}

/// False for a rewrite that only removes again what it made.
fn leaves_a_mark(changes: &[Change]) -> bool {
    let is_creation = |change: &&Change| matches!(change.kind, ChangeKind::Created { .. });
    let Some(first_made) = changes.iter().find(is_creation) else { return true };
    let removals = changes.iter().filter(|change| change.kind == ChangeKind::Removed);
    changes.iter().any(|change| change.inst < first_made.inst)
        || changes.iter().filter(is_creation).count() > removals.count()
}

fn part_of(trace: &Trace, number: u64) -> Trace {
    let start = trace.rewrites.partition_point(|rewrite| rewrite.number < number);
    let end = trace.rewrites.partition_point(|rewrite| rewrite.number <= number);
    let changes = trace.changes.iter().filter(|change| (start..end).contains(&change.rewrite));
    Trace {
        rewrites: trace.rewrites[start..end].to_vec(),
        changes: changes
            .map(|&change| Change { rewrite: change.rewrite - start, ..change })
            .collect(),
        ..Trace::default()
    }
}
