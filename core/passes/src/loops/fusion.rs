//! Joins two loops in a row that count alike into one.
//!
//! The fused loop runs the first body and then the second in each iteration. That saves a counter and a
//! test, and what the first body stores is still at hand when the second reads it.
//!
//! It also changes the order of work: iteration `i` of the second loop now comes before iteration
//! `i + 1` of the first. That is wrong if the two touch the same place, and one of them writes it. So
//! every [`Dependence`] from the first loop to the second must have a distance of zero or more. The
//! second must not use a result of the first either, which would no longer be final.
//!
//! Accesses are compared in pairs, so only loops of a bounded size are fused.
//!
//! ```text
//! ; Before --loop-fusion
//!     %entry = OpLabel
//!              OpBranch %fill
//!      %fill = OpLabel
//!    %fill_i = OpPhi %uint %zero %entry %fill_next %fill_body
//! %fill_more = OpULessThan %bool %fill_i %count
//!              OpLoopMerge %fill_done %fill_body None
//!              OpBranchConditional %fill_more %fill_body %fill_done
//! %fill_body = OpLabel
//!    %fill_a = OpAccessChain %private_word %a %fill_i
//!              OpStore %fill_a %input2
//! %fill_next = OpIAdd %uint %fill_i %one
//!              OpBranch %fill
//! %fill_done = OpLabel
//!              OpBranch %copy
//!      %copy = OpLabel
//!    %copy_i = OpPhi %uint %zero %fill_done %copy_next %copy_body
//! %copy_more = OpULessThan %bool %copy_i %count
//!              OpLoopMerge %copy_done %copy_body None
//!              OpBranchConditional %copy_more %copy_body %copy_done
//! %copy_body = OpLabel
//!    %copy_a = OpAccessChain %private_word %a %copy_i
//!      %word = OpLoad %uint %copy_a
//!    %copy_b = OpAccessChain %private_word %b %copy_i
//!              OpStore %copy_b %word
//! %copy_next = OpIAdd %uint %copy_i %one
//!              OpBranch %copy
//! %copy_done = OpLabel
//!
//! ; After
//!     %entry = OpLabel
//!              OpBranch %fill
//!      %fill = OpLabel
//!    %fill_i = OpPhi %uint %zero %entry %fill_next %copy_body
//! %fill_more = OpULessThan %bool %fill_i %count
//!              OpLoopMerge %copy_done %copy_body None
//!              OpBranchConditional %fill_more %fill_body %copy_done
//! %fill_body = OpLabel
//!    %fill_a = OpAccessChain %private_word %a %fill_i
//!              OpStore %fill_a %input2
//! %fill_next = OpIAdd %uint %fill_i %one
//!              OpBranch %copy
//!      %copy = OpLabel
//!              OpBranch %copy_body
//! %copy_body = OpLabel
//!    %copy_a = OpAccessChain %private_word %a %fill_i
//!      %word = OpLoad %uint %copy_a
//!    %copy_b = OpAccessChain %private_word %b %fill_i
//!              OpStore %copy_b %word
//! %copy_next = OpIAdd %uint %fill_i %one
//!              OpBranch %fill
//! %copy_done = OpLabel
//! ```

use crate::prelude::*;
use crate::support::branches::{self, restore_order};
use crate::support::counted_loops::CountedLoop;
use crate::support::debug_values::forget_values;
use crate::support::dependence::{Dependence, accesses, dependence};
use crate::support::loops::{check_size, count_argument, peak_in, was_rewritten};
use crate::support::nesting::selected_loop;
use crate::support::pressure::COMFORTABLE_PEAK;
use crate::support::single_trip::{Selection, check_exits};

pub static PASS: Pass = Pass {
    name: "loop-fusion",
    summary: "Joins two loops in a row that count alike into one.",
    explanation: "Two adjacent loops with the same start, step and bound can share one counter. \
        The second body then runs before later iterations of the first, so it must not need what \
        those write, nor overwrite what they read. The indices of their accesses show whether it does.",
    argument: Some(Argument {
        form: "N",
        help: "Loops stay apart if together they hold more than N words of values: 96 by default.",
        accepts: |text| count_argument(text).is_some(),
    }),
    rules: &[RULES, branches::REORDERING],
    questions: &[&QUESTION],
    needs: &[Op::LoopMerge],
    run,
    ..Pass::DEFAULT
};

rules! {
    FUSE = "fuse": "loop {1} counts as loop {0} does, and needs nothing from its later iterations";
}

static QUESTION: Question =
    Question::new("Why is this loop not fused with the next?", selected_loop)
        .done_when(|run| was_rewritten(run, &FUSE));

refusals! {
    NO_NEXT_LOOP = "no-next-loop": "No loop follows it with nothing between.";
    COUNTS_OTHERWISE = "counts-otherwise": "{culprit} differs from this loop's counter in its start, \
        its step or its test.";
    USES_RESULT = "uses-result": "{line} needs {other} as it is after the last iteration, which the \
        fused loop could not give it.";
    BACKWARD_DEPENDENCE = "backward-dependence": "{line} may touch a place that {other_line} comes to \
        only in a later iteration, so their order would change.";
    TOO_MANY_REGISTERS = "fused-too-large": "Together the two loops may hold {number} words of values, \
        which is over the limit.";
    NEEDS_ITS_LOOP = "needs-its-loop": ", which the pass can't lead on to the second loop's body.";
}

/// In instructions.
const LARGEST_LOOP: usize = 500;
/// A loop takes part in one fusion a round, so a row of them halves in each.
const ROUNDS: usize = 4;

struct Pair {
    first: CountedLoop,
    /// The empty blocks from the first loop's merge block on.
    between: Vec<Block>,
    second: CountedLoop,
}

fn run(editor: &mut Editor, context: &Context) {
    let limit = context.argument.and_then(count_argument).map_or(COMFORTABLE_PEAK, |it| it as u64);
    for &func in context.funcs {
        for _ in 0..ROUNDS {
            let pairs = find_pairs(editor, func, limit, &context.inquiry);
            if pairs.is_empty() {
                break;
            }
            pairs.iter().for_each(|pair| fuse(editor, pair));
            restore_order(editor, func);
        }
    }
}

/// Pairs that share no block.
fn find_pairs(editor: &Editor, func: Func, limit: u64, inquiry: &Inquiry) -> Vec<Pair> {
    let (loops, mut by_header) = (editor.loops(func), BlockMap::<Option<Loop>>::default());
    loops.innermost_first().iter().for_each(|&looped| by_header[looped.header] = Some(looped));
    let (mut pairs, mut is_taken, mut liveness) = (Vec::new(), BlockMap::<bool>::default(), None);
    for &looped in loops.innermost_first().iter().rev() {
        let plan = find_pair(editor, func, looped, &by_header).and_then(|pair| {
            check_order(editor, &pair)?;
            let liveness =
                liveness.get_or_insert_with(|| Liveness::new(editor, func, &editor.cfg(func)));
            let held =
                peak_in(liveness, &pair.first.blocks) + peak_in(liveness, &pair.second.blocks);
            TOO_MANY_REGISTERS.at(Inst::NONE).with_number(held as usize).when(held > limit)?;
            Ok(pair)
        });
        let Some(pair) = inquiry.check(looped.merge.inst, plan) else { continue };
        let blocks = || pair.first.blocks.iter().chain(&pair.second.blocks);
        if !blocks().any(|&block| is_taken[block]) {
            blocks().for_each(|&block| is_taken[block] = true);
            pairs.push(pair);
        }
    }
    pairs
}

fn find_pair(
    editor: &Editor,
    func: Func,
    looped: Loop,
    by_header: &BlockMap<Option<Loop>>,
) -> Result<Pair, Refusal> {
    let (mut between, mut next) = (Vec::new(), looped.merge.block);
    while editor.code(next).all(|inst| editor.op(inst) == Op::Branch)
        && editor.predecessors(next).count() == 1
        && editor.headers_continuing_at(next).next().is_none()
        && editor.headers_merging_at(next).all(|header| header == looped.header)
    {
        between.push(next);
        next = editor.successors(next).next().unwrap_or(next);
    }
    let is_next = |other: &Loop| {
        other.preheader == between.last().copied()
            && editor
                .users(editor.label(next))
                .all(|it| it == other.merge.inst || !is_declaration(editor, it))
    };
    let other = by_header[next].filter(is_next).ok_or(NO_NEXT_LOOP.at(Inst::NONE))?;
    let [first, second] = [looped, other].map(|it| {
        check_size(editor, func, it, LARGEST_LOOP)?;
        let counted = CountedLoop::of(editor, func, it)?;
        counted.check_reorderable(editor).map(|()| counted)
    });
    let (first, second) = (first?, second?);
    let counting = |it: &CountedLoop| (it.start, it.step, it.bound, editor.op(it.test.condition));
    COUNTS_OTHERWISE.when(counting(&first) != counting(&second), second.counter)?;
    check_exits(
        editor,
        &editor.cfg(func),
        &editor.constructs(func),
        looped.merge,
        Selection::Switch,
    )
    .map_err(|exit| exit.with_ending(&NEEDS_ITS_LOOP))?;
    Ok(Pair { first, between, second })
}

fn is_declaration(module: &Module, inst: Inst) -> bool {
    matches!(module.op(inst), Op::SelectionMerge | Op::LoopMerge)
}

/// Whether the second loop's work can come before the first loop's later iterations.
fn check_order(module: &Module, Pair { first, second, .. }: &Pair) -> Result<(), Refusal> {
    for inst in second.code(module) {
        for (_, operand) in module.id_operands(inst).filter(|it| module.op(it.1) != Op::Label) {
            USES_RESULT.at(inst).with_other(operand).when(first.contains(module, operand))?;
        }
        // What comes before the second test no longer runs after the last iteration.
        let is_carried =
            module.op(inst) == Op::Phi && module.block_of(inst) == second.looped.header;
        let later = module.users(inst).find(|&user| !is_carried && !second.contains(module, user));
        later.map_or(Ok(()), |user| Err(USES_RESULT.at(user).with_other(inst)))?;
    }
    let later_accesses = accesses(module, second);
    for earlier in accesses(module, first) {
        for &later in &later_accesses {
            let is_forward = matches!(
                dependence(module, (first, earlier), (second, later)),
                Dependence::None | Dependence::Distance(0..)
            );
            BACKWARD_DEPENDENCE.at(later).with_other(earlier).when(!is_forward)?;
        }
    }
    Ok(())
}

fn fuse(editor: &mut Editor, Pair { first, between, second }: &Pair) {
    let (header, inner) = (first.looped.header, second.looped.header);
    let mut edit = editor.because(FUSE.about([editor.label(header), editor.label(inner)]));
    let exit = second.looped.merge.block;
    let [test_block, old_test_block] = [first, second].map(|it| edit.block_of(it.test.branch));
    let Some(preheader) = edit.predecessors(header).find(|&it| it != first.looped.latch) else {
        return;
    };

    // A debugger is told nothing after the loop of what no longer runs last.
    for inst in second.code(&edit).collect::<Vec<_>>() {
        forget_values(&mut edit, inst, |block| !second.blocks.contains(&block));
    }

    // All phis stand in the first header, and take the second loop's back edge.
    edit.rename_predecessor(first.looped.latch, second.looped.latch);
    between.iter().for_each(|&block| edit.rename_predecessor(block, preheader));
    edit.replace(second.counter, first.counter);
    for phi in edit.phis(inner).collect::<Insts>() {
        edit.move_to(phi, At::After(edit.label(header)));
    }

    // The first body leads into the second, and only the first test is left.
    edit.redirect_edge(second.looped.latch, inner, header);
    edit.redirect_edge(first.looped.latch, header, inner);
    edit.redirect_edge(test_block, first.looped.merge.block, exit);
    for Use { user, position } in edit.phi_entries_from(old_test_block) {
        if edit.block_of(user) == exit {
            edit.set_operand(user, position, edit.label(test_block));
        }
    }
    let hints = edit.loop_control(first.looped.merge) | edit.loop_control(second.looped.merge);
    let control = (hints & spirv::LoopControl::DONT_UNROLL).bits();
    let targets = [0, 1].map(|position| edit.operand(second.looped.merge.inst, position));
    edit.rewrite(
        first.looped.merge.inst,
        Op::LoopMerge,
        &[targets[0].into(), targets[1].into(), control.into()],
    );
    edit.remove(second.looped.merge.inst);
    if let Some(body) = edit.target_for(second.test.branch, 1) {
        edit.fold_branch(old_test_block, body);
    }
    edit.remove_if_unused(second.test.condition);
    between.iter().for_each(|&block| edit.remove_block(block));
}
