//! Splits a loop that does several things into two loops.
//!
//! Each half then holds fewer values at once, which leaves a GPU registers for more invocations. It is
//! the reverse of `loop-fusion`.
//!
//! A loop's *results* are its stores, and the values that are used after it. A result's *slice* is all
//! in the loop that it is computed from. The list of results is cut in two, and the loop is cloned. Each
//! loop keeps only the slices of its own part. Arithmetic that both need is done in both, as is the counting.
//!
//! All of the first loop now runs before any of the second. So every [`Dependence`] between them must
//! have led from the first part to the second already. Of the cuts where that holds, the pass takes the one
//! nearest the middle. Accesses are compared in pairs, so only loops of a bounded size are split.
//!
//! ```text
//! ; Before --loop-fission
//!     %entry = OpLabel
//!              OpBranch %fill
//!      %fill = OpLabel
//!    %fill_i = OpPhi %uint %zero %entry %fill_next %fill_body
//! %fill_more = OpULessThan %bool %fill_i %count
//!              OpLoopMerge %fill_done %fill_body None
//!              OpBranchConditional %fill_more %fill_body %fill_done
//! %fill_body = OpLabel
//!    %fill_a = OpAccessChain %private_word %a %fill_i
//!              OpStore %fill_a %input
//!    %fill_b = OpAccessChain %private_word %b %fill_i
//!              OpStore %fill_b %input2
//! %fill_next = OpIAdd %uint %fill_i %one
//!              OpBranch %fill
//! %fill_done = OpLabel
//!
//! ; After
//!       %entry = OpLabel
//!                OpBranch %42
//!          %42 = OpLabel
//!                OpBranch %fill_0
//!      %fill_0 = OpLabel
//!    %fill_i_1 = OpPhi %uint %fill_next_0 %fill_body_0 %zero %42
//! %fill_more_0 = OpULessThan %bool %fill_i_1 %count
//!                OpLoopMerge %44 %fill_body_0 None
//!                OpBranchConditional %fill_more_0 %fill_body_0 %44
//! %fill_body_0 = OpLabel
//!    %fill_a_0 = OpAccessChain %private_word %a %fill_i_1
//!                OpStore %fill_a_0 %input
//! %fill_next_0 = OpIAdd %uint %fill_i_1 %one
//!                OpBranch %fill_0
//!          %44 = OpLabel
//!                OpBranch %fill
//!        %fill = OpLabel
//!      %fill_i = OpPhi %uint %fill_next %fill_body %zero %44
//!   %fill_more = OpULessThan %bool %fill_i %count
//!                OpLoopMerge %fill_done %fill_body None
//!                OpBranchConditional %fill_more %fill_body %fill_done
//!   %fill_body = OpLabel
//!      %fill_b = OpAccessChain %private_word %b %fill_i
//!                OpStore %fill_b %input2
//!   %fill_next = OpIAdd %uint %fill_i %one
//!                OpBranch %fill
//!   %fill_done = OpLabel
//! ```

use rustc_hash::FxHashSet;

use crate::prelude::*;
use crate::support::clones::Clones;
use crate::support::counted_loops::CountedLoop;
use crate::support::dependence::{Dependence, accesses, dependence};
use crate::support::loops::{check_size, count_argument, peak_in, was_rewritten};
use crate::support::nesting::selected_loop;

pub static PASS: Pass = Pass {
    name: "loop-fission",
    summary: "Splits a loop that does several things into two loops.",
    explanation: "When the first statements of a loop need nothing that its later ones did in earlier \
        iterations, they can have a loop of their own, which runs first. Each loop then holds fewer \
        values at once, at the price of counting twice. Only outermost loops are split, once in a run.",
    argument: Some(Argument {
        form: "N",
        help: "Only a loop that holds more than N words of values at once is split: 1 by default.",
        accepts: |text| count_argument(text).is_some(),
    }),
    rules: &[RULES],
    questions: &[&QUESTION],
    needs: &[Op::LoopMerge],
    run,
    ..Pass::DEFAULT
};

rules! {
    DISTRIBUTE = "distribute": "loop {0} starts with work that does not depend on the rest";
}

static QUESTION: Question = Question::new("Why is this loop not split in two?", selected_loop)
    .done_when(|run| was_rewritten(run, &DISTRIBUTE));

refusals! {
    INNER_LOOP = "inner-loop": "It is inside loop {culprit}, and the pass splits only outermost loops.";
    FEW_VALUES = "few-live-values": "It holds only {number} words of values at once, which is within \
        the limit.";
    NO_CUT = "no-cut": "Its stores and results can't be cut into two parts of which the first is known \
        not to depend on the second.";
}

/// In instructions.
const LARGEST_LOOP: usize = 500;

/// The results of one of the two loops, with their slices.
struct Part {
    results: Vec<Inst>,
    slice: FxHashSet<Inst>,
}

fn run(editor: &mut Editor, context: &Context) {
    let limit = context.argument.and_then(count_argument).unwrap_or(1) as u64;
    for &func in context.funcs {
        let (mut plans, mut liveness) = (Vec::new(), None);
        for &looped in editor.loops(func).innermost_first() {
            let mut plan = || {
                looped.parent.map_or(Ok(()), |outer| Err(INNER_LOOP.at(editor.label(outer))))?;
                check_size(editor, func, looped, LARGEST_LOOP)?;
                let counted = CountedLoop::of(editor, func, looped)?;
                counted.check_reorderable(editor)?;
                let liveness =
                    liveness.get_or_insert_with(|| Liveness::new(editor, func, &editor.cfg(func)));
                let held = peak_in(liveness, &counted.blocks);
                FEW_VALUES.at(Inst::NONE).with_number(held as usize).when(held <= limit)?;
                Ok((halves(editor, &counted)?, counted))
            };
            plans.extend(context.inquiry.check(looped.merge.inst, plan()));
        }
        let mut clones = None;
        // A loop is split before those that use its results, which are then cloned as they have become.
        for (halves, counted) in plans.iter().rev() {
            let clones = clones.get_or_insert_with(|| Clones::new(editor));
            split(editor, clones, counted, halves);
        }
    }
}

/// Shares out a loop's results between two loops.
fn halves(module: &Module, counted: &CountedLoop) -> Result<[Part; 2], Refusal> {
    // Both loops take the same ways, so every slice starts with what the branches need.
    let is_flow =
        |&inst: &Inst| module.effect(inst) == Effect::Structure && module.op(inst) != Op::Phi;
    let flow = counted.code(module).filter(is_flow).collect();
    let control = slice(module, counted, flow, FxHashSet::default());
    let is_used_later = |&inst: &Inst| {
        !control.contains(&inst) && module.users(inst).any(|it| !counted.contains(module, it))
    };
    let stores = counted.code(module).filter(|&inst| module.op(inst) == Op::Store);
    let results = Vec::from_iter(stores.chain(counted.code(module).filter(is_used_later)));
    let part = |results: &[Inst]| Part {
        results: results.to_vec(),
        slice: slice(module, counted, results.to_vec(), control.clone()),
    };

    let backward = backward_pairs(module, counted);
    let is_allowed = |[first, second]: &[Part; 2]| {
        !backward
            .iter()
            .any(|[one, other]| first.slice.contains(one) && second.slice.contains(other))
    };
    let mut cuts = Vec::from_iter(1..results.len());
    sort_by_key(&mut cuts, |&cut| (2 * cut).abs_diff(results.len()));
    let mut choices = cuts.into_iter().map(|cut| [part(&results[..cut]), part(&results[cut..])]);
    choices.find(is_allowed).ok_or(NO_CUT.at(Inst::NONE))
}

/// The pairs of accesses of which the second may come to some place before the first does.
fn backward_pairs(module: &Module, counted: &CountedLoop) -> Vec<[Inst; 2]> {
    let (all, mut pairs) = (accesses(module, counted), Vec::new());
    for (place, &first) in all.iter().enumerate() {
        for (other_place, &second) in all.iter().enumerate() {
            let is_forward = match dependence(module, (counted, first), (counted, second)) {
                Dependence::None | Dependence::Distance(1..) => true,
                // In an inner loop, each of the two may follow the other.
                Dependence::Distance(0) => place < other_place && counted.looped.height == 0,
                _ => false,
            };
            pairs.extend((!is_forward).then_some([first, second]));
        }
    }
    pairs
}

/// Adds some instructions to `known`, with all in the loop that they are computed from.
fn slice(
    module: &Module,
    counted: &CountedLoop,
    mut pending: Vec<Inst>,
    mut known: FxHashSet<Inst>,
) -> FxHashSet<Inst> {
    while let Some(inst) = pending.pop() {
        if counted.contains(module, inst) && known.insert(inst) {
            pending.extend(module.id_operands(inst).map(|(_, operand)| operand));
        }
    }
    known
}

fn split(
    editor: &mut Editor,
    clones: &mut Clones,
    counted: &CountedLoop,
    [first, second]: &[Part; 2],
) {
    let code = Vec::from_iter(counted.code(editor));
    let mut edit = editor.because(DISTRIBUTE.about([editor.label(counted.looped.header)]));
    counted.clone_before(&mut edit, clones);
    for &result in &first.results {
        let later = edit.uses(result).filter(|it| !counted.contains(&edit, it.user));
        for Use { user, position } in later.collect::<Vec<_>>() {
            edit.set_operand(user, position, clones.of(result));
        }
    }
    let unneeded = code.iter().rev().flat_map(|&inst| {
        let clone = (!first.slice.contains(&inst)).then(|| clones.of(inst));
        clone.into_iter().chain((!second.slice.contains(&inst)).then_some(inst))
    });
    let unneeded = Vec::from_iter(unneeded);
    clones.forget(&edit, &counted.blocks);
    unneeded.into_iter().for_each(|inst| edit.remove(inst));
}
