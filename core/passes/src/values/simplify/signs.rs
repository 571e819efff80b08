//! Casts between signed and unsigned integers that their user does not need.
//!
//! In SPIR-V the opcode says how bits are read, and the operand's type does not: `OpSLessThan` takes
//! unsigned operands too. Front ends still cast, as their source language would.

use spvlab_rules::{Expr, Found, Subject, found};

use crate::prelude::*;

rules! {
    OPERANDS = "compare-signless": "{0} reads bits, so it needs no cast between signed and unsigned";
    RESULT = "result-signless": "the operation under the cast {0} can give that type itself";
    INDEX = "index-signless": "an index of {0} needs no cast between signed and unsigned";
}

pub fn uncast_operands(it: Subject) -> Option<Found> {
    found(&OPERANDS, with_operands(it, |operand| before_sign_cast(it, operand))?)
}

/// Rewriting drops an operation's promises, and a precision says how to extend by the operand's type.
pub fn uncast_arithmetic(it: Subject) -> Option<Found> {
    let is_plain = |inst| !it.module.marks(inst).intersects(Marks::DECORATED);
    let uncast = |operand| before_sign_cast(it, operand).filter(|_| is_plain(operand));
    found(&OPERANDS, with_operands(it, uncast).filter(|_| is_plain(it.inst))?)
}

/// Whether an opcode takes integers of either signedness.
pub fn is_signless(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        SNegate
            | IAdd
            | ISub
            | IMul
            | SDiv
            | SRem
            | SMod
            | BitwiseOr
            | BitwiseXor
            | BitwiseAnd
            | Not
    ) || (ShiftRightLogical..=ShiftLeftLogical).contains(&op)
}

/// A cast of what only the cast uses.
pub fn uncast_result(it: Subject) -> Option<Found> {
    let (module, source) = (it.module, before_sign_cast(it, it.inst)?);
    let is_plain = is_signless(module.op(source))
        && module.sole_user(source).is_some()
        && module.block_of(source) == module.block_of(it.inst)
        && [source, it.inst].iter().all(|&inst| !module.marks(inst).intersects(Marks::DECORATED));
    let operands =
        is_plain.then(|| module.operands(source).iter().map(|&operand| operand.into()))?;
    found(&RESULT, Expr::Op(it.ty, module.op(source), operands.collect()))
}

pub fn uncast_indices(it: Subject) -> Option<Found> {
    // A cast may be what carries `NonUniform`.
    let uncast =
        |index| before_sign_cast(it, index).filter(|&to| it.module.can_stand_in(to, index));
    found(&INDEX, with_operands(it, uncast)?)
}

/// The subject with those of its operands replaced that have a replacement, if any has.
fn with_operands(it: Subject, replacement: impl Fn(Inst) -> Option<Inst>) -> Option<Expr> {
    let operands = it.module.operands(it.inst);
    operands.iter().find_map(|&operand| replacement(operand))?;
    let operands = operands.iter().map(|&operand| replacement(operand).unwrap_or(operand).into());
    Some(Expr::Op(it.ty, it.op, operands.collect()))
}

/// The value under a cast between signed and unsigned.
fn before_sign_cast(it: Subject, value: Inst) -> Option<Inst> {
    let source = it.operand_of(value, Op::Bitcast)?;
    let is_integer = |value| it.module.op(it.module.lane_type(it.module.ty(value))) == Op::TypeInt;
    (is_integer(source) && is_integer(value) && it.width_of(source) == it.width_of(value))
        .then_some(source)
}
