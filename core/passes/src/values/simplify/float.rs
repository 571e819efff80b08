//! The few float identities that hold for every value, signed zeros and infinities included.

use Op::*;

use super::expr::{Found, Subject, along_path, found};
use super::lanes::{Source, trace};
use crate::prelude::*;

rules! {
    IDENTITY = "float-identity": "the constant operand of {0} leaves every float as it is";
    INVOLUTION = "float-involution": "{0} undoes its operand";
    SCALE = "float-scale": "{0} multiplies every lane by the same number";
    NEGATED_TERM = "float-negated-term": "the negation in {0} merges with the addition or subtraction";
}

pub fn simplify(it: Subject) -> Option<Found> {
    let module = it.module;
    // Such a mode can make an operation flush a subnormal that a plain copy would keep.
    let is_pinned = it.module.has_float_controls()
        || module.marks(it.inst).intersects(Marks::NO_CONTRACTION | Marks::OTHER_DECORATION);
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
    if module.splat_bits(right).is_some_and(|bits| Some(bits) == it.float_bits(neutral)) {
        return found(&IDENTITY, left.into());
    }
    let negated = |value| it.matches(value, FNegate).map(|operands| operands.0);
    match (it.op, negated(left), negated(right)) {
        (FMul, ..) => scale(it, left, right).or_else(|| scale(it, right, left)),
        (FAdd, _, Some(term)) => found(&NEGATED_TERM, it.make(FSub, [left.into(), term.into()])),
        (FAdd, Some(term), _) => found(&NEGATED_TERM, it.make(FSub, [right.into(), term.into()])),
        (FSub, _, Some(term)) => found(&NEGATED_TERM, it.make(FAdd, [left.into(), term.into()])),
        _ => None,
    }
}

/// Multiplying by a vector of one scalar needs no such vector.
fn scale(it: Subject, vector: Inst, factors: Inst) -> Option<Found> {
    let module = it.module;
    let is_splat_only = matches!(module.op(factors), CompositeConstruct | VectorShuffle)
        && module.op(it.ty) == TypeVector
        && module.users(factors).take(8).all(|user| module.op(user) == FMul);
    let source = is_splat_only.then(|| trace(module, factors, 0).source)?;
    (1..module.lane_count(it.ty).filter(|&count| count <= 16)?)
        .all(|lane| trace(module, factors, lane).source == source)
        .then_some(())?;
    let factor = match source {
        Source::Scalar(scalar) => scalar.into(),
        Source::Lane(from, lane) if from != factors => {
            along_path(module.lane_type(it.ty), CompositeExtract, [from.into()], &[lane])
        }
        _ => return None,
    };
    found(&SCALE, it.make(VectorTimesScalar, [vector.into(), factor]))
}
