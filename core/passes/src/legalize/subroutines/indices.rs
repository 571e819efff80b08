//! Replaces every function pointer type with an integer type.

use spirv::{AddressingModel, Capability, StorageClass};

use super::Candidates;
use crate::prelude::*;

rules! {
    POINTER_TYPE = "pointer-to-index": "a function pointer of type {0} becomes an index";
    ADDRESS = "address-to-index": "the address of {0} becomes its index";
    OPERATION = "index-operation": "{0} works on indices now";
}

fn is_function_pointer_type(module: &Module, ty: Inst) -> bool {
    matches!(
        module.as_type(ty),
        Type::Pointer { class, pointee }
            if class == StorageClass::CodeSectionINTEL || module.op(pointee) == Op::TypeFunction
    )
}

/// Whether every address comes from this module, and is only moved, compared and called.
pub fn can_replace_pointers(module: &Module) -> bool {
    let mut holds_pointer = InstMap::<bool>::new(module);
    for ty in module.section(Section::Globals).filter(|&it| module.op(it).is_type()) {
        holds_pointer[ty] = is_function_pointer_type(module, ty)
            || module.id_operands(ty).any(|(_, part)| holds_pointer[part]);
    }
    let is_pointer = |value: Inst| is_function_pointer_type(module, module.ty(value));
    module.all_insts().all(|inst| {
        let (op, first) = (module.op(inst), module.operand(inst, 0));
        let is_entry_point =
            module.as_func(inst).is_some_and(|it| module.entry_points().any(|entry| entry == it));
        if module.marks(inst).contains(Marks::LINKED) || is_entry_point {
            let ty = if op == Op::Function { module.operand(inst, 1) } else { module.ty(inst) };
            return !holds_pointer[ty];
        }
        match op {
            Op::FunctionPointerCallINTEL => module.op(module.pointee(first)) == Op::TypeFunction,
            Op::Bitcast => is_pointer(inst) == is_pointer(first),
            Op::Variable | Op::AccessChain | Op::InBoundsAccessChain => !is_pointer(inst),
            Op::Load | Op::Store => !is_pointer(first),
            Op::SpecConstantOp if module.words(inst)[0] == Op::Select as u32 => true,
            _ if only_moves(op) || module.view(inst) != View::Other || module.is_debug(inst) => {
                true
            }
            _ => {
                Section::of(op) != Section::Globals
                    || !is_pointer(inst) && module.id_operands(inst).all(|(_, id)| !is_pointer(id))
            }
        }
    })
}

/// The instructions without a `View` that an index serves as well as an address.
fn only_moves(op: Op) -> bool {
    matches!(
        op,
        Op::ConstantFunctionPointerINTEL
            | Op::ConstantNull
            | Op::Undef
            | Op::SpecConstantComposite
            | Op::Function
            | Op::FunctionParameter
            | Op::PtrEqual
            | Op::PtrNotEqual
            | Op::ConvertPtrToU
    )
}

pub fn replace_pointers(editor: &mut Editor, candidates: &Candidates) {
    let is_pointer_type = |&ty: &Inst| is_function_pointer_type(editor, ty);
    let types: Insts = editor.section(Section::Globals).filter(is_pointer_type).collect();
    let Some(&first) = types.first() else { return };
    let mut edit = editor.and_because(POINTER_TYPE.about([first]));
    let index_type = index_type(&mut edit);

    // Users go first, while their operands are still pointers.
    let all: Vec<Inst> = edit.all_insts().collect();
    for &inst in &all {
        if is_function_pointer_type(&edit, edit.ty(edit.operand(inst, 0))) {
            convert_operation(&mut edit, inst, index_type);
        }
    }
    for inst in all {
        if edit.is_live(inst) && is_function_pointer_type(&edit, edit.ty(inst)) {
            convert_value(&mut edit, inst, index_type, candidates);
        }
    }
    for ty in types {
        edit.explain(POINTER_TYPE.about([ty])).replace_uses(ty, index_type);
        edit.remove(ty);
    }
}

/// An integer as wide as an address, so that a kernel's structs keep their layout.
fn index_type(edit: &mut Edit) -> Inst {
    let is_wide = |inst| edit.words(inst).first() == Some(&(AddressingModel::Physical64 as u32));
    let width: u32 = if edit.section(Section::MemoryModel).any(is_wide) { 64 } else { 32 };
    if width == 64 && !edit.has_capability(Capability::Int64) {
        let at = At::End(Section::Capabilities.block());
        edit.insert(at, Op::Capability, Inst::NONE, &[(Capability::Int64 as u32).into()]);
    }
    let ty = edit.intern(Op::TypeInt, Inst::NONE, &[width.into(), 0.into()]);
    let needs_it = |&inst: &Inst| {
        inst == ty
            || edit.op(inst) == Op::TypeForwardPointer
            || is_function_pointer_type(edit, inst)
    };
    let first = edit.section(Section::Globals).find(needs_it);
    if let Some(first) = first.filter(|&first| first != ty) {
        edit.move_to(ty, At::Before(first));
    }
    ty
}

fn convert_operation(edit: &mut Edit, inst: Inst, index_type: Inst) {
    let op = match edit.op(inst) {
        Op::PtrEqual => Op::IEqual,
        Op::PtrNotEqual => Op::INotEqual,
        Op::ConvertPtrToU if edit.ty(inst) != index_type => Op::UConvert,
        Op::ConvertPtrToU | Op::Bitcast => Op::CopyObject,
        _ => return,
    };
    let operands = edit.operand_list(inst);
    edit.explain(OPERATION.about([inst])).rewrite(inst, op, &operands);
}

fn convert_value(edit: &mut Edit, value: Inst, index_type: Inst, candidates: &Candidates) {
    if edit.op(value) == Op::ConstantFunctionPointerINTEL {
        let def = edit.operand(value, 0);
        let words = [candidates.index_of(edit, def).into(), 0.into()];
        let count = edit.words(index_type)[0] as usize / 32;
        edit.explain(ADDRESS.about([def])).rewrite(value, Op::Constant, &words[..count]);
    } else {
        edit.explain(POINTER_TYPE.about([edit.ty(value)]));
    }
    edit.set_type(value, index_type);

    let is_about_memory = |&inst: &Inst| {
        use spirv::Decoration::*;
        let decoration =
            edit.as_decoration(inst).and_then(|it| spirv::Decoration::from_u32(it.decoration));
        matches!(decoration, Some(Aliased | Restrict | Alignment | MaxByteOffset | FuncParamAttr))
    };
    for stale in edit.mentions(value).map(|it| it.user).filter(is_about_memory).collect::<Insts>() {
        edit.remove(stale);
    }
}
