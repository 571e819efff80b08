//! Spells a copy to or from a local variable as a load and a store, which later steps understand.

use crate::prelude::*;

rules! {
    SPLIT_COPY = "split-copy": "the copy from {1} to {0} becomes a load and a store";
}

pub fn split_local_copies(editor: &mut Editor, func: Func) {
    if !editor.may_contain(Op::CopyMemory) {
        return;
    }
    let copies = editor.body(func).filter(|&inst| editor.op(inst) == Op::CopyMemory);
    for copy in copies.collect::<Insts>() {
        let View::CopyMemory { target, source } = editor.view(copy) else { continue };
        let ty = editor.pointee(source);
        let is_local = |pointer| editor.root(pointer).memory == Memory::LOCAL;
        let can_split = (is_local(target) || is_local(source))
            && editor.memory_operands(copy).is_empty()
            && editor.effect(copy) != Effect::Opaque
            && ty == editor.pointee(target)
            && ty != Inst::NONE;
        if can_split {
            let mut edit = editor.because(SPLIT_COPY.about([target, source]));
            let value = edit.insert_for(copy, At::Before(copy), Op::Load, ty, &[source.into()]);
            edit.rewrite(copy, Op::Store, &[target.into(), value.into()]);
        }
    }
}
