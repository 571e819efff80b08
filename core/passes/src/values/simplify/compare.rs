//! Integer comparisons, and how any comparison is negated.

use Op::*;
use spvlab_eval::{sign_extend, truncate};

use super::expr::{Found, Subject, found};
use super::integer::possible_bits;
use crate::prelude::*;

rules! {
    SELF = "compare-self": "{0} compares a value with itself";
    RANGE = "compare-range": "no value that {0} can see changes its answer";
    FLAG = "compare-flag": "{0} asks which of two constants a select chose";
    SIGNLESS = "compare-signless": "{0} reads bits, so it needs no cast between signed and unsigned";
}

/// Each comparison beside its negation. Negating a float comparison changes what a NaN gives.
const OPPOSITES: [(Op, Op); 12] = [
    (IEqual, INotEqual),
    (ULessThan, UGreaterThanEqual),
    (UGreaterThan, ULessThanEqual),
    (SLessThan, SGreaterThanEqual),
    (SGreaterThan, SLessThanEqual),
    (LogicalEqual, LogicalNotEqual),
    (FOrdEqual, FUnordNotEqual),
    (FOrdNotEqual, FUnordEqual),
    (FOrdLessThan, FUnordGreaterThanEqual),
    (FOrdGreaterThan, FUnordLessThanEqual),
    (FOrdLessThanEqual, FUnordGreaterThan),
    (FOrdGreaterThanEqual, FUnordLessThan),
];

pub fn opposite(op: Op) -> Option<Op> {
    OPPOSITES.iter().find_map(|&(first, second)| {
        (op == first).then_some(second).or((op == second).then_some(first))
    })
}

fn holds(op: Op, width: u8, left: u64, right: u64) -> bool {
    let order = match op {
        SLessThan | SLessThanEqual | SGreaterThan | SGreaterThanEqual => {
            sign_extend(left, width).cmp(&sign_extend(right, width))
        }
        _ => left.cmp(&right),
    };
    match op {
        IEqual => order.is_eq(),
        INotEqual => order.is_ne(),
        ULessThan | SLessThan => order.is_lt(),
        ULessThanEqual | SLessThanEqual => order.is_le(),
        UGreaterThan | SGreaterThan => order.is_gt(),
        _ => order.is_ge(),
    }
}

pub fn simplify(it: Subject) -> Option<Found> {
    let module = it.module;
    let (left, right) = (it.operand(0), it.operand(1));
    let width = it.width_of(left);
    if left == right {
        return found(&SELF, it.splat(holds(it.op, width, 0, 0).into()));
    }
    match (module.splat_bits(left), module.splat_bits(right)) {
        (_, Some(constant)) => {
            with_constant(it, left, constant, |value| holds(it.op, width, value, constant))
        }
        (Some(constant), _) => {
            with_constant(it, right, constant, |value| holds(it.op, width, constant, value))
        }
        _ => None,
    }
    .or_else(|| super::convert::without_sign_casts(it, &SIGNLESS))
}

fn with_constant(
    it: Subject,
    value: Inst,
    constant: u64,
    answer: impl Fn(u64) -> bool,
) -> Option<Found> {
    let module = it.module;
    if let View::Select { condition, if_true, if_false } = module.view(value)
        && let (Some(if_true), Some(if_false)) =
            (module.splat_bits(if_true), module.splat_bits(if_false))
        && module.ty(condition) == it.ty
    {
        return match (answer(if_true), answer(if_false)) {
            (true, false) => found(&FLAG, condition.into()),
            (false, true) => found(&FLAG, it.make(LogicalNot, [condition.into()])),
            (always, _) => found(&FLAG, it.splat(always.into())),
        };
    }
    // An ordering is settled by the extremes of both readings, and equality by the constant.
    let possible = possible_bits(it, value);
    let positive = truncate(!0, it.width_of(value)) >> 1;
    let witnesses = [possible, possible & positive, possible & !positive, constant & possible];
    let always = answer(0);
    witnesses
        .iter()
        .all(|&witness| answer(witness) == always)
        .then(|| found(&RANGE, it.splat(always.into())))?
}
