//! Finds the write to blame when the cache has no value for a load.

use super::cache::Cache;
use super::events::Event;
use super::places::{Place, Target};
use crate::prelude::*;

pub fn explain_miss(
    module: &Module,
    cfg: &Cfg,
    events: &[Event],
    cache: &Cache,
    place: Place,
) -> Refusal {
    let Some((writer, target)) = cache.last_writer(place) else {
        return Cause::FirstAccess.at(Inst::NONE);
    };
    match module.op(writer) {
        Op::Nop => Cause::EarlierBlock.at(Inst::NONE),
        Op::Label => {
            let write = write_before(module, cfg, events, module.block_of(writer), target);
            Cause::WrittenBeforeJoin { label: writer }.at(write.unwrap_or(writer))
        }
        _ => Cause::Overwritten.at(writer),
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
