//! Moves a `Private` variable into the one function that uses it.
//!
//! A local starts afresh at each call, so the function must run once: it is an entry point that
//! nothing calls. The pointer's type changes, so it may only be loaded, stored and indexed.

use spirv::StorageClass;

use crate::prelude::*;
use crate::support::pointers::{Access, uses_through_chains};

pub static PASS: Pass = Pass {
    name: "private-to-local",
    summary: "Turns a Private variable that one entry point uses into a local of it.",
    explanation: "A Private variable lives as long as the invocation. If only the entry point \
        touches it, as is usual after inlining, a Function variable does the same job, and the \
        passes that turn locals into values can then take it.",
    rules: &[RULES],
    needs: &[Op::Variable],
    run,
    ..Pass::DEFAULT
};

rules! {
    LOCALIZE = "localize": "only entry point {1} uses {0}, and it runs once";
}

fn run(editor: &mut Editor, job: &Job) {
    // From SPIR-V 1.4, entry points list their Private variables too.
    if job.options.preserve_interface && editor.version() >= Version::new(1, 4) {
        return;
    }
    let is_private = |&inst: &Inst| {
        editor.op(inst) == Op::Variable && editor.storage_class(inst) == Some(StorageClass::Private)
    };
    let variables: Insts = editor.section(Section::Globals).filter(is_private).collect();
    for variable in variables.into_iter().rev() {
        if let Some(entry) = sole_function(editor, variable).and_then(|func| editor.entry(func)) {
            localize(editor, variable, entry);
        }
    }
}

fn sole_function(module: &Module, variable: Inst) -> Option<Func> {
    let func = module.func_of(module.users(variable).next()?)?;
    let def = module.def(func);
    let runs_once = module.users(def).any(|user| module.op(user) == Op::EntryPoint)
        && module.users(def).all(|user| Section::of(module.op(user)) != Section::Globals)
        && !module.marks(def).contains(Marks::LINKED);
    let can_retype = |(operand, access): (Use, Access)| {
        let takes_any_pointer =
            matches!(module.op(operand.user), Op::CopyMemory | Op::ImageTexelPointer)
                || matches!(module.view(operand.user), View::Glsl { .. });
        module.func_of(operand.user) == Some(func) && (access != Access::Other || takes_any_pointer)
    };
    let is_movable =
        !module.marks(variable).contains(Marks::LINKED) && module.pointee(variable) != Inst::NONE;
    (runs_once && is_movable && uses_through_chains(module, variable).all(can_retype))
        .then_some(func)
}

fn localize(editor: &mut Editor, variable: Inst, entry: Block) {
    let chains = uses_through_chains(editor, variable).filter(|it| it.1 == Access::Chain);
    let pointers: Insts = chains.map(|it| it.0.user).chain([variable]).collect();
    let def = editor.parent(entry).map(|func| editor.def(func)).unwrap_or_default();
    let mut edit = editor.because(LOCALIZE.about([variable, def]));
    declare_as_local(&mut edit, variable, entry);
    edit.forget_mentions_outside(variable, edit.parent(entry));
    for pointer in pointers {
        let ty = edit.pointer_type(StorageClass::Function, edit.pointee(pointer));
        edit.set_type(pointer, ty);
    }
    edit.set_operand(variable, 0, StorageClass::Function as u32);
    edit.move_to(variable, At::After(edit.label(entry)));
}

/// A `DebugGlobalVariable` can't name a local, so a debugger is told of one by the same name.
fn declare_as_local(edit: &mut Edit, variable: Inst, entry: Block) {
    let is_global = |&user: &Inst| {
        edit.debug_op(user) == Some(DebugOp::DebugGlobalVariable)
            && matches!(
                edit.ext_inst(user),
                Some((ExtSet::ShaderDebugInfo | ExtSet::OpenClDebugInfo, _))
            )
    };
    let Some(global) = edit.mentions(variable).map(|it| it.user).find(is_global) else { return };
    let [_, _, name, ty, source, line, column, scope, _, _, flags, ..] =
        edit.operand_list(global)[..]
    else {
        return;
    };
    let end = At::End(Section::Globals.block());
    let description = [name, ty, source, line, column, scope, flags];
    let local = edit.insert_debug(global, end, DebugOp::DebugLocalVariable, &description);
    let expression = edit.insert_debug(global, end, DebugOp::DebugExpression, &[]);
    let operands = [local, variable, expression].map(Operand::Id);
    edit.insert_debug(global, edit.start_of(entry), DebugOp::DebugDeclare, &operands);
}
