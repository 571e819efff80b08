//! Moves an `if` whose condition never changes out of its loop, which is cloned for each side.
//!
//! The condition is *invariant*: it is defined before the loop, so every iteration goes the same
//! way. It is now tested once, to choose between two copies of the loop. One has `true` in its
//! place and the other `false`, and folding those branches leaves each copy with one side.
//!
//! ```text
//! loop { if (c) a(); b(); }        if (c) loop { a(); b(); } else loop { b(); }
//! ```
//!
//! ```text
//! ; Before --loop-unswitch
//! %entry = OpLabel
//!          OpBranch %loop
//!  %loop = OpLabel
//!     %i = OpPhi %uint %zero %entry %next %latch
//!          OpLoopMerge %done %latch None
//!          OpBranchConditional %condition %then %latch
//!  %then = OpLabel
//!          OpStore %out %i
//!          OpBranch %latch
//! %latch = OpLabel
//!  %next = OpIAdd %uint %i %one
//!  %more = OpULessThan %bool %next %three
//!          OpBranchConditional %more %loop %done
//!  %done = OpLabel
//!
//! ; After
//!    %true = OpConstantTrue %bool
//!   %false = OpConstantFalse %bool
//!   %entry = OpLabel
//!            OpBranch %30
//!      %30 = OpLabel
//!            OpSelectionMerge %29 None
//!            OpBranchConditional %condition %loop %loop_0
//!    %loop = OpLabel
//!       %i = OpPhi %uint %next %latch %zero %30
//!            OpLoopMerge %32 %latch None
//!            OpBranch %then
//!    %then = OpLabel
//!            OpStore %out %i
//!            OpBranch %latch
//!   %latch = OpLabel
//!    %next = OpIAdd %uint %i %one
//!    %more = OpULessThan %bool %next %three
//!            OpBranchConditional %more %loop %32
//!      %32 = OpLabel
//!            OpBranch %29
//!  %loop_0 = OpLabel
//!     %i_1 = OpPhi %uint %next_0 %latch_0 %zero %30
//!            OpLoopMerge %36 %latch_0 None
//!            OpBranch %latch_0
//! %latch_0 = OpLabel
//!  %next_0 = OpIAdd %uint %i_1 %one
//!  %more_0 = OpULessThan %bool %next_0 %three
//!            OpBranchConditional %more_0 %loop_0 %36
//!      %36 = OpLabel
//!            OpBranch %29
//!      %29 = OpLabel
//!            OpBranch %done
//!    %done = OpLabel
//! ```
//!
//! Each invocation runs the same work as before, but two things change:
//!
//! - The condition is tested even if the loop would never have come to it. A branch on poison is
//!   undefined, so the condition must be known to be a proper value.
//! - Invocations that disagree on it now run different loops, where they used to meet again after
//!   the `if`. So either they all agree, or nothing in the loop depends on its neighbours, as a
//!   derivative or a barrier does. See [`Convergence`].
//!
//! Each unswitching doubles a loop, so large loops stay, and a run makes only a few rounds.

use crate::prelude::*;
use crate::support::branches::{self, straighten};
use crate::support::clones::Clones;
use crate::support::loops::{
    Escape, OUT_OF_ROUNDS, UNSTRUCTURED, check_blocks, close_loop, escapes, own_preheader,
    was_rewritten,
};
use crate::support::nesting::{check_room_to_nest, selected_loop};
use crate::support::single_trip;
use crate::support::unreachable::{self, remove_unreachable_blocks};

pub static PASS: Pass = Pass {
    name: "loop-unswitch",
    summary: "Turns a loop around an unchanging if into an if around two loops.",
    explanation: "When a branch in a loop goes the same way on every iteration, it can be decided \
        once, before the loop. Each side gets its own copy of the loop, without the branch. That \
        trades size for speed, so no recipe does it, and only small loops qualify. A loop with \
        derivatives, subgroup operations, barriers or calls needs a condition that is the same for \
        all invocations.",
    rules: &[RULES, branches::RULES, single_trip::RULES, unreachable::RULES],
    questions: &[&QUESTION],
    needs: &[Op::LoopMerge],
    run,
    ..Pass::DEFAULT
};

rules! {
    UNSWITCH = "unswitch": "{1} is the same on every iteration of loop {0}";
}

static QUESTION: Question = Question::new("Why is this loop not unswitched?", selected_loop)
    .done_when(|run| was_rewritten(run, &UNSWITCH));

refusals! {
    NO_INVARIANT_BRANCH = "no-invariant-branch": "No two-way branch in it, the back edge's aside, \
        tests a run-time value that is defined before the loop.";
    MAY_BE_POISON = "condition-may-be-poison": "{culprit} would be tested even if the loop never \
        came to its branch, and the pass can't show that it is never poison.";
    MAY_DIVERGE = "may-diverge": "Invocations may disagree on {culprit} and would then run \
        different loops, but code in the loop may depend on which of them run it together.";
}

/// In instructions.
const LARGEST_LOOP: usize = 200;
const ROUNDS: usize = 3;

fn run(editor: &mut Editor, context: &Context) {
    for &func in context.funcs {
        for _ in 0..ROUNDS {
            let is_possible = UNSTRUCTURED.when(!editor.is_structured(), Inst::NONE);
            if let Err(refusal) = is_possible.and_then(|()| check_room_to_nest(editor, func)) {
                context.inquiry.note_within(editor, func, refusal);
                break;
            }
            if !unswitch_innermost(editor, func, &context.inquiry) {
                break;
            }
            straighten(editor, func);
        }
    }
}

/// Unswitches one level of each nest of loops. Says whether there was any to unswitch.
fn unswitch_innermost(editor: &mut Editor, func: Func, inquiry: &Inquiry) -> bool {
    remove_unreachable_blocks(editor, func);
    let (cfg, structural) = (editor.cfg(func), editor.structural_cfg(func));
    let (mut clones, convergence) = (None, Convergence::new(func));
    // The graphs no longer hold for a loop that has, or leads straight to, a header marked here.
    let mut is_changed = BlockMap::<bool>::new(editor, func);
    for &looped in editor.loops(func).innermost_first() {
        let blocks = looped.blocks(&structural);
        let plan = || -> Result<(Inst, Vec<Escape>), Refusal> {
            check_blocks(editor, blocks, LARGEST_LOOP)?;
            let must_wait = blocks.iter().chain([&looped.merge.block]).any(|&it| is_changed[it]);
            OUT_OF_ROUNDS.at(Inst::NONE).with_number(ROUNDS).when(must_wait)?;
            let condition = find_condition(editor, &cfg, &convergence, looped, blocks)?;
            Ok((condition, escapes(editor, &structural, looped)?))
        };
        let Some((condition, escapes)) = inquiry.check(looped.merge.inst, plan()) else { continue };
        let clones = clones.get_or_insert_with(|| Clones::new(editor));
        let mut edit = editor.because(UNSWITCH.about([editor.label(looped.header), condition]));
        let join = close_loop(&mut edit, &cfg, looped, &escapes);
        unswitch(&mut edit, clones, looped, blocks, join, condition);
        is_changed[looped.header] = true;
    }
    clones.is_some()
}

fn code(module: &Module, blocks: &[Block]) -> impl Iterator<Item = Inst> {
    blocks.iter().flat_map(|&block| module.code(block))
}

/// The first condition in a loop that can be tested before it.
fn find_condition(
    editor: &Editor,
    cfg: &Cfg,
    convergence: &Convergence,
    looped: Loop,
    blocks: &[Block],
) -> Result<Inst, Refusal> {
    let mut refusal = NO_INVARIANT_BRANCH.at(Inst::NONE);
    for &block in blocks.iter().filter(|&&block| block != looped.latch) {
        let View::BranchIf { condition, .. } = editor.view(editor.terminator(block)) else {
            continue;
        };
        if editor.is_constant(condition) || !cfg.is_available_at(editor, condition, looped.header) {
            continue;
        }
        refusal = if !editor.is_defined(condition) {
            MAY_BE_POISON.at(condition)
        } else if !convergence.may_split(editor, code(editor, blocks), condition) {
            MAY_DIVERGE.at(condition)
        } else {
            return Ok(condition);
        };
    }
    Err(refusal)
}

/// Makes `fork: if (condition) { loop; exit: } else { clone; its exit: } join:` of a closed loop.
fn unswitch(
    edit: &mut Edit,
    clones: &mut Clones,
    looped: Loop,
    blocks: &[Block],
    join: Block,
    condition: Inst,
) {
    let header = looped.header;
    let fork = own_preheader(edit, looped);

    // Each copy needs a merge block of its own, since `join` will be that of the new if.
    let exit = edit.gather_edges(join, |_| true);
    edit.set_merge_block(looped.merge, exit);
    let blocks = [blocks, &[exit]].concat();
    clones.clone_blocks(edit, &blocks, exit, join);

    for &block in &blocks {
        let branch = edit.terminator(block);
        if edit.condition_of(branch) == Some(condition) {
            let (yes, no) = (edit.bool(true), edit.bool(false));
            edit.set_condition(branch, yes);
            edit.set_condition(clones.of(branch), no);
        }
    }
    edit.insert_selection_merge(edit.end_of(fork), join);
    edit.branch_if(fork, condition, header, clones.of_block(edit, header));
    clones.forget(edit, &blocks);
}
