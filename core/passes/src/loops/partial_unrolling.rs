//! Repeats a loop's body several times within the loop, which then makes fewer trips.
//!
//! The copies run one after another, and the last one takes the back edge. Each keeps the loop's test,
//! so any number of trips works, and no second loop is needed for the rest. When the number is known,
//! so is the one copy in which the loop ends. The others then lose their tests.
//!
//! Each invocation runs the same instructions in the same order, and in the same company. The loop is
//! marked `DontUnroll` afterwards, so that neither this pass nor a driver does it again.
//!
//! ```text
//! ; Before --loop-unroll-partial
//!     %entry = OpLabel
//!              OpBranch %fill
//!      %fill = OpLabel
//!    %fill_i = OpPhi %uint %zero %entry %fill_next %fill_body
//! %fill_more = OpULessThan %bool %fill_i %eight
//!              OpLoopMerge %fill_done %fill_body Unroll
//!              OpBranchConditional %fill_more %fill_body %fill_done
//! %fill_body = OpLabel
//!    %fill_a = OpAccessChain %private_word %a %fill_i
//!              OpStore %fill_a %input
//! %fill_next = OpIAdd %uint %fill_i %one
//!              OpBranch %fill
//! %fill_done = OpLabel
//!
//! ; After
//!        %true = OpConstantTrue %bool
//!       %entry = OpLabel
//!                OpBranch %fill
//!        %fill = OpLabel
//!      %fill_i = OpPhi %uint %zero %entry %fill_next_0 %fill_body_0
//!                OpLoopMerge %38 %fill_body_0 DontUnroll
//!                OpBranch %39
//!          %39 = OpLabel
//!   %fill_more = OpULessThan %bool %fill_i %eight
//!                OpBranchConditional %fill_more %fill_body %38
//!   %fill_body = OpLabel
//!      %fill_a = OpAccessChain %private_word %a %fill_i
//!                OpStore %fill_a %input
//!   %fill_next = OpIAdd %uint %fill_i %one
//!                OpBranch %40
//!          %40 = OpLabel
//! %fill_more_0 = OpULessThan %bool %fill_next %eight
//!                OpBranch %fill_body_0
//! %fill_body_0 = OpLabel
//!    %fill_a_0 = OpAccessChain %private_word %a %fill_next
//!                OpStore %fill_a_0 %input
//! %fill_next_0 = OpIAdd %uint %fill_next %one
//!                OpBranch %fill
//!          %38 = OpLabel
//!                OpBranch %fill_done
//!   %fill_done = OpLabel
//! ```

use spirv::LoopControl;

use crate::prelude::*;
use crate::support::branches::{self, straighten};
use crate::support::clones::Clones;
use crate::support::loops::{
    Escape, OUT_OF_ROUNDS, UNSTRUCTURED, check_size, close_loop, count_argument, empty_header,
    escapes, was_rewritten,
};
use crate::support::nesting::selected_loop;
use crate::support::single_trip::{self, Selection, check_exits};
use crate::support::unreachable::{self, remove_unreachable_blocks};

pub static PASS: Pass = Pass {
    name: "loop-unroll-partial",
    summary: "Repeats the body of a loop marked Unroll several times within the loop.",
    explanation: "The loop stays, but each trip does the work of several. If the number of trips is \
        known, only one of the copies needs the loop's test. Otherwise each keeps it, and the gain is \
        only in the back edges. Only loops marked Unroll are changed.",
    argument: Some(Argument {
        form: "N",
        help: "How many times the body stands in the loop afterwards: 2 by default.",
        accepts: |text| count_argument(text).is_some(),
    }),
    rules: &[RULES, branches::RULES, single_trip::RULES, unreachable::RULES],
    questions: &[&QUESTION],
    needs: &[Op::LoopMerge],
    run,
    ..Pass::DEFAULT
};

rules! {
    REPEAT_BODY = "repeat-body": "loop {0} is marked Unroll, so each trip does the work of several";
}

static QUESTION: Question = Question::new("Why is this loop not partly unrolled?", selected_loop)
    .done_when(|run| was_rewritten(run, &REPEAT_BODY));

refusals! {
    NOT_MARKED = "not-marked-unroll": "{line} does not ask for Unroll.";
    ONE_CONTINUE_TARGET = "one-continue-target": ", and the copies of the body can't each have the \
        targets that it needs.";
}

const DEFAULT_FACTOR: usize = 2;
/// The most instructions that a loop may have afterwards.
const LARGEST_RESULT: usize = 20_000;
const MOST_TRIPS: usize = 4096;
const ROUNDS: usize = 4;

struct Plan {
    looped: Loop,
    blocks: Vec<Block>,
    escapes: Vec<Escape>,
    /// The test that ends the loop and its number of trips, if they are known.
    end: Option<(ExitTest, usize)>,
}

fn run(editor: &mut Editor, context: &Context) {
    let factor = context.argument.and_then(count_argument).unwrap_or(DEFAULT_FACTOR);
    for &func in context.funcs.iter().filter(|_| factor > 1) {
        for _ in 0..ROUNDS {
            if !unroll_innermost(editor, func, factor, &context.inquiry) {
                break;
            }
            straighten(editor, func);
        }
    }
}

/// Unrolls one level of each nest of loops. Says whether there was any to unroll.
fn unroll_innermost(editor: &mut Editor, func: Func, factor: usize, inquiry: &Inquiry) -> bool {
    remove_unreachable_blocks(editor, func);
    let (cfg, structural, constructs) =
        (editor.cfg(func), editor.structural_cfg(func), editor.constructs(func));
    let loops = editor.loops(func);
    let is_marked = |looped: &Loop| editor.loop_control(looped.merge).contains(LoopControl::UNROLL);
    let count = |&looped: &Loop| {
        let trips =
            is_marked(&looped).then(|| editor.trip_count(func, looped, MOST_TRIPS).trips.ok());
        let end = trips.flatten().filter(|it| it.is_exact()).map(|it| (it.test, it.count()));
        let fits = NOT_MARKED
            .when(!is_marked(&looped), looped.merge.inst)
            .and_then(|()| check_size(editor, func, looped, LARGEST_RESULT / factor));
        fits.map(|()| end)
    };
    let ends = Vec::from_iter(loops.innermost_first().iter().map(count));

    // The graphs no longer hold for a loop that has, or leads straight to, a header marked here.
    let (mut clones, mut is_changed) = (None, BlockMap::<bool>::default());
    for (&looped, end) in loops.innermost_first().iter().zip(ends) {
        let plan = end.and_then(|end| {
            UNSTRUCTURED.when(!editor.is_structured(), Inst::NONE)?;
            let blocks = looped.blocks(&structural).to_vec();
            let must_wait = blocks.iter().chain([&looped.merge.block]).any(|&it| is_changed[it]);
            OUT_OF_ROUNDS.at(Inst::NONE).with_number(ROUNDS).when(must_wait)?;
            check_exits(editor, &cfg, &constructs, looped.merge, Selection::Switch)
                .map_err(|exit| exit.with_ending(&ONE_CONTINUE_TARGET))?;
            Ok(Plan { looped, blocks, escapes: escapes(editor, &structural, looped)?, end })
        });
        if let Some(plan) = inquiry.check(looped.merge.inst, plan) {
            let clones = clones.get_or_insert_with(|| Clones::new(editor));
            repeat_body(editor, &cfg, clones, &plan, factor);
            is_changed[looped.header] = true;
        }
    }
    clones.is_some()
}

fn repeat_body(editor: &mut Editor, cfg: &Cfg, clones: &mut Clones, plan: &Plan, factor: usize) {
    let Loop { header, merge, latch, .. } = plan.looped;
    let mut edit = editor.because(REPEAT_BODY.about([editor.label(header)]));
    let exit = close_loop(&mut edit, cfg, plan.looped, &plan.escapes);
    let first = empty_header(&mut edit, header, merge);
    let latch = if latch == header { first } else { latch };
    let body = [&[first], &plan.blocks[1..]].concat();
    let back_entries = edit.phi_entries_from(latch).into_iter();
    let carried = Vec::from_iter(back_entries.filter(|it| edit.block_of(it.user) == header));
    let decide_test = |edit: &mut Edit, copy: usize, branch: Inst| {
        if let Some((test, _)) = plan.end.filter(|&(_, trips)| trips % factor != copy) {
            let goes_on = edit.bool(!test.leaves_on);
            edit.set_condition(branch, goes_on);
        }
    };
    let test = plan.end.map_or(Inst::NONE, |(test, _)| test.branch);

    // The original is the first copy. It is cloned as it stands, so it changes last.
    let (mut last, mut edges) = (latch, Vec::new());
    for copy in 1..factor {
        let source = clones.of_block(&edit, latch);
        // Phis read their entries all at once, so none is set until all are read.
        let next: Insts = carried.iter().map(|&it| clones.of(edit.entry_value(it))).collect();
        carried.iter().zip(next).for_each(|(entry, value)| clones.set(entry.user, value));
        last = clones.clone_blocks(&mut edit, &body, last, exit);
        edges.push((source, clones.of_block(&edit, first)));
        decide_test(&mut edit, copy, clones.of(test));
    }
    decide_test(&mut edit, 0, test);
    edges.into_iter().for_each(|(source, target)| edit.redirect_edge(source, header, target));

    for Use { user: phi, position } in carried {
        for position in [position - 1, position] {
            edit.set_operand(phi, position, clones.of(edit.operand(phi, position)));
        }
    }
    let continue_target = edit.merge(header).and_then(|it| it.continue_target).unwrap_or(latch);
    let targets = [edit.label(exit), clones.of(edit.label(continue_target))];
    let control = LoopControl::DONT_UNROLL.bits();
    edit.rewrite(
        merge.inst,
        Op::LoopMerge,
        &[targets[0].into(), targets[1].into(), control.into()],
    );
    clones.forget(&edit, &[header]);
    clones.forget(&edit, &body);
}
