//! Answers a load from the value last stored to, or loaded from, the same place.
//!
//! The idea is that of Skia's SPIR-V writer, which forgets everything at a loop or a partial
//! store. Here blocks are visited down the dominator tree, so what is known in a block holds in
//! all that it dominates, until something may have overwritten it. A write on a side path or later
//! in a loop takes effect where its path joins: in its block's iterated dominance frontier. See
//! `cache` for how little a write makes it forget. Near-linear time.

mod cache;
mod events;
mod places;

use cache::Cache;
use events::{Event, is_cacheable, list_events, writes_at_joins};
use places::{Place, Places};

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
    run: |editor, job| run(editor, job, Mode::Forward),
    ..Pass::DEFAULT
};

pub static SINGLE_BLOCK: Pass = Pass {
    name: "eliminate-local-single-block",
    summary: "Replaces loads of locals with values stored earlier in the same block.",
    explanation: "The store cache at its simplest: only for function variables, and forgetting \
        everything at each label, so control flow needs no thought.",
    rules: &[RULES],
    needs: &[Op::Load],
    run: |editor, job| run(editor, job, Mode::ForwardLocalsInBlock),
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
    run: |editor, job| run(editor, job, Mode::ForwardPastJoins),
    ..Pass::DEFAULT
};

rules! {
    STORED = "stored": "load {0} gives {1}, which was stored through {2}";
    LOADED = "loaded": "load {0} gives the same as load {1}";
    PART = "part-of-known": "load {0} reads a part of {1}, which is still in memory";
}

pub static STORE_RULES: &[&Rule] = &[&REDUNDANT];
static REDUNDANT: Rule =
    Rule { name: "redundant-store", template: "the memory at {0} holds {1} already" };

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Forward,
    ForwardLocalsInBlock,
    ForwardPastJoins,
    RemoveStores,
}

/// A forwarded index can show two pointers to be the same, which takes another round.
const ROUNDS: usize = 4;

pub fn remove_redundant_stores(editor: &mut Editor, job: &Job) {
    run(editor, job, Mode::RemoveStores);
}

fn run(editor: &mut Editor, job: &Job, mode: Mode) {
    let mut summaries = None;
    for &func in job.funcs {
        if !has_candidates(editor, func, mode) {
            continue;
        }
        let summaries = summaries.get_or_insert_with(|| Summaries::new(editor));
        for _ in 0..ROUNDS {
            if !walk(editor, func, summaries, mode) {
                break;
            }
        }
    }
}

/// Most functions touch each place once, and then there is nothing to set up.
fn has_candidates(module: &Module, func: Func, mode: Mode) -> bool {
    const FEW: usize = 8;
    let wanted = if mode == Mode::RemoveStores { Op::Store } else { Op::Load };
    let mut earlier = SmallVec::<[Inst; FEW]>::new();
    module.body(func).filter(|&inst| is_cacheable(module, inst)).any(|inst| {
        let may_repeat = |&other: &Inst| {
            !surely_differ(module, module.operand(inst, 0), module.operand(other, 0))
        };
        let is_candidate =
            module.op(inst) == wanted && (earlier.len() > FEW || earlier.iter().any(may_repeat));
        earlier.push(inst);
        is_candidate
    })
}

fn surely_differ(module: &Module, first: Inst, second: Inst) -> bool {
    match (module.view(first), module.view(second)) {
        (
            View::AccessChain { base, indices },
            View::AccessChain { base: other_base, indices: others },
        ) if base == other_base => {
            let values = indices
                .iter()
                .zip(others)
                .map(|(&index, &other)| module.int_value(index).zip(module.int_value(other)));
            values.flatten().any(|(index, other)| index != other)
        }
        _ => module.base_of(first) != module.base_of(second),
    }
}

/// Says whether a pointer or an index was replaced.
fn walk(editor: &mut Editor, func: Func, summaries: &Summaries, mode: Mode) -> bool {
    let cfg = editor.cfg(func);
    let mut places = Places::default();
    let events = list_events(editor, &cfg, summaries, &mut places);
    let joined = match mode {
        Mode::Forward | Mode::RemoveStores => writes_at_joins(editor, func, &cfg, &events),
        Mode::ForwardLocalsInBlock | Mode::ForwardPastJoins => Vec::new(),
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
                if mode == Mode::ForwardLocalsInBlock {
                    cache.forget(places::Target::Everything(Memory::all()));
                }
            }
            Event::Write(target) => cache.forget(target),
            Event::Store(store, place) => {
                if mode != Mode::RemoveStores || !remove_if_redundant(editor, &cache, store, place)
                {
                    cache.forget(place.as_target());
                    cache.remember(place, store);
                }
            }
            Event::Load(load, place) if mode == Mode::RemoveStores => {
                if cache.recall(place).is_none_or(|(_, path)| !path.is_empty()) {
                    cache.remember(place, load);
                }
            }
            Event::Load(_, place)
                if mode == Mode::ForwardLocalsInBlock
                    && places.roots[place.root as usize].memory != Memory::LOCAL => {}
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

fn remove_if_redundant(editor: &mut Editor, cache: &Cache, store: Inst, place: Place) -> bool {
    let View::Store { pointer, value } = editor.view(store) else { return false };
    let holds_value = |witness: Inst| {
        witness == value || editor.op(witness) == Op::Store && editor.operand(witness, 1) == value
    };
    let is_redundant =
        cache.recall(place).is_some_and(|(witness, path)| path.is_empty() && holds_value(witness));
    if is_redundant {
        editor.because(REDUNDANT.about([pointer, value])).remove(store);
    }
    is_redundant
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
