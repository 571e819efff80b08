//! Carries a resource out of a loop's body in a variable, since no phi can hold one.
//!
//! Such a variable is not legal, so this is only for loops that choose among resources already.
//! Once the loop is unrolled, `ssa-rewrite` or `trace-resources` removes it again.

use crate::prelude::*;
use crate::support::pointers::new_local;

rules! {
    SPILL = "spill-resource": "no phi can hold {0}, so it leaves the loop's body in a variable";
}

/// Whether a value is a resource, of a type that some variable may hold before legalization.
pub fn can_spill(module: &Module, value: Inst) -> bool {
    module.holds_handle(module.ty(value))
        && (!module.is_pointer(value) || module.op(value) == Op::Load)
        && !matches!(module.op(value), Op::Phi | Op::SampledImage)
}

/// Stores a value where it is made, and loads it wherever another block uses it.
pub fn spill(editor: &mut Editor, value: Inst) {
    let Some(entry) = editor.func_of(value).and_then(|func| editor.entry(func)) else { return };
    let (home, ty) = (editor.block_of(value), editor.ty(value));
    let is_elsewhere = |&it: &Use| editor.block_of(editor.reader_of(it)) != home;
    let uses: SmallVec<[Use; 4]> = editor.uses(value).filter(is_elsewhere).collect();

    let mut edit = editor.because(SPILL.about([value]));
    let at = At::After(edit.label(entry));
    let variable = new_local(&mut edit, value, at, ty, None);
    edit.insert(At::After(value), Op::Store, Inst::NONE, &[variable.into(), value.into()]);
    for operand in uses {
        let at = edit.place_before(operand);
        let load = edit.insert_for(value, at, Op::Load, ty, &[variable.into()]);
        edit.copy_uniformity(value, load);
        edit.set_operand(operand.user, operand.position, load);
    }
}
