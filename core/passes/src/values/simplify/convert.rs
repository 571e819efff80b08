//! Casts and integer conversions.

use Op::*;

use super::expr::{Expr, Found, Subject, found};
use crate::prelude::*;

rules! {
    CASTS = "cast-of-cast": "{0} casts a cast, or a value that has its type already";
    CONVERSIONS = "convert-of-convert": "{0} converts an integer that had only been widened";
}

pub fn simplify(it: Subject) -> Option<Found> {
    let (module, value) = (it.module, it.operand(0));
    if it.op == Bitcast && module.ty(value) == it.ty {
        return found(&CASTS, value.into());
    }
    let (inner_op, source) = (module.op(value), module.operand(value, 0));
    if !module.is_plain_data(module.ty(source)) || !module.is_plain_data(it.ty) {
        return None;
    }
    if it.op == Bitcast {
        let lanes = [module.lane_count(it.ty)?, module.lane_count(module.ty(source))?];
        let divides = lanes[0].max(lanes[1]).is_multiple_of(lanes[0].min(lanes[1]));
        return (inner_op == Bitcast && divides).then(|| found(&CASTS, it.bits_of(source)))?;
    }
    let is_adjusted =
        (module.marks(it.inst) | module.marks(value)).contains(Marks::OTHER_DECORATION);
    let [from, through, to] = [source, value, it.inst].map(|inst| it.width_of(inst));
    match inner_op {
        UConvert | SConvert if is_adjusted || from > through => None,
        UConvert | SConvert if to == from => found(&CONVERSIONS, it.bits_of(source)),
        UConvert | SConvert if to < from || inner_op == it.op => {
            found(&CONVERSIONS, it.make(it.op, [source.into()]))
        }
        _ => None,
    }
}

/// The value under a cast between signed and unsigned.
pub fn before_sign_cast(it: Subject, value: Inst) -> Option<Inst> {
    let module = it.module;
    let (source, _) = it.matches(value, Bitcast)?;
    let is_integer = module.op(module.lane_type(module.ty(source))) == TypeInt;
    (is_integer && it.width_of(source) == it.width_of(value)).then_some(source)
}

/// For an operation that ignores its operands' signedness.
pub fn without_sign_casts(it: Subject, rule: &'static Rule) -> Option<Found> {
    let operands = it.module.operands(it.inst);
    operands.iter().find_map(|&operand| before_sign_cast(it, operand))?;
    let uncast =
        operands.iter().map(|&operand| before_sign_cast(it, operand).unwrap_or(operand).into());
    found(rule, Expr::Op(it.ty, it.op, uncast.collect()))
}
