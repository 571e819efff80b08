//! Phis, copies, access chains and branches that do less than they spell.

use super::convert::before_sign_cast;
use super::expr::{Expr, Found, Subject, found};
use crate::prelude::*;

rules! {
    COPY = "copy": "{0} is only another name for {1}";
    PHI = "phi-of-one": "phi {0} can only give {1}";
    LOCAL_UNDEF = "undef": "{0} is undefined, so the module-wide {1} will do";
    SIGNLESS_INDEX = "index-signless": "an index of {0} needs no cast between signed and unsigned";
    NEGATED_BRANCH = "branch-negated": "the branch swaps its targets instead of negating its condition";
    DEFAULT_CASES = "switch-default-cases": "cases that go where the default goes need no entry";
}

pub fn simplify(it: Subject) -> Option<Found> {
    let module = it.module;
    match module.view(it.inst) {
        View::Copy { source } | View::AccessChain { base: source, indices: [] } => {
            (module.ty(source) == it.ty).then(|| found(&COPY, source.into()))?
        }
        View::AccessChain { base, indices } => {
            // A cast may be what carries `NonUniform`.
            let uncast = |index: Inst| {
                before_sign_cast(it, index).filter(|&source| module.can_stand_in(source, index))
            };
            indices.iter().find_map(|&index| uncast(index))?;
            let indices = indices.iter().map(|&index| uncast(index).unwrap_or(index));
            found(
                &SIGNLESS_INDEX,
                Expr::Op(it.ty, it.op, [base].into_iter().chain(indices).map(Expr::Id).collect()),
            )
        }
        View::Phi { incoming } => phi(it, incoming),
        View::BranchIf { condition, if_true, if_false } => {
            let (original, _) = it.matches(condition, Op::LogicalNot)?;
            let weights = module.words(it.inst)[3..].iter().rev().map(|&weight| Expr::Word(weight));
            let operands = [original, if_false, if_true].map(Expr::Id).into_iter().chain(weights);
            found(&NEGATED_BRANCH, Expr::Op(it.ty, it.op, operands.collect()))
        }
        View::Switch { selector, default } => {
            module.switch_cases(it.inst).find(|case| case.1 == default)?;
            let is_wide = it.width_of(selector) > 32;
            let mut operands = vec![selector.into(), default.into()];
            for (value, label) in module.switch_cases(it.inst).filter(|case| case.1 != default) {
                operands.push(Expr::Word(value as u32));
                operands.extend(is_wide.then_some(Expr::Word((value >> 32) as u32)));
                operands.push(label.into());
            }
            found(&DEFAULT_CASES, Expr::Op(it.ty, it.op, operands))
        }
        _ => found(&LOCAL_UNDEF, Expr::Undef(it.ty)),
    }
}

/// An undefined entry may be any value, so it may be the one that the others have.
fn phi(it: Subject, incoming: &[[Inst; 2]]) -> Option<Found> {
    let module = it.module;
    let values = incoming.iter().map(|&[value, _]| value);
    let mut values = values.filter(|&value| value != it.inst && module.op(value) != Op::Undef);
    let Some(value) = values.next() else { return found(&PHI, Expr::Undef(it.ty)) };
    let is_sole = values.all(|other| other == value);
    (is_sole && it.cfg.is_available_at(module, value, module.block_of(it.inst)))
        .then(|| found(&PHI, value.into()))?
}
