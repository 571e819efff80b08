//! Uses what branches have shown, and the ranges that integers lie in.
//!
//! Inside `if (c)`, `c` is true. Inside `if (i < 4)`, `i < 10` is true as well, and `min(i, 7)` is
//! `i`. The pass walks down the dominator tree with a stack of such *facts*. A block that only one
//! edge leads to adds what that edge says, and the facts go when the walk leaves the block's subtree.
//!
//! A [`range::Range`] is an interval, with the bits that may be set. A value's range comes from its
//! own instruction and those of its operands, a few steps back, and from the facts.
//!
//! # Why it is safe
//!
//! In SSA form a value never changes, so what a branch found stays true in all that it dominates.
//! Arithmetic that might wrap gives no range at all.
//!
//! # What it leaves alone
//!
//! Floats, vectors, integers of other widths than 32, what a loop's counter has been in earlier
//! iterations, and what a loop's exit test says after the loop. It changes no edge:
//! `eliminate-dead-branches` folds the branches that it decides. Linear time.
//!
//! ```text
//! ; Before --propagate-ranges
//! %is_small = OpULessThan %bool %input %two
//!             OpSelectionMerge %merge None
//!             OpBranchConditional %is_small %then %merge
//!     %then = OpLabel
//!  %clamped = OpExtInst %uint %glsl UMin %input %three
//! %is_large = OpUGreaterThan %bool %input %three
//!   %picked = OpSelect %uint %is_large %zero %clamped
//!             OpStore %out %picked
//!             OpBranch %merge
//!    %merge = OpLabel
//!
//! ; After
//!    %false = OpConstantFalse %bool
//!             ...
//! %is_small = OpULessThan %bool %input %two
//!             OpSelectionMerge %merge None
//!             OpBranchConditional %is_small %then %merge
//!     %then = OpLabel
//!   %picked = OpSelect %uint %false %zero %input
//!             OpStore %out %picked
//!             OpBranch %merge
//!    %merge = OpLabel
//! ```

mod facts;
mod range;

use facts::{Facts, comparison};
use range::{Range, Relation, Sign};
use spirv::GlslStd450Op as Glsl;

use crate::prelude::*;
use crate::support::integers::is_exact_int32;

pub static PASS: Pass = Pass {
    name: "propagate-ranges",
    summary: "Decides tests from earlier branches, and from the ranges of integers.",
    explanation: "A branch tells its arms something: that its condition holds, or that an integer \
        is below another. Masks, shifts and minimums bound their results too. With the range and the \
        possible bits of each integer, the pass decides comparisons, and removes clamps, masks and \
        remainders that can't change anything.",
    rules: &[RULES],
    questions: &[&QUESTION],
    run,
    ..Pass::DEFAULT
};

rules! {
    TESTED = "tested-before": "the branch into block {1} has already decided {0}";
    DECIDED = "range-decides": "the ranges of its operands decide {0}";
    WITHIN = "range-within": "{1} is always in a range where {0} changes nothing";
}

static QUESTION: Question = Question::new("Why do ranges not decide {subject}?", |module, inst| {
    comparison(module, inst).map(|_| inst)
});

refusals! {
    OVERLAP = "ranges-overlap": "By what the pass knows of {culprit} and {other} here, either \
        answer is possible.";
}

fn run(editor: &mut Editor, context: &Context) {
    for &func in context.funcs {
        let (cfg, mut facts) = (editor.cfg(func), Facts::default());
        for &block in cfg.dominator_order() {
            facts.enter(editor, &cfg, block);
            let mut cursor = editor.code(block).next();
            while let Some(inst) = cursor {
                cursor = editor.next_code(inst);
                visit(editor, &facts, inst, &context.inquiry);
            }
        }
    }
}

#[inline]
fn visit(editor: &mut Editor, facts: &Facts, inst: Inst, inquiry: &Inquiry) {
    match editor.op(inst) {
        op if op == Op::BranchConditional || (Op::LogicalEqual..=Op::Select).contains(&op) => {
            use_tested_conditions(editor, facts, inst)
        }
        op if (Op::IEqual..=Op::SLessThanEqual).contains(&op) => {
            let decision = comparison(editor, inst).map(|it| decide(editor, facts, it));
            if let Some(answer) = decision.and_then(|it| inquiry.check(inst, it)) {
                let mut edit = editor.because(DECIDED.about([inst]));
                let constant = edit.bool(answer);
                edit.replace(inst, constant);
            }
        }
        Op::ExtInst | Op::BitwiseAnd | Op::UMod if is_exact_int32(editor, inst) => {
            let same = unchanged_operand(editor, facts, inst);
            if let Some(operand) = same.filter(|&it| editor.ty(it) == editor.ty(inst)) {
                editor.because(WITHIN.about([inst, operand])).replace(inst, operand);
            }
        }
        _ => {}
    }
}

fn use_tested_conditions(editor: &mut Editor, facts: &Facts, inst: Inst) {
    for position in 0..editor.words(inst).len() {
        let operand = editor.operand(inst, position);
        if let Some((truth, scope)) = facts.truth(operand) {
            let mut edit = editor.because(TESTED.about([operand, editor.label(scope)]));
            let constant = edit.bool(truth);
            edit.set_operand(inst, position, constant);
        }
    }
}

fn decide(
    module: &Module,
    facts: &Facts,
    (relation, operands): (Relation, [Inst; 2]),
) -> Result<bool, Refusal> {
    let [left, right] = operands.map(|operand| facts.range(module, operand));
    let (holds, fails) =
        (relation.always_holds(left, right), relation.opposite().always_holds(right, left));
    OVERLAP.at(operands[0]).with_other(operands[1]).when(holds == fails)?;
    Ok(holds)
}

/// The operand that a minimum, a maximum, a clamp, a mask or a remainder always gives back.
fn unchanged_operand(module: &Module, facts: &Facts, inst: Inst) -> Option<Inst> {
    let range = |value| facts.range(module, value);
    let at_most =
        |sign, low, high| Relation::LessOrEqual(sign).always_holds(range(low), range(high));
    let either = |x, y, wins: &dyn Fn(Inst, Inst) -> bool| {
        [[x, y], [y, x]].into_iter().find(|&[one, other]| wins(one, other)).map(|[one, _]| one)
    };
    if let View::Glsl { op, arguments } = module.view(inst) {
        let is_signed = matches!(op, Glsl::SMin | Glsl::SMax | Glsl::SClamp);
        let sign = if is_signed { Sign::Signed } else { Sign::Unsigned };
        return match (op, arguments) {
            (Glsl::SMin | Glsl::UMin, &[x, y]) => either(x, y, &|x, y| at_most(sign, x, y)),
            (Glsl::SMax | Glsl::UMax, &[x, y]) => either(x, y, &|x, y| at_most(sign, y, x)),
            (Glsl::SClamp | Glsl::UClamp, &[x, low, high]) => {
                (at_most(sign, low, x) && at_most(sign, x, high)).then_some(x)
            }
            (Glsl::SAbs, &[x]) => (range(x).signed.low >= 0).then_some(x),
            _ => None,
        };
    }
    match (module.op(inst), module.operands(inst)) {
        (Op::BitwiseAnd, &[x, y]) => either(x, y, &|value, mask| {
            Range::as_constant(range(mask)).is_some_and(|it| range(value).possible_bits & !it == 0)
        }),
        (Op::UMod, &[x, y]) => {
            Relation::Less(Sign::Unsigned).always_holds(range(x), range(y)).then_some(x)
        }
        _ => None,
    }
}
