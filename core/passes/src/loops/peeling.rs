//! Splits off the first or last iterations of a loop, when a branch in it singles them out.
//!
//! In `for (i = 0; i < n; i++) { if (i == 0) A else B }` the `if` is tested in every iteration, though
//! it goes one way up to some point and the other way from there on. So the loop is cloned. The clone
//! runs first and stops at that point, and the original goes on from where the clone stopped. In each
//! the answer is known, and the branch folds.
//!
//! The same iterations run in the same order. Only the loop's own test runs once more, and nothing
//! before it has an effect. The counter must go up by one to a strict bound, so that it can't wrap.
//!
//! Each peeling doubles a loop, so a run peels once in each nest.
//!
//! ```text
//! ; Before --loop-peeling
//!      %entry = OpLabel
//!               OpBranch %loop
//!       %loop = OpLabel
//!          %i = OpPhi %uint %zero %entry %next %latch
//!       %more = OpULessThan %bool %i %count
//!               OpLoopMerge %done %latch None
//!               OpBranchConditional %more %body %done
//!       %body = OpLabel
//! %is_special = OpIEqual %bool %i %zero
//!               OpSelectionMerge %after None
//!               OpBranchConditional %is_special %special %after
//!    %special = OpLabel
//!               OpStore %out %i
//!               OpBranch %after
//!      %after = OpLabel
//!               OpBranch %latch
//!      %latch = OpLabel
//!       %next = OpIAdd %uint %i %one
//!               OpBranch %loop
//!       %done = OpLabel
//!
//! ; After
//!      %true = OpConstantTrue %bool
//!     %false = OpConstantFalse %bool
//!     %entry = OpLabel
//!              OpBranch %32
//!        %32 = OpLabel
//!              OpBranch %loop_0
//!    %loop_0 = OpLabel
//!       %i_1 = OpPhi %uint %next_0 %latch_0 %zero %32
//!    %more_0 = OpULessThan %bool %i_1 %count
//!    %more_1 = OpULessThan %bool %i_1 %one
//!        %45 = OpLogicalAnd %bool %more_0 %more_1
//!              OpLoopMerge %34 %latch_0 None
//!              OpBranchConditional %45 %body_0 %34
//!    %body_0 = OpLabel
//!              OpBranch %special_0
//! %special_0 = OpLabel
//!              OpStore %out %i_1
//!              OpBranch %after_0
//!   %after_0 = OpLabel
//!              OpBranch %latch_0
//!   %latch_0 = OpLabel
//!    %next_0 = OpIAdd %uint %i_1 %one
//!              OpBranch %loop_0
//!        %34 = OpLabel
//!              OpBranch %loop
//!      %loop = OpLabel
//!         %i = OpPhi %uint %next %latch %i_1 %34
//!      %more = OpULessThan %bool %i %count
//!              OpLoopMerge %done %latch None
//!              OpBranchConditional %more %body %done
//!      %body = OpLabel
//!              OpBranch %after
//!     %after = OpLabel
//!              OpBranch %latch
//!     %latch = OpLabel
//!      %next = OpIAdd %uint %i %one
//!              OpBranch %loop
//!      %done = OpLabel
//! ```

use crate::prelude::*;
use crate::support::branches::{self, straighten};
use crate::support::clones::Clones;
use crate::support::counted_loops::CountedLoop;
use crate::support::loops::{OUT_OF_ROUNDS, check_size, count_argument, was_rewritten};
use crate::support::nesting::selected_loop;
use crate::support::{single_trip, unreachable};

pub static PASS: Pass = Pass {
    name: "loop-peeling",
    summary: "Splits off the iterations that a test of the counter singles out.",
    explanation: "A test such as `i == 0` or `i < 2` inside a loop goes one way for the first \
        iterations and the other way for the rest. The loop becomes two in a row, one for each part, \
        and neither needs the test. That trades size for speed, so no recipe does it.",
    argument: Some(Argument {
        form: "N",
        help: "A loop of more than N instructions is not cloned: 1,000 by default.",
        accepts: |text| count_argument(text).is_some(),
    }),
    rules: &[RULES, branches::RULES, single_trip::RULES, unreachable::RULES],
    questions: &[&QUESTION],
    needs: &[Op::LoopMerge],
    run,
    ..Pass::DEFAULT
};

rules! {
    PEEL = "peel": "{1} changes its answer only once in loop {0}";
}

static QUESTION: Question = Question::new("Why is this loop not peeled?", selected_loop)
    .done_when(|run| was_rewritten(run, &PEEL));

refusals! {
    NO_TURNING_POINT = "no-turning-point": "No branch in it compares the counter with a constant so \
        that the answer changes just once. The counter must also start at a constant, and go up by \
        one to a strict bound.";
}

const DEFAULT_LARGEST: usize = 1000;

/// A condition that is `first_answer` while the counter is below `turn`, and the opposite afterwards.
struct Peel {
    condition: Inst,
    first_answer: bool,
    turn: i64,
}

fn run(editor: &mut Editor, context: &Context) {
    let largest = context.argument.and_then(count_argument).unwrap_or(DEFAULT_LARGEST);
    for &func in context.funcs {
        let (mut plans, mut is_taken) = (Vec::new(), BlockMap::<bool>::default());
        for &looped in editor.loops(func).innermost_first() {
            let plan = check_size(editor, func, looped, largest).and_then(|()| {
                let counted = CountedLoop::of(editor, func, looped)?;
                let must_wait = counted.blocks.iter().any(|&block| is_taken[block]);
                OUT_OF_ROUNDS.at(Inst::NONE).with_number(1).when(must_wait)?;
                let mut branches = counted.blocks.iter().map(|&block| editor.terminator(block));
                let peel = branches.find_map(|branch| turning_point(editor, &counted, branch));
                Ok((peel.ok_or(NO_TURNING_POINT.at(Inst::NONE))?, counted))
            });
            plans.extend(context.inquiry.check(looped.merge.inst, plan));
            is_taken[looped.header] = plans.last().is_some_and(|it| it.1.looped == looped);
        }
        if !plans.is_empty() {
            let mut clones = Clones::new(editor);
            plans.iter().for_each(|(peel, counted)| apply(editor, &mut clones, counted, peel));
            straighten(editor, func);
        }
    }
}

fn turning_point(module: &Module, counted: &CountedLoop, branch: Inst) -> Option<Peel> {
    use Op::*;
    let View::BranchIf { condition, .. } = module.view(branch) else { return None };
    let loop_test = module.op(counted.test.condition);
    let is_plain = condition != counted.test.condition
        && counted.step == 1
        && matches!(loop_test, SLessThan | ULessThan)
        && module.block_of(branch) != counted.looped.latch
        && module.operand(condition, 0) == counted.counter;
    // Where no number is negative, signed and unsigned comparisons agree.
    let natural = |value| module.signed_value(value).filter(|&number| number >= 0 && is_plain);
    let (start, constant) = (natural(counted.start)?, natural(module.operand(condition, 1))?);
    let end = natural(counted.bound);
    let may_pass_sign = loop_test == ULessThan && end.is_none();
    let (first_answer, turn) = match module.op(condition) {
        SLessThan | SLessThanEqual | SGreaterThan | SGreaterThanEqual if may_pass_sign => {
            return None;
        }
        SLessThan | ULessThan => (true, constant),
        SLessThanEqual | ULessThanEqual => (true, constant + 1),
        SGreaterThanEqual | UGreaterThanEqual => (false, constant),
        SGreaterThan | UGreaterThan => (false, constant + 1),
        op @ (IEqual | INotEqual) if constant == start => (op == IEqual, start + 1),
        op @ (IEqual | INotEqual) if end == Some(constant + 1) => (op != IEqual, constant),
        _ => return None,
    };
    (start < turn && turn < end.unwrap_or(i32::MAX.into())).then_some(Peel {
        condition,
        first_answer,
        turn,
    })
}

fn apply(editor: &mut Editor, clones: &mut Clones, counted: &CountedLoop, peel: &Peel) {
    let (header, test) = (counted.looped.header, counted.test);
    let mut edit = editor.because(PEEL.about([editor.label(header), peel.condition]));
    let between = counted.clone_before(&mut edit, clones);

    // The clone also stops at the turning point.
    let branch = clones.of(test.branch);
    let (at, bool_type) = (edit.end_of(edit.block_of(branch)), edit.ty(test.condition));
    let turn = edit.scalar(edit.ty(counted.counter), peel.turn as u64);
    let operands = [clones.of(counted.counter), turn].map(Operand::Id);
    let mut goes_on = edit.insert_for(test.condition, at, Op::ULessThan, bool_type, &operands);
    if edit.signed_value(counted.bound).is_none_or(|bound| bound < 0) {
        let operands = [clones.of(test.condition), goes_on].map(Operand::Id);
        goes_on = edit.insert_for(test.condition, at, Op::LogicalAnd, bool_type, &operands);
    }
    edit.set_condition(branch, goes_on);
    edit.remove_if_unused(clones.of(test.condition));

    // The original starts with the values that the clone ends with.
    for Use { user: phi, position } in edit.phi_entries_from(between) {
        edit.set_operand(phi, position - 1, clones.of(phi));
    }
    for branch in counted.blocks.iter().map(|&it| edit.terminator(it)).collect::<Insts>() {
        if edit.condition_of(branch) == Some(peel.condition) {
            let [first, rest] = [peel.first_answer, !peel.first_answer].map(|it| edit.bool(it));
            edit.set_condition(clones.of(branch), first);
            edit.set_condition(branch, rest);
        }
    }
    [clones.of(peel.condition), peel.condition]
        .into_iter()
        .for_each(|it| edit.remove_if_unused(it));
    clones.forget(&edit, &counted.blocks);
}
