//! Answers a load from the value last stored to, or loaded from, the same place.
//!
//! The idea is that of Skia's SPIR-V writer, which forgets everything at a loop or a partial
//! store. Here blocks are visited down the dominator tree, so what is known in a block holds in
//! all that it dominates, until something may have overwritten it. A write on a side path or later
//! in a loop takes effect where its path joins: in its block's iterated dominance frontier. See
//! `cache` for how little a write makes it forget. Near-linear time.

mod cache;
mod places;

use cache::Cache;
use places::{Place, Places, Target};

use crate::Fidelity;
use crate::prelude::*;
use crate::support::pointers::with_path;

pub static PASS: Pass = Pass {
    name: "store-cache",
    summary: "Replaces a load with the value last stored to the same place.",
    explanation: "It remembers what was stored to or loaded from each variable, member and \
        element, in any kind of memory, and answers later loads from that, also in later blocks. \
        After a conditional store, in a loop, and at a partial store, call or barrier, it forgets \
        only what may have been written. Volatile and coherent memory is always read again.",
    rules: &[RULES],
    needs: &[Op::Load],
    run: |editor, job| run(editor, job, Joins::Respected),
    ..Pass::DEFAULT
};

pub static BROKEN: Pass = Pass {
    name: "broken-store-cache",
    summary: "Deliberately wrong: a store cache that ignores control flow.",
    explanation: "This pass miscompiles on purpose, to show the behaviour check at work, and is in \
        no recipe. It is store-cache without the step that forgets a value where paths join. So \
        after an if, or at the top of a loop, it still believes the value from before. Its output \
        is valid SPIR-V, which is why validation alone is not enough.",
    fidelity: Fidelity::Wrong,
    rules: &[RULES],
    needs: &[Op::Load],
    run: |editor, job| run(editor, job, Joins::Ignored),
    ..Pass::DEFAULT
};

rules! {
    STORED = "stored": "load {0} gives {1}, which was stored through {2}";
    LOADED = "loaded": "load {0} gives the same as load {1}";
    PART = "part-of-known": "load {0} reads a part of {1}, which is still in memory";
}

#[derive(Clone, Copy, PartialEq)]
enum Joins {
    Respected,
    Ignored,
}

#[derive(Clone, Copy)]
enum Event {
    Enter(Block),
    Load(Inst, Place),
    Store(Inst, Place),
    Write(Target),
}

/// A forwarded index can show two pointers to be the same, which takes another round.
const ROUNDS: usize = 4;

fn run(editor: &mut Editor, job: &Job, joins: Joins) {
    let mut summaries = None;
    for &func in job.funcs {
        if !editor.body(func).any(|inst| is_cacheable_load(editor, inst)) {
            continue;
        }
        let summaries = summaries.get_or_insert_with(|| Summaries::new(editor));
        for _ in 0..ROUNDS {
            if !forward(editor, func, summaries, joins) {
                break;
            }
        }
    }
}

/// Memory that nothing writes is left to `redundancy-elimination`.
#[inline]
fn is_cacheable_load(module: &Module, inst: Inst) -> bool {
    let View::Load { pointer } = module.view(inst) else { return false };
    !module.is_read_only(pointer)
        && module.effect(inst) == Effect::Reads
        && !module.memory_marks(pointer).contains(Marks::COHERENT)
}

/// Says whether a pointer or an index was replaced.
fn forward(editor: &mut Editor, func: Func, summaries: &Summaries, joins: Joins) -> bool {
    let cfg = editor.cfg(func);
    let mut places = Places::default();
    let events = list_events(editor, &cfg, summaries, &mut places);
    let joined = if joins == Joins::Respected {
        writes_at_joins(editor, func, &cfg, &events)
    } else {
        Vec::new()
    };

    let mut cache = Cache::new(&places);
    let mut joined = joined.into_iter().peekable();
    let mut changed_pointer = false;
    for event in events {
        match event {
            Event::Enter(block) => {
                let dominated = cfg.dominated(block);
                cache.enter(dominated.clone());
                while let Some((_, target)) = joined.next_if(|it| it.0 == dominated.start) {
                    cache.forget(target);
                }
            }
            Event::Write(target) => cache.forget(target),
            Event::Store(store, place) => cache.remember(place, store),
            Event::Load(load, place) => {
                let is_address = |user| matches!(editor.view(user), View::AccessChain { .. });
                let feeds_pointer = editor.is_pointer(load) || editor.users(load).any(is_address);
                let before = editor.module_revision();
                answer_load(editor, &mut cache, load, place);
                changed_pointer |= feeds_pointer && editor.module_revision() != before;
            }
        }
    }
    changed_pointer
}

fn list_events(
    module: &Module,
    cfg: &Cfg,
    summaries: &Summaries,
    places: &mut Places,
) -> Vec<Event> {
    let mut events = Vec::with_capacity(32);
    for &block in cfg.dominator_order() {
        events.push(Event::Enter(block));
        for inst in module.code(block) {
            if is_cacheable_load(module, inst) {
                events.push(Event::Load(inst, places.of(module, module.operand(inst, 0))));
                continue;
            }
            module.for_each_write(inst, summaries, |write| {
                events.push(Event::Write(places.target(module, write)))
            });
            if let (Op::Store, Effect::Writes { pointer }) = (module.op(inst), module.effect(inst))
            {
                events.push(Event::Store(inst, places.of(module, pointer)));
            }
        }
    }
    events
}

/// Each join, by its place in the dominator order, with what may have been written on the way.
fn writes_at_joins(module: &Module, func: Func, cfg: &Cfg, events: &[Event]) -> Vec<(u32, Target)> {
    let mut joined = Vec::new();
    if cfg.order().len() == 1 {
        return joined;
    }
    let mut block = Block::default();
    let mut writes = Vec::new();
    for event in events {
        match *event {
            Event::Enter(entered) => block = entered,
            Event::Write(target) => writes.push((target, block)),
            _ => {}
        }
    }
    writes.sort_unstable();
    let mut frontiers = Frontiers::new(module, func, cfg);
    for same in writes.chunk_by(|first, second| first.0 == second.0) {
        let blocks = same.iter().map(|write| write.1);
        frontiers.for_each_join(blocks, |join| joined.push((cfg.dominated(join).start, same[0].0)));
    }
    joined.sort_unstable();
    joined
}

fn answer_load(editor: &mut Editor, cache: &mut Cache, load: Inst, place: Place) {
    let Some((witness, path)) = cache.recall(place) else { return cache.remember(place, load) };
    let stored = match editor.view(witness) {
        View::Store { pointer, value } => Some((pointer, value)),
        _ => None,
    };
    let value = stored.map_or(witness, |(_, value)| value);
    let is_relaxed = |inst| editor.marks(inst).contains(Marks::RELAXED_PRECISION);
    let would_lose_precision = stored.is_none() && is_relaxed(value) && !is_relaxed(load);
    // A conversion with a rounding mode may feed nothing but stores.
    let is_for_stores = editor.decoration(value, spirv::Decoration::FPRoundingMode).is_some();
    let fits = if path.is_empty() {
        editor.ty(value) == editor.ty(load)
    } else {
        editor.is_plain_data(editor.ty(value))
    };

    if fits && !would_lose_precision && !is_for_stores {
        if path.is_empty() {
            let why = stored.map_or(LOADED.about([load, value]), |(pointer, _)| {
                STORED.about([load, value, pointer])
            });
            return editor.because(why).replace(load, value);
        }
        editor.because(PART.about([load, value])).rewrite(
            load,
            Op::CompositeExtract,
            &with_path([value], &path),
        );
    }
    cache.remember(place, load);
}
