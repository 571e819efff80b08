//! Says why the cache has no value for a load.
//!
//! A write is to blame only if a value was known before it. Otherwise the load would stay without
//! that write too.

use super::cache::Cache;
use super::events::Event;
use super::places::{Place, Places, Target};
use crate::Interference;
use crate::prelude::*;

/// The state of a walk at the load.
pub struct Miss<'a> {
    pub module: &'a Module,
    pub cfg: &'a Cfg,
    pub events: &'a [Event],
    pub places: &'a Places,
    pub cache: &'a Cache<'a>,
}

impl Miss<'_> {
    pub fn explain(&self, place: Place) -> Refusal {
        let module = self.module;
        let Some(since) = self.cache.since_last_known(place) else {
            return Cause::FirstAccess.at(Inst::NONE);
        };
        let overlapping = Vec::from_iter(since.filter(|it| self.places.may_overlap(place, it.1)));
        // Only the pass that forgets everything at each label does so without a writer.
        if overlapping.iter().any(|&(writer, _)| writer == Inst::NONE) {
            return Cause::EarlierBlock.at(Inst::NONE);
        }
        let Some(&(writer, target)) = overlapping.first() else {
            return Cause::MixedWrites.at(Inst::NONE);
        };
        let join = Some(writer).filter(|&it| module.op(it) == Op::Label);
        let write = match join {
            Some(label) => {
                write_before(module, self.cfg, self.events, module.block_of(label), target)
            }
            None => Some(writer),
        };
        match write {
            Some(write) => {
                Cause::Overwritten { how: self.interference(place, write, target), join }.at(write)
            }
            None => Cause::TooManyWrites.at(writer),
        }
    }

    fn interference(&self, place: Place, write: Inst, target: Target) -> Interference {
        let module = self.module;
        let is_bound =
            |place: Place| self.places.roots[place.root as usize].aliasing == Aliasing::Bound;
        // An opaque access may write through its pointer, and also synchronize.
        let own_target = self.events.iter().filter_map(Event::as_write).find(|&(other, target)| {
            other == write
                && matches!(target, Target::Place(_))
                && self.places.may_overlap(place, target)
        });
        match (module.op(write), own_target.map_or(target, |it| it.1)) {
            (Op::FunctionCall, _) => Interference::Call,
            (Op::LoopMerge, _) => Interference::Waiting,
            (Op::ImageWrite, _) => Interference::Binding,
            (Op::Load | Op::AtomicLoad, _) => Interference::Ordering,
            _ if !module.has_stated_writes(write) => Interference::Unknown,
            (_, Target::Everything(_)) => Interference::Ordering,
            (_, Target::Place(other))
                if other.root != place.root && is_bound(other) && is_bound(place) =>
            {
                Interference::Binding
            }
            _ => Interference::Pointer,
        }
    }
}

/// A write to `target` on the way from a join's immediate dominator to the join.
fn write_before(
    module: &Module,
    cfg: &Cfg,
    events: &[Event],
    join: Block,
    target: Target,
) -> Option<Inst> {
    let mut is_on_the_way = BlockMap::<bool>::default();
    let mut pending = cfg.predecessors(join).to_vec();
    while let Some(block) = pending.pop() {
        if Some(block) != cfg.dominator(join) && !std::mem::replace(&mut is_on_the_way[block], true)
        {
            pending.extend(cfg.predecessors(block));
        }
    }
    let mut writes = events.iter().filter_map(Event::as_write);
    let found = writes.find(|&(write, to)| to == target && is_on_the_way[module.block_of(write)]);
    found.map(|(write, _)| write)
}
