//! Tells a debugger what a source variable holds, once the memory that it lived in is gone.
//!
//! A `DebugDeclare` says that a variable is at an address. A `DebugValue` says that from here on the
//! variable, or the part of it at some indices, has some value.

use crate::prelude::*;

/// Operand positions of both, after the set and the instruction's number.
const SOURCE_VARIABLE: usize = 2;
const LOCATION: usize = 3;
const EXPRESSION: usize = 4;
/// The operation of a `DebugExpression` that reads through a pointer.
const DEREF: u32 = 0;
/// How far after a store the declaration of its variable is looked for.
const FARTHEST_DECLARATION: usize = 256;

/// Says that the part at `indices` of what `declaration` declares has `value`.
pub fn describe_value(
    edit: &mut Edit,
    declaration: Inst,
    value: Inst,
    indices: &[Inst],
    at: At,
) -> Option<Inst> {
    let mut operands = edit.operand_list(declaration);
    *operands.get_mut(LOCATION)? = value.into();
    operands.extend(indices.iter().map(|&index| index.into()));
    Some(edit.insert_debug(declaration, at, DebugOp::DebugValue, &operands[SOURCE_VARIABLE..]))
}

/// Describes what a store into a declared variable writes, whole or through access chains.
pub fn describe_store(edit: &mut Edit, declaration: Inst, store: Inst) {
    let View::Store { mut pointer, value } = edit.view(store) else { return };
    let mut path = Insts::new();
    while let View::AccessChain { base, indices } = edit.view(pointer) {
        path.insert_from_slice(0, indices);
        pointer = base;
    }
    // A debug instruction must not keep a computed index alive.
    if path.iter().all(|&index| edit.is_constant(index)) {
        describe_value(edit, declaration, value, &path, At::Before(store));
    }
}

/// Says that from `at` on, a variable is whatever `pointer` points to.
pub fn describe_alias(edit: &mut Edit, variable: Inst, pointer: Inst, at: At) {
    for declaration in edit.debug_declarations(variable).collect::<Insts>() {
        let (globals, deref) =
            (At::End(Section::Globals.block()), edit.debug_number(declaration, DEREF));
        let operation = edit.insert_debug(declaration, globals, DebugOp::DebugOperation, &[deref]);
        let expression =
            edit.insert_debug(declaration, globals, DebugOp::DebugExpression, &[operation.into()]);
        if let Some(described) = describe_value(edit, declaration, pointer, &[], at) {
            edit.set_operand(described, EXPRESSION, expression);
        }
    }
}

/// Removes what is said of `value` in the blocks that it will no longer dominate.
pub fn forget_values(edit: &mut Edit, value: Inst, is_cut_off: impl Fn(Block) -> bool) {
    let described = edit.mentions(value).map(|it| it.user).filter(|&it| edit.is_debug(it));
    let lost: Insts = described.filter(|&it| is_cut_off(edit.block_of(it))).collect();
    lost.into_iter().for_each(|inst| edit.remove_if_live(inst));
}

/// Has the declarations of `variable` name another that holds the same.
pub fn redeclare(edit: &mut Edit, variable: Inst, other: Inst) {
    for declaration in edit.debug_declarations(variable).collect::<Insts>() {
        edit.set_operand(declaration, LOCATION, other);
    }
}

/// Where to describe a store. An argument is stored by the caller, but belongs to the callee's scope,
/// which starts at the parameter's declaration.
pub fn place_for_store(module: &Module, declaration: Inst, store: Inst) -> At {
    let variable = module.accessed_pointer(store);
    let later = std::iter::successors(module.next(store), |&inst| module.next(inst));
    let is_stored_again =
        |inst| module.op(inst) == Op::Store && module.accessed_pointer(inst) == variable;
    let mut unchanged = later.take(FARTHEST_DECLARATION).take_while(|&it| !is_stored_again(it));
    At::Before(unchanged.find(|&inst| inst == declaration).unwrap_or(store))
}
