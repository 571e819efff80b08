//! The few float identities that hold for every value, signed zeros and infinities included.

use Op::*;
use spvlab_eval::float_to_bits;

use super::expr::{Found, Subject, found};
use crate::prelude::*;

rules! {
    IDENTITY = "float-identity": "the constant operand of {0} leaves every float as it is";
    INVOLUTION = "float-involution": "{0} undoes its operand";
    NEGATED_TERM = "float-negated-term": "the negation in {0} merges with the addition or subtraction";
}

pub fn simplify(it: Subject) -> Option<Found> {
    let module = it.module;
    // Such a mode can make an operation flush a subnormal that a plain copy would keep.
    let is_pinned = it.has_float_controls || module.marks(it.inst).contains(Marks::NO_CONTRACTION);
    if is_pinned && it.op != Transpose {
        return None;
    }
    if matches!(it.op, FNegate | Transpose) {
        let (inner, _) = it.matches(it.operand(0), it.op)?;
        return found(&INVOLUTION, inner.into());
    }
    let (left, right) = it.binary();
    let neutral = match it.op {
        // Adding +0 would turn -0 into +0.
        FAdd => -0.0,
        FSub => 0.0,
        _ => 1.0,
    };
    if module.splat_bits(right).is_some_and(|bits| Some(bits) == bits_of(it, right, neutral)) {
        return found(&IDENTITY, left.into());
    }
    let negated = |value| it.matches(value, FNegate).map(|operands| operands.0);
    match (it.op, negated(left), negated(right)) {
        (FAdd, _, Some(term)) => found(&NEGATED_TERM, it.make(FSub, [left.into(), term.into()])),
        (FAdd, Some(term), _) => found(&NEGATED_TERM, it.make(FSub, [right.into(), term.into()])),
        (FSub, _, Some(term)) => found(&NEGATED_TERM, it.make(FAdd, [left.into(), term.into()])),
        _ => None,
    }
}

/// A number as a float of the same width as `like`.
pub fn bits_of(it: Subject, like: Inst, number: f64) -> Option<u64> {
    let width = it.width_of(like);
    matches!(width, 16 | 32 | 64).then(|| float_to_bits(number, width))
}
