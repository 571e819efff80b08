//! Aggressive dead-code elimination: everything is dead until something observable needs it.
//!
//! The plain way is to remove each instruction that has no uses. That misses a variable that is
//! only stored to, a counter that only feeds itself around a loop, and an if with nothing left in
//! it. So this pass works the other way round, like a mark-and-sweep garbage collector.
//!
//! ```text
//! ; Before --eliminate-dead-code-aggressive
//!       %bool = OpTypeBool
//! %local_uint = OpTypePointer Function %uint
//!               ...
//!          %x = OpVariable %local_uint Function
//!  %condition = OpIEqual %bool %input %one
//!               OpSelectionMerge %merge None
//!               OpBranchConditional %condition %then %merge
//!       %then = OpLabel
//!        %sum = OpIAdd %uint %input %one
//!               OpStore %x %sum
//!               OpBranch %merge
//!      %merge = OpLabel
//!               OpStore %out %input
//!
//! ; After
//!          OpBranch %merge
//! %merge = OpLabel
//!          OpStore %out %input
//! ```
//!
//! Nothing reads `%x`, so its store is dead. Then so is `%sum`, and the if, and its condition.
//!
//! # How it works
//!
//! 1. Functions and blocks that can't run are removed, so that they keep nothing alive.
//! 2. [`Liveness`] marks the instructions with a visible effect, and all that they need.
//! 3. [`sweep`] removes the rest. A *construct*, which is an if, a switch or a loop, goes by having
//!    its header branch straight to its merge block.
//!
//! If a call went, its callee may be dead too, and the three run again. Each round takes linear time.
//!
//! # Why it is safe
//!
//! A marked instruction keeps its operands, the stores that it may read and the branches that decide
//! whether it runs. So it runs when it did, on the same values. Skipping a loop also assumes that
//! the loop would have ended, which a shader's must.
//!
//! # What it leaves alone
//!
//! - Every store to a variable that is read anywhere: it does not ask which store a load sees.
//! - A loop that reads coherent or workgroup memory, which may be waiting for another invocation.
//! - Outputs, exports and whatever else matters by being declared: see `support/globals.rs`.

mod explain;
mod liveness;

use liveness::Liveness;

use crate::prelude::*;
use crate::support::dead_functions::{self, remove_dead_functions};
use crate::support::unreachable::{self, remove_cut_off_blocks, remove_unreachable_blocks};

pub static PASS: Pass = Pass {
    name: "eliminate-dead-code-aggressive",
    summary: "Removes everything that no output depends on.",
    explanation: "It assumes that all is dead, then marks what has a visible effect, and all that \
        this depends on: operands, the stores to a variable that is read, and the branches that \
        decide whether it runs. The rest goes, including whole ifs and loops, variables that are \
        only written, and unused inputs, resources, constants and types. Outputs always stay, and so \
        does a loop that reads coherent or workgroup memory, which may be waiting for a change.",
    rules: &[RULES, dead_functions::RULES, unreachable::RULES],
    questions: &[&explain::QUESTION],
    algorithm: Some(Algorithm::Liveness),
    run,
    ..Pass::DEFAULT
};

rules! {
    UNUSED = "unused": "no visible effect depends on {0}";
    UNREAD = "unread-store": "nothing reads what is stored in {0}";
    EMPTY_CONSTRUCT = "empty-construct": "nothing in construct {0} has a visible effect";
}

fn run(editor: &mut Editor, context: &Context) {
    loop {
        remove_dead_functions(editor);
        let funcs: SmallVec<[Func; 8]> = editor.funcs().collect();
        funcs.iter().for_each(|&func| remove_unreachable_blocks(editor, func));
        let liveness = Liveness::new(editor, context.options, &context.recorder);
        context.recorder.note(|| Event::Swept { dead: liveness.dead().collect() });
        context.inquiry.explain(|it| explain::why_live(editor, &liveness, context.options, it));
        if !sweep(editor, &liveness) {
            return;
        }
    }
}

/// Removes what is unmarked, and says whether that included a call. Dead instructions may use one
/// another, so they all go in one rewrite.
fn sweep(editor: &mut Editor, liveness: &Liveness) -> bool {
    let (mut batch, mut removed_call) = (Batch::Empty, false);
    let mut headers = Vec::new();
    for inst in liveness.dead().rev() {
        let why = match editor.view(inst) {
            _ if matches!(editor.op(inst), Op::SelectionMerge | Op::LoopMerge) => {
                headers.push(editor.block_of(inst));
                continue;
            }
            View::Store { pointer, .. } | View::CopyMemory { target: pointer, .. } => {
                UNREAD.about([editor.base_of(pointer)])
            }
            _ => UNUSED.about([inst]),
        };
        removed_call |= editor.op(inst) == Op::FunctionCall;
        editor.because_in(&mut batch, why).remove(inst);
    }

    // The blocks of a bypassed construct can no longer run, and go with their branches.
    let mut funcs = SmallVec::<[Func; 4]>::new();
    for header in headers {
        let Some(merge) = editor.merge(header) else { continue };
        let mut edit = editor.because_in(&mut batch, EMPTY_CONSTRUCT.about([editor.label(header)]));
        edit.remove(merge.inst);
        edit.fold_branch(header, merge.block);
        funcs.extend(edit.parent(header).filter(|func| funcs.last() != Some(func)));
    }
    funcs.into_iter().for_each(|func| remove_cut_off_blocks(editor, func));
    removed_call
}
