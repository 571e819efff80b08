//! Boolean algebra and selects.

use Op::*;

use super::compare::opposite;
use super::expr::{Expr, Found, Subject, found};
use crate::prelude::*;

rules! {
    CONSTANT = "logic-constant": "one operand of {0} is constant";
    SAME_OPERANDS = "logic-same-operands": "the operands of {0} are the same, or each other's negation";
    DOUBLE_NOT = "logic-double-not": "{0} negates a negation";
    NEGATED_COMPARISON = "logic-negated-comparison": "{0} is the opposite comparison";
    SELECT_KNOWN = "select-known": "select {0} always gives {1}";
    SELECT_LOGIC = "select-logic": "select {0} of booleans is a logical operation";
    SELECT_NEGATED = "select-negated": "select {0} swaps its operands instead of negating its condition";
    SELECT_NESTED = "select-nested": "an operand of select {0} tests the same condition again";
    SELECT_LANES = "select-lanes": "select {0} has a constant condition, so it is a shuffle";
}

pub fn simplify(it: Subject) -> Option<Found> {
    match it.op {
        LogicalNot => negation(it),
        Select => select(it),
        _ => binary(it),
    }
}

fn negated(it: Subject, value: Inst) -> Option<Inst> {
    it.matches(value, LogicalNot).map(|operands| operands.0)
}

fn negation(it: Subject) -> Option<Found> {
    let (module, value) = (it.module, it.operand(0));
    if let Some(original) = negated(it, value) {
        return found(&DOUBLE_NOT, original.into());
    }
    let is_free =
        it.is_last_user_of(value) && !module.marks(value).contains(Marks::OTHER_DECORATION);
    // `RelaxedPrecision` on the negation would come to apply to the numbers.
    let op = opposite(module.op(value))
        .filter(|_| is_free && !module.marks(it.inst).contains(Marks::RELAXED_PRECISION))?;
    found(
        &NEGATED_COMPARISON,
        it.make(op, [0, 1].map(|position| module.operand(value, position).into())),
    )
}

fn binary(it: Subject) -> Option<Found> {
    let (left, right) = it.binary();
    // The result when `left` is false and when it is true.
    let outcomes = |right: [bool; 2]| {
        [false, true].map(|left| match (it.op, right[usize::from(left)]) {
            (LogicalAnd, right) => left && right,
            (LogicalOr, right) => left || right,
            (LogicalEqual, right) => left == right,
            (_, right) => left != right,
        })
    };
    let (rule, outcomes) = match it.module.splat_bits(right) {
        Some(bits) => (&CONSTANT, outcomes([bits != 0; 2])),
        None if left == right => (&SAME_OPERANDS, outcomes([false, true])),
        None if negated(it, left) == Some(right) || negated(it, right) == Some(left) => {
            (&SAME_OPERANDS, outcomes([true, false]))
        }
        None => return None,
    };
    match outcomes {
        [false, true] => found(rule, left.into()),
        [true, false] => found(rule, it.make(LogicalNot, [left.into()])),
        [always, _] => found(rule, it.splat(always.into())),
    }
}

fn select(it: Subject) -> Option<Found> {
    let module = it.module;
    let View::Select { condition, if_true, if_false } = module.view(it.inst) else { return None };
    let select = |condition: Inst, if_true: Inst, if_false: Inst| {
        it.make(Select, [condition, if_true, if_false].map(Expr::Id))
    };
    if let Some(bits) = module.splat_bits(condition) {
        return found(&SELECT_KNOWN, if bits != 0 { if_true } else { if_false }.into());
    }
    if if_true == if_false || module.op(if_false) == Undef {
        return found(&SELECT_KNOWN, if_true.into());
    }
    if module.op(if_true) == Undef {
        return found(&SELECT_KNOWN, if_false.into());
    }
    if let (true, View::Construct { parts }) =
        (module.is_constant(condition), module.view(condition))
    {
        let count = module.lane_count(it.ty)?;
        let choices = (0..count).zip(parts);
        let lanes = choices.map(|(lane, &choice)| {
            Some(if module.bool_value(choice)? { lane } else { lane + count })
        });
        let lanes: SmallVec<[u32; 4]> = lanes.collect::<Option<_>>()?;
        return found(
            &SELECT_LANES,
            super::expr::along_path(
                it.ty,
                VectorShuffle,
                [if_true.into(), if_false.into()],
                &lanes,
            ),
        );
    }
    if let Some(original) = negated(it, condition) {
        return found(&SELECT_NEGATED, select(original, if_false, if_true));
    }
    match (module.view(if_true), module.view(if_false)) {
        (View::Select { condition: again, if_true, .. }, _) if again == condition => {
            return found(&SELECT_NESTED, select(condition, if_true, if_false));
        }
        (_, View::Select { condition: again, if_false, .. }) if again == condition => {
            return found(&SELECT_NESTED, select(condition, if_true, if_false));
        }
        _ if module.ty(condition) != it.ty => return None,
        _ => {}
    }
    let known = |value: Inst, if_chosen: u64| {
        if value == condition { Some(if_chosen) } else { module.splat_bits(value) }
    };
    match (known(if_true, 1), known(if_false, 0)) {
        (Some(1), Some(0)) => found(&SELECT_LOGIC, condition.into()),
        (Some(0), Some(1)) => found(&SELECT_LOGIC, it.make(LogicalNot, [condition.into()])),
        // A select stops poison on the side that it does not pick, and these don't.
        (Some(1), _) if module.is_defined(if_false) => {
            found(&SELECT_LOGIC, it.make(LogicalOr, [condition.into(), if_false.into()]))
        }
        (_, Some(0)) if module.is_defined(if_true) => {
            found(&SELECT_LOGIC, it.make(LogicalAnd, [condition.into(), if_true.into()]))
        }
        _ => None,
    }
}
