//! Copy propagation: an instruction that only gives a value another name is replaced by the value.

use spvlab_rules::{Expr, Found, Subject, found};

use crate::prelude::*;

rules! {
    COPY = "copy": "{0} is only another name for {1}";
    PHI = "phi-of-one": "phi {0} can only give {1}";
    COPIED_BACK = "copied-back": "{0} copies a logical copy back to the layout of {1}";
    LOCAL_UNDEF = "undef": "{0} is undefined, so the module-wide {1} will do";
}

refusals! {
    NOT_AVAILABLE = "phi-value-not-available": "It gives either {culprit} or an undefined value, \
        but {culprit} is not computed on every path to here, and so can't take its place.";
}

pub fn simplify(it: Subject) -> Option<Found> {
    match it.module.view(it.inst) {
        View::Copy { source } | View::AccessChain { base: source, indices: [] } => {
            (it.module.ty(source) == it.ty).then(|| found(&COPY, source.into()))?
        }
        _ if it.op == Op::CopyLogical => {
            let original = it.operand_of(it.module.operand(it.inst, 0), Op::CopyLogical)?;
            (it.module.ty(original) == it.ty).then(|| found(&COPIED_BACK, original.into()))?
        }
        _ => (it.op == Op::Undef).then(|| found(&LOCAL_UNDEF, Expr::Undef(it.ty)))?,
    }
}

pub fn phi(it: Subject, cfg: &Cfg, inquiry: &Inquiry) -> Option<Found> {
    let Some(value) = sole_incoming_value(it)? else { return found(&PHI, Expr::Undef(it.ty)) };
    let is_available = cfg.is_available_at(it.module, value, it.module.block_of(it.inst));
    inquiry.check(it.inst, NOT_AVAILABLE.when(!is_available, value))?;
    found(&PHI, value.into())
}

/// For a phi that merges no two different values, the one that it has, if it has any.
///
/// An entry for the phi itself brings nothing new around a loop. An undefined entry may be any
/// value, so it may be the one that the others have.
pub fn sole_incoming_value(it: Subject) -> Option<Option<Inst>> {
    let View::Phi { incoming } = it.module.view(it.inst) else { return None };
    let values = incoming.iter().map(|&[value, _]| value);
    let mut values = values.filter(|&value| value != it.inst && !it.module.is_arbitrary(value));
    let first = values.next();
    values.all(|other| Some(other) == first).then_some(first)
}
