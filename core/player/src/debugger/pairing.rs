//! Says which moments of two runs are the same execution of the same instruction.
//!
//! A handle means one instruction on both sides of a step, but it may run many times. Two of its
//! moments are a pair if they are in the same calls and the same iterations of the same loops. That
//! holds however the runs have branched, and never pairs a hoisted instruction with the wrong trip.
//!
//! Inlining and unrolling change those surroundings, and make clones. An instruction and its clones
//! are then taken as one, and their moments are paired in order, if both runs have as many.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use spvlab_ir::{Inst, Op};
use spvlab_timeline::{Handle, longest_increasing};

use super::side::{Run, Side};

/// The moments of an instruction and its clones, in each run. The start of a call is told from its end.
pub type Families = FxHashMap<(Handle, bool), [Vec<usize>; 2]>;

pub fn families(runs: [Run; 2]) -> Families {
    let mut families = Families::default();
    for (index, (side, run)) in runs.into_iter().enumerate() {
        for moment in 0..run.moments() {
            let key = (side.originals[run.inst(moment)], run.is_before(moment));
            families.entry(key).or_default()[index].push(moment);
        }
    }
    families
}

/// In the order of the second run.
pub fn pairs(runs: [Run; 2]) -> Vec<(usize, usize)> {
    let cloned = newly_cloned(runs.map(|run| run.0));
    let mut pairs = Vec::new();
    for ((original, _), [old, new]) in families(runs) {
        let count = pairs.len();
        if !cloned.contains(&original) {
            let placed = |run, &moment: &usize| Some((place(run, moment, &cloned)?, moment));
            let places = FxHashMap::from_iter(old.iter().filter_map(|it| placed(runs[0], it)));
            let candidates = new.iter().filter_map(|it| placed(runs[1], it));
            pairs.extend(candidates.filter_map(|(at, new)| Some((*places.get(&at)?, new))));
        }
        if pairs.len() == count && old.len() == new.len() {
            pairs.extend(old.into_iter().zip(new));
        }
    }
    pairs.sort_unstable_by_key(|pair| pair.1);
    pairs
}

/// The originals of the instructions that only the second module has.
fn newly_cloned([before, after]: [&Side; 2]) -> FxHashSet<Handle> {
    let old = before.version.module.all_insts().map(|inst| before.version.handle(inst));
    let old = FxHashSet::from_iter(old);
    let is_new = |&inst: &Inst| !old.contains(&after.version.handle(inst));
    after.version.module.all_insts().filter(is_new).map(|inst| after.originals[inst]).collect()
}

/// A hash of a moment's instruction and surroundings, unless the step has cloned one of those.
fn place((side, run): Run, moment: usize, cloned: &FxHashSet<Handle>) -> Option<u64> {
    let module = &side.version.module;
    let own = u64::from(side.version.handle(run.inst(moment)));
    run.levels(moment).try_fold(own, |hash, level| {
        // A loop keeps its declaration when its header is merged with another block.
        let header = Some(level.inst).filter(|&it| module.op(it) == Op::Label);
        let declared = header.and_then(|label| module.merge(module.block_of(label)));
        let inst = declared.map_or(level.inst, |merge| merge.inst);
        let key = (hash, side.version.handle(inst), level.iteration);
        (!cloned.contains(&side.originals[inst])).then(|| FxBuildHasher.hash_one(key))
    })
}

/// Puts two runs with so many moments into one row. As many pairs as can be, and `fixed` among
/// them, happen at one position. Between those, the first run goes first.
pub fn interleave(
    mut pairs: Vec<(usize, usize)>,
    fixed: Option<(usize, usize)>,
    counts: [usize; 2],
) -> Vec<[usize; 2]> {
    pairs.retain(|&(old, new)| {
        old > 0 && new > 0 && fixed.is_none_or(|it| old.cmp(&it.0) == new.cmp(&it.1))
    });
    let (mut positions, mut at) = (vec![[0, 0]], [0, 0]);
    for next in longest_increasing(&pairs).into_iter().map(<[usize; 2]>::from).chain([counts]) {
        for side in 0..2 {
            while at[side] + 1 < next[side] {
                at[side] += 1;
                positions.push(at);
            }
        }
        at = next;
        positions.extend((next != counts).then_some(next));
    }
    positions
}
