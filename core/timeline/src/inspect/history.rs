//! Follows an instruction through a pipeline, with those that it came from and its clones.

use rustc_hash::{FxHashMap, FxHashSet};
use spvlab_ir::{ChangeKind, Inst};

use crate::diff::{Diff, plain_line};
use crate::timeline::{Snapshot, Timeline, handle, inst_of};
use crate::{DiffKind, Fate, Handle, History, HistoryEvent, Step};

/// The limit is for each pass and fate, so that a thousand clones don't hide what became of them.
const MAX_LIKE_EVENTS: usize = 8;
const MAX_REWRITES_LISTED: usize = 6;

/// How an instruction is related to the one that was asked about.
#[derive(Clone, Copy, PartialEq)]
enum Relative {
    /// Its history counts until the pass that cloned it.
    Ancestor {
        until: usize,
    },
    Same,
    Clone,
    /// It took over some of the job, as a phi does a variable's, or a member's variable a struct's.
    StandIn,
}

type Family = FxHashMap<Inst, Relative>;

impl Timeline {
    /// What each pass did to an instruction, to those that it was cloned from, and to its clones.
    pub fn history(&self, inst: Handle) -> History {
        let family = self.family(inst_of(inst));
        let input = self.before(Step::Output);
        let origin = self.origin(inst).and_then(|origin| input.find(inst_of(origin)));
        let survives =
            |inst: &Inst| matches!(family.get(inst), Some(Relative::Same | Relative::Clone));
        let mut history = History {
            origin: origin.map(|at| plain_line(self, input, at)),
            survivors: self.after(Step::Output).insts().filter(survives).count(),
            ..History::default()
        };
        for pass in self.passes(Step::Output).filter(|&pass| self.changed(pass)) {
            self.add_events(pass, &family, &mut history);
        }
        history
    }

    /// The input's instruction that `inst` is, is a clone of, or stands in for.
    pub fn origin(&self, inst: Handle) -> Option<Handle> {
        self.lineage.root(inst_of(inst)).map(handle)
    }

    /// The first of an instruction's line of clones, which may be itself.
    pub fn original(&self, inst: Handle) -> Handle {
        let parent =
            |&inst: &Inst| Some(self.lineage.birth(inst)).filter(|it| it.is_clone)?.parent.some();
        std::iter::successors(Some(inst_of(inst)), parent).last().map_or(inst, handle)
    }

    /// The snapshot's instructions whose [origin](Timeline::origin) is one of these.
    pub fn descendants(&self, snapshot: &Snapshot, origins: &[Handle]) -> Vec<Handle> {
        let origins: FxHashSet<Handle> = origins.iter().copied().collect();
        let descends = |&inst: &Handle| self.origin(inst).is_some_and(|it| origins.contains(&it));
        snapshot.insts().map(handle).filter(descends).collect()
    }

    fn family(&self, inst: Inst) -> Family {
        let mut family = Family::from_iter(inst.some().map(|inst| (inst, Relative::Same)));
        for made in self.lineage.made() {
            let birth = self.lineage.birth(made);
            let Some(&parent) = family.get(&birth.parent) else { continue };
            let is_clone = birth.is_clone && parent != Relative::StandIn;
            family.insert(made, if is_clone { Relative::Clone } else { Relative::StandIn });
        }
        let mut birth = self.lineage.birth(inst);
        while let Some(parent) = birth.parent.some() {
            family.insert(parent, Relative::Ancestor { until: birth.pass as usize });
            birth = self.lineage.birth(parent);
        }
        family
    }

    fn add_events(&self, pass: usize, family: &Family, history: &mut History) {
        let touched = self.touched(pass, family);
        if touched.is_empty() {
            return;
        }
        let diff = Diff::new(self, Step::Pass(pass));
        let mut fates: Vec<(Inst, Fate)> =
            touched.iter().filter_map(|&inst| Some((inst, self.fate(&diff, inst)?))).collect();
        // A callee's call is cloned and inlined in one pass, and so is in neither snapshot.
        if fates.iter().all(|&(_, fate)| fate != Fate::Cloned && fate != Fate::Removed) {
            let is_fleeting = |&&inst: &&Inst| {
                family[&inst] == Relative::Clone && diff.entry(handle(inst)).is_none()
            };
            fates.extend(touched.iter().filter(is_fleeting).map(|&inst| (inst, Fate::Removed)));
        }

        for (inst, fate) in &fates {
            history.has_clones |= family[inst] == Relative::Clone;
            if *fate == Fate::Removed && matches!(family[inst], Relative::Same | Relative::Clone) {
                history.removed_by = Some(pass);
            }
        }

        fates.sort_unstable_by_key(|&(inst, fate)| (fate as u8, inst));
        let numbers = self.rewrite_numbers(pass);
        for alike in fates.chunk_by(|one, next| one.1 == next.1) {
            // Clones are made after it and its ancestors, so they are left out first.
            let shown = &alike[..alike.len().min(MAX_LIKE_EVENTS)];
            let event =
                |&(inst, fate): &(Inst, Fate)| self.event(&diff, pass, &numbers, inst, fate);
            history.events.extend(shown.iter().filter_map(event));
            history.omitted += alike.len() - shown.len();
        }
    }

    /// Those of a family that a pass may have touched.
    fn touched(&self, pass: usize, family: &Family) -> FxHashSet<Inst> {
        let changes = &self.trace(pass).changes;
        // Another tool leaves no trace, and makes no clones.
        if changes.is_empty() {
            return family.keys().copied().collect();
        }
        let counts = |change: &&spvlab_ir::Change| match family.get(&change.inst) {
            Some(&Relative::Ancestor { until }) => {
                pass < until || matches!(change.kind, ChangeKind::Created { .. })
            }
            kin => kin.is_some(),
        };
        changes.iter().filter(counts).map(|change| change.inst).collect()
    }

    fn fate(&self, diff: &Diff, inst: Inst) -> Option<Fate> {
        Some(match diff.entry(handle(inst))?.change {
            DiffKind::Same => return None,
            DiffKind::Added if self.lineage.birth(inst).is_clone => Fate::Cloned,
            DiffKind::Added => Fate::Created,
            DiffKind::Changed => Fate::Changed,
            DiffKind::MovedAway | DiffKind::MovedHere => Fate::Moved,
            DiffKind::Removed => Fate::Removed,
        })
    }

    fn event(
        &self,
        diff: &Diff,
        pass: usize,
        numbers: &[u64],
        inst: Inst,
        fate: Fate,
    ) -> Option<HistoryEvent> {
        // What is in neither snapshot is shown by the line that it was cloned from.
        let mut ancestors =
            std::iter::successors(Some(inst), |&it| self.lineage.birth(it).parent.some());
        let line = diff.marked_line(self, ancestors.find_map(|it| diff.entry(handle(it)))?);
        let mut rewrites = self.rewrites_of(pass, numbers, inst);
        if rewrites.len() > MAX_REWRITES_LISTED {
            rewrites.drain(MAX_REWRITES_LISTED - 1..rewrites.len() - 1);
        }
        Some(HistoryEvent { pass, fate, line, reasons: self.reasons(pass, inst), rewrites })
    }
}
