//! Integer algebra. Arithmetic wraps, so it obeys the laws of a ring; division obeys few.

use Op::*;
use spvlab_eval::truncate;

use super::expr::{Expr, Found, Subject, found};
use crate::prelude::*;

rules! {
    IDENTITY = "integer-identity": "the constant operand of {0} leaves the other as it is";
    ABSORB = "integer-absorb": "the constant operand of {0} decides its result";
    SAME_OPERANDS = "integer-same-operands": "both operands of {0} are the same";
    UNARY = "integer-unary": "{0} is a negation or complement in disguise";
    INVOLUTION = "integer-involution": "{0} undoes its operand";
    CANCEL = "integer-cancel": "a term of {0} cancels out";
    NEGATED_TERM = "integer-negated-term": "the negation in {0} merges with the addition or subtraction";
    REGROUP = "integer-regroup": "the constants of {0} and its operand combine";
    SHIFTS = "integer-shifts": "the shifts of {0} and its operand combine";
    NEEDLESS_MASK = "integer-needless-mask": "the bits that {0} clears are already zero";
}

pub fn simplify(it: Subject) -> Option<Found> {
    if matches!(it.op, SNegate | Not) {
        let (inner, _) = it.matches(it.operand(0), it.op)?;
        return found(&INVOLUTION, it.bits_of(inner));
    }
    let (left, right) = it.binary();
    match (it.module.splat_bits(left), it.module.splat_bits(right)) {
        (_, Some(constant)) => {
            with_constant(it, left, constant).or_else(|| regroup(it, left, constant))
        }
        (Some(0), _) if it.op == ISub => found(&UNARY, it.make(SNegate, [right.into()])),
        (Some(0), _) if is_shift(it.op) => found(&ABSORB, it.splat(0)),
        _ => of_variables(it, left, right),
    }
}

fn is_shift(op: Op) -> bool {
    matches!(op, ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic)
}

fn with_constant(it: Subject, value: Inst, constant: u64) -> Option<Found> {
    let ones = truncate(!0, it.width_of(it.inst));
    match (it.op, constant) {
        (IAdd | ISub | BitwiseOr | BitwiseXor, 0) | (IMul | UDiv | SDiv, 1) => {
            found(&IDENTITY, it.bits_of(value))
        }
        (op, 0) if is_shift(op) => found(&IDENTITY, it.bits_of(value)),
        (IMul | BitwiseAnd, 0) | (UMod | SRem | SMod, 1) => found(&ABSORB, it.splat(0)),
        (BitwiseAnd, _) if constant == ones => found(&IDENTITY, it.bits_of(value)),
        (BitwiseOr, _) if constant == ones => found(&ABSORB, it.splat(ones)),
        (BitwiseXor, _) if constant == ones => found(&UNARY, it.make(Not, [value.into()])),
        (IMul, _) if constant == ones => found(&UNARY, it.make(SNegate, [value.into()])),
        (BitwiseAnd, _) if possible_bits(it, value) & !constant == 0 => {
            found(&NEEDLESS_MASK, it.bits_of(value))
        }
        _ => None,
    }
}

/// The bits of a value that may be set, judging by its own instruction.
pub fn possible_bits(it: Subject, value: Inst) -> u64 {
    let module = it.module;
    let width = it.width_of(value);
    let ones = truncate(!0, width);
    let op = module.op(value);
    let constant = || module.splat_bits(it.matches(value, op)?.1);
    let shift = || constant().filter(|&count| count < width.into());
    let known = match op {
        BitwiseAnd => constant(),
        ShiftRightLogical => shift().map(|count| ones >> count),
        ShiftLeftLogical => shift().map(|count| ones << count),
        UMod => constant()
            .and_then(|divisor| divisor.checked_next_power_of_two())
            .filter(|&it| it > 1)
            .map(|it| it - 1),
        UConvert => Some(truncate(!0, it.width_of(module.operand(value, 0)))),
        _ => None,
    };
    known.unwrap_or(ones) & ones
}

/// `(x op a) op b` is `x op (a op b)`.
fn regroup(it: Subject, value: Inst, outer: u64) -> Option<Found> {
    let inner_op = it.module.op(value);
    let (base, inner) = it.matches(value, inner_op).filter(|_| it.may_absorb(value))?;
    let inner = it.module.splat_bits(inner)?;
    let signed = |op: Op, term: u64| if op == ISub { term.wrapping_neg() } else { term };
    let (op, combined) = match (it.op, inner_op) {
        (IAdd | ISub, IAdd | ISub) => {
            (IAdd, signed(it.op, outer).wrapping_add(signed(inner_op, inner)))
        }
        (IMul, IMul) => (IMul, outer.wrapping_mul(inner)),
        (BitwiseAnd, BitwiseAnd) => (BitwiseAnd, outer & inner),
        (BitwiseOr, BitwiseOr) => (BitwiseOr, outer | inner),
        (BitwiseXor, BitwiseXor) => (BitwiseXor, outer ^ inner),
        (op, _) if op == inner_op && is_shift(op) => return combine_shifts(it, base, inner, outer),
        _ => return None,
    };
    found(&REGROUP, it.make(op, [base.into(), it.splat(combined)]))
}

fn combine_shifts(it: Subject, base: Inst, inner: u64, outer: u64) -> Option<Found> {
    let width = u64::from(it.width_of(it.inst));
    if inner >= width || outer >= width {
        return None;
    }
    if inner + outer >= width && it.op != ShiftRightArithmetic {
        return found(&SHIFTS, it.splat(0));
    }
    let count = Expr::Splat(it.module.ty(it.operand(1)), (inner + outer).min(width - 1));
    found(&SHIFTS, it.make(it.op, [base.into(), count]))
}

fn of_variables(it: Subject, left: Inst, right: Inst) -> Option<Found> {
    let without = |pair, op, term| it.without(pair, op, term);
    let rest = match it.op {
        ISub | BitwiseXor if left == right => return found(&SAME_OPERANDS, it.splat(0)),
        BitwiseAnd | BitwiseOr if left == right => return found(&SAME_OPERANDS, it.bits_of(left)),
        ISub => without(left, IAdd, right)
            .or_else(|| it.matches(right, ISub).filter(|it| it.0 == left).map(|it| it.1)),
        IAdd => without(left, ISub, right).or_else(|| without(right, ISub, left)),
        BitwiseXor => without(left, BitwiseXor, right).or_else(|| without(right, BitwiseXor, left)),
        _ => return None,
    };
    if let Some(rest) = rest {
        return found(&CANCEL, it.bits_of(rest));
    }
    let negated = |value| it.matches(value, SNegate).map(|operands| operands.0);
    match (it.op, negated(left), negated(right)) {
        (IAdd, _, Some(term)) => found(&NEGATED_TERM, it.make(ISub, [left.into(), term.into()])),
        (IAdd, Some(term), _) => found(&NEGATED_TERM, it.make(ISub, [right.into(), term.into()])),
        (ISub, _, Some(term)) => found(&NEGATED_TERM, it.make(IAdd, [left.into(), term.into()])),
        _ => None,
    }
}
