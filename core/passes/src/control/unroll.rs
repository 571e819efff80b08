//! Replaces a loop of known length with that many copies of its body.
//!
//! The body is cloned once more than it completes, since the last iteration runs as far as the
//! test. The header becomes a one-case switch, so that other breaks stay valid, and each copy's
//! test gets its known condition. Folding branches then straightens it all out. Linear in the
//! result, for each of the first 16 levels of nesting.

use spirv::LoopControl;

use super::trip_count::{Trips, count_trips};
use super::{dead_branches, single_trip};
use crate::legalize::handles::chains_into_local_handles;
use crate::prelude::*;
use crate::support::clones::Clones;
use crate::support::loops::{Escape, Loop, MOST_LEVELS, close_loop, empty_header};
use crate::support::unreachable::{self, remove_unreachable_blocks};

pub static PASS: Pass = Pass {
    name: "loop-unroll",
    summary: "Unrolls loops of known length that ask for it, or that get smaller.",
    explanation: "The loop's counter is run at compile time to find how often it repeats, and the \
        body is copied that often. In each copy the counter is a constant, so later passes can fold \
        it and split the arrays that it indexes. A loop is unrolled if it is marked Unroll, if the \
        copies would be smaller than the loop, or if it indexes a local array of textures, which \
        Vulkan forbids. DontUnroll and a `continue` prevent it.",
    rules: &[RULES, dead_branches::RULES, single_trip::RULES, unreachable::RULES],
    needs: &[Op::LoopMerge],
    run: |editor, job| run(editor, job, &Inquiry::default()),
    ..Pass::DEFAULT
};

rules! {
    HINTED = "hinted": "loop {0} is marked Unroll, and the test of {1} fixes its length";
    NEEDED = "local-textures": "loop {0} indexes a local array of textures, and the test of {1} fixes its length";
    SMALLER = "smaller": "loop {0} is smaller unrolled, and the test of {1} fixes its length";
}

const MOST_HINTED_TRIPS: usize = 1024;
const MOST_OTHER_TRIPS: usize = 16;
/// The most words that one loop may grow to.
const LOOP_BUDGET: usize = 100_000;
/// One run makes about this many instructions at most, or `GROWTH` times the input if that is more.
const RUN_BUDGET: usize = 200_000;
const GROWTH: usize = 5;

struct Plan {
    looped: Loop,
    trips: Trips,
    escapes: Vec<Escape>,
    why: Why,
}

pub fn run(editor: &mut Editor, job: &Job, inquiry: &Inquiry) {
    let ceiling = editor.inst_bound() + RUN_BUDGET.max(GROWTH * editor.loaded_count());
    for &func in job.funcs {
        for _ in 0..MOST_LEVELS {
            if !unroll_innermost(editor, func, ceiling, inquiry) {
                break;
            }
            dead_branches::fold_function(editor, func, true);
        }
    }
}

/// No loop is unrolled once the module's [`Module::inst_bound`] has reached `ceiling`.
fn unroll_innermost(editor: &mut Editor, func: Func, ceiling: usize, inquiry: &Inquiry) -> bool {
    let cfg = editor.cfg(func);
    let handle_chains = chains_into_local_handles(editor, func);
    let counted = Loop::shallow_first(editor, func, inquiry).into_iter().filter_map(|looped| {
        let control = editor.words(looped.merge.inst)[2];
        let is_hinted = control & LoopControl::UNROLL.bits() != 0;
        let most = if is_hinted || !handle_chains.is_empty() {
            MOST_HINTED_TRIPS
        } else {
            MOST_OTHER_TRIPS
        };
        let declaration = looped.merge.inst;
        let trips = Cause::DontUnroll
            .when(control & LoopControl::DONT_UNROLL.bits() != 0, declaration)
            .and_then(|()| Cause::Unstructured.when(!editor.is_structured(), Inst::NONE))
            .and_then(|()| Cause::OverBudget.when(editor.inst_bound() >= ceiling, Inst::NONE))
            .and_then(|()| count_trips(editor, &cfg, looped, most));
        Some((looped, is_hinted, inquiry.check(declaration, trips)?))
    });
    let counted: Vec<_> = counted.collect();
    if counted.is_empty() {
        return false;
    }
    let before = editor.module_revision();
    remove_unreachable_blocks(editor, func, false);
    if editor.module_revision() != before {
        return true;
    }
    let (structural, constructs) = (Cfg::structural(editor, func), editor.constructs(func));

    let mut indexes_handles = BlockMap::<bool>::new(editor, func);
    handle_chains.iter().for_each(|&chain| indexes_handles[editor.block_of(chain)] = true);

    let mut clones = None;
    // Unrolling outdates what is known of the loops around, and of one that it leads straight to.
    let mut changed = BlockMap::<bool>::new(editor, func);
    for (looped, is_hinted, trips) in counted {
        let blocks = looped.blocks(&structural);
        let is_current = !blocks.iter().chain([&looped.merge.block]).any(|&block| changed[block]);
        let Loop { header, merge, .. } = looped;
        let exits = || single_trip::check_exits(editor, &cfg, &constructs, header, merge, true);
        if !is_current || inquiry.check(merge.inst, exits()).is_none() {
            continue;
        }
        let is_needed = blocks.iter().any(|&block| indexes_handles[block]);
        let demand = is_hinted.then_some(&HINTED).or(is_needed.then_some(&NEEDED));
        let rule = Cause::OverBudget
            .when(editor.inst_bound() >= ceiling, Inst::NONE)
            .and_then(|()| reason_to_unroll(editor, looped, blocks, &trips, demand));
        let Some(rule) = inquiry.check(merge.inst, rule) else { continue };
        let escapes = looped.escapes(editor, &structural);
        let Some(escapes) = inquiry.check(merge.inst, escapes) else { continue };
        let why = rule.about([editor.label(header), editor.operand(trips.test, 0)]);
        let clones = clones.get_or_insert_with(|| Clones::new(editor));
        unroll(editor, &cfg, clones, blocks, Plan { looped, trips, escapes, why });
        changed[header] = true;
    }
    clones.is_some()
}

fn reason_to_unroll(
    module: &Module,
    looped: Loop,
    blocks: &[Block],
    trips: &Trips,
    demand: Option<&'static Rule>,
) -> Result<&'static Rule, Refusal> {
    let words = |inst: Inst| module.word_count(inst);
    let (mut whole, mut lasting) = (0, 0);
    let mut folded = trips.slice.clone();
    for &block in blocks {
        whole += words(module.label(block));
        for inst in module.code(block) {
            let is_known = |(_, id): (usize, Inst)| {
                module.func_of(id).is_none() && module.op(id) != Op::Variable
                    || folded.contains(&id)
            };
            let folds = folded.len() < 64
                && module.is_speculatable(inst)
                && module.id_operands(inst).all(is_known);
            let is_scaffolding = inst == trips.test
                || inst == looped.merge.inst
                || module.op(inst) == Op::Phi && block == looped.header
                || module.op(inst) == Op::Branch;
            whole += words(inst);
            if folds {
                folded.push(inst);
            } else if !is_scaffolding && !trips.slice.contains(&inst) {
                // A branch that stays keeps its blocks too.
                lasting += words(inst) + if module.is_terminator(inst) { 8 } else { 0 };
            }
        }
    }
    // Code before the test runs once more than the loop repeats.
    let test_block = module.block_of(trips.test);
    let is_tested_last = test_block == looped.latch
        || blocks.iter().position(|&it| it == test_block) > Some(blocks.len() / 2);
    // Even copies that fold away are made first.
    let fits = whole.saturating_mul(trips.count) <= LOOP_BUDGET;
    let is_smaller = lasting.saturating_mul(trips.count + usize::from(is_tested_last)) <= whole;
    if is_smaller && (fits || trips.count <= MOST_OTHER_TRIPS) {
        return Ok(&SMALLER);
    }
    let demand =
        demand.ok_or(Cause::LargerUnrolled { trips: trips.count as u32 }.at(looped.merge.inst))?;
    Cause::OverBudget.when(!fits, Inst::NONE).map(|()| demand)
}

fn unroll(editor: &mut Editor, cfg: &Cfg, clones: &mut Clones, blocks: &[Block], plan: Plan) {
    let Plan { looped, trips, escapes, why } = plan;
    let header = looped.header;
    let mut edit = editor.because(why);
    let exit = close_loop(&mut edit, cfg, looped, &escapes);
    let first = empty_header(&mut edit, header, looped.merge);
    let latch = if looped.latch == header { first } else { looped.latch };
    let body = [&[first], &blocks[1..]].concat();
    let carried =
        edit.phi_entries_from(latch).into_iter().filter(|it| edit.block_of(it.user) == header);
    let carried: Vec<(Inst, Inst)> =
        carried.map(|it| (it.user, edit.operand(it.user, it.position - 1))).collect();

    let (mut previous, mut last) = (header, header);
    for iteration in 0..=trips.count {
        last = clones.clone_blocks(&mut edit, &body, last, exit);
        let start = clones.of_block(&edit, first);
        edit.redirect_edge(previous, if previous == header { first } else { header }, start);
        let condition = edit.bool((iteration == trips.count) == trips.leaves_on);
        edit.set_operand(clones.of(trips.test), 0, condition);
        previous = clones.of_block(&edit, latch);
        // Phis read their entries all at once.
        let next: Insts = carried.iter().map(|&(_, value)| clones.of(value)).collect();
        carried.iter().zip(next).for_each(|(&(phi, _), value)| clones.set(phi, value));
    }
    edit.fold_branch(previous, exit);
    clones.forget(&edit, blocks);
    clones.forget(&edit, &[first]);
    single_trip::declare_selection(&mut edit, header, looped.merge.inst, exit);
    body.into_iter().rev().for_each(|block| edit.remove_block(block));
}
