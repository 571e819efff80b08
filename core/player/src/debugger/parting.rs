//! Finds the first value at which the runs of two modules part.
//!
//! A pass may leave a value that nothing needs other than it was. So a parting is a fact about two
//! runs, and no verdict: only the behaviour check says whether the modules differ.

use rustc_hash::{FxHashMap, FxHashSet};
use spvlab_ir::spirv::StorageClass;
use spvlab_ir::{Effect, Inst, InstMap, Op};
use spvlab_run::{Agreement, Digits};
use spvlab_timeline::Timeline;

use super::pairing::families;
use super::side::{Run, Side};

/// With moments of the run before, and of the run after.
#[derive(Clone, Copy)]
pub enum Parting {
    Values(usize, usize),
    /// One branch goes two ways.
    Ways(usize, usize),
    /// An effect that only one run has: the index of that run, and the moment.
    Effect(usize, usize),
}

/// `pairs` are in the order of the second run. Unless both recordings `are_whole`, one may lack an
/// effect only because it ends early.
pub fn find(runs: [Run; 2], pairs: &[(usize, usize)], are_whole: bool) -> Option<Parting> {
    let [(_, before), (side, after)] = runs;
    let parts = |&(old, new): &(usize, usize)| {
        let (agreement, inst) = (before.compare(old, after, new), after.inst(new));
        match agreement {
            _ if side.version.module.is_branch(inst) => {
                goes_another_way(runs, (old, new), agreement).then_some(Parting::Ways(old, new))
            }
            Agreement::Different => Some(Parting::Values(old, new)),
            Agreement::LessDefined if is_effect(side, inst) => Some(Parting::Values(old, new)),
            _ => None,
        }
    };
    pairs.iter().find_map(parts).or_else(|| lone_effect(runs).filter(|_| are_whole))
}

/// The conditions alone don't tell, since a pass may negate one and swap the targets.
fn goes_another_way(runs: [Run; 2], (old, new): (usize, usize), conditions: Agreement) -> bool {
    let [(first, before), (second, after)] = runs;
    if old + 1 == before.moments() || new + 1 == after.moments() {
        return false;
    }
    let (taken, other) =
        (first.originals[before.inst(old + 1)], second.originals[after.inst(new + 1)]);
    let leads_to = |side: &Side, branch, label| {
        side.version.module.target_labels(branch).any(|it| side.originals[it] == label)
    };
    // A pass may also skip an empty block, which is no other way.
    taken != other
        && leads_to(first, before.inst(old), other)
        && (conditions == Agreement::Different || leads_to(second, after.inst(new), taken))
}

/// The first execution of an effect that the other run has fewer of.
fn lone_effect(runs: [Run; 2]) -> Option<Parting> {
    let overwritten = runs.map(overwritten_stores);
    let surplus = families(runs).into_values().filter_map(|moments| {
        let index = usize::from(moments[1].len() > moments[0].len());
        let ((side, run), moment) = (runs[index], *moments[index].get(moments[1 - index].len())?);
        let counts = is_effect(side, run.inst(moment)) && !overwritten[index].contains(&moment);
        counts.then_some((moment, index))
    });
    surplus.min().map(|(moment, index)| Parting::Effect(index, moment))
}

/// The moments of the stores whose place the run stores to again. A pass may well remove those.
fn overwritten_stores((side, run): Run) -> FxHashSet<usize> {
    let (module, name) = (&side.version.module, |variable: Inst| variable.index().to_string());
    let (mut latest, mut stores) = (InstMap::<Option<usize>>::new(module), FxHashMap::default());
    let mut overwritten = FxHashSet::default();
    for moment in 0..run.moments() {
        let inst = run.inst(moment);
        latest[inst] = Some(moment);
        if module.op(inst) == Op::Store && is_effect(side, inst) {
            let pointer = module.accessed_pointer(inst);
            let place = latest[pointer]
                .map_or_else(|| name(pointer), |it| run.text(it, Digits::All, &name));
            let place = (module.base_of(pointer), place, module.pointee(pointer));
            overwritten.extend(stores.insert(place, moment));
        }
    }
    overwritten
}

/// Whether something outside the invocation can tell that an instruction has run.
fn is_effect(side: &Side, inst: Inst) -> bool {
    let module = &side.version.module;
    match module.effect(inst) {
        Effect::Writes { pointer } => !matches!(
            module.storage_class(pointer),
            Some(StorageClass::Function | StorageClass::Private)
        ),
        Effect::Output | Effect::Opaque => true,
        _ => module.is_abort(inst) && module.op(inst) != Op::Unreachable,
    }
}

impl Parting {
    pub fn moments(self) -> [Option<usize>; 2] {
        match self {
            Parting::Values(old, new) | Parting::Ways(old, new) => [Some(old), Some(new)],
            Parting::Effect(run, moment) => [0, 1].map(|it| (it == run).then_some(moment)),
        }
    }

    pub fn pair(self) -> Option<(usize, usize)> {
        let [old, new] = self.moments();
        old.zip(new)
    }

    pub fn describe(self, timeline: &Timeline, runs: [Run; 2]) -> String {
        let mention = |(side, run): Run, moment| side.version.mention(timeline, run.inst(moment));
        let text = |(side, run): Run, moment| side.text(timeline, run, moment, Digits::All);
        let [before, after] = runs;
        match self {
            Parting::Values(old, new) => format!(
                "The runs first part at {}: `{}` before, and `{}` after.",
                mention(after, new),
                text(before, old),
                text(after, new)
            ),
            Parting::Ways(old, new) => format!(
                "The runs first part at {}: it goes to {} before, and to {} after.",
                mention(after, new),
                mention(before, old + 1),
                mention(after, new + 1)
            ),
            Parting::Effect(run, moment) => format!(
                "No value that both runs compute differs, but the run {} has an execution of {} that the other lacks.",
                ["before", "after"][run],
                mention(runs[run], moment)
            ),
        }
    }
}
