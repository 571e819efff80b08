//! Following a pointer forward to all that is done with it.

use crate::prelude::*;

/// What one use does with a pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Load,
    Store,
    Chain,
    /// Anything else, volatile loads and stores included.
    Other,
}

#[inline]
pub fn access(module: &Module, operand: Use) -> Access {
    let is_plain = || module.effect(operand.user) != Effect::Opaque;
    match (module.op(operand.user), operand.position) {
        (Op::Load, 0) if is_plain() => Access::Load,
        (Op::Store, 0) if is_plain() => Access::Store,
        (Op::AccessChain | Op::InBoundsAccessChain, 0) => Access::Chain,
        _ => Access::Other,
    }
}

/// Why an [`Access::Other`] keeps a variable in memory.
pub fn other_access(module: &Module, operand: Use) -> Refusal {
    let is_access =
        matches!((module.op(operand.user), operand.position), (Op::Load | Op::Store, 0));
    if is_access { Cause::Volatile } else { Cause::AddressTaken }.at(operand.user)
}

/// The uses of a pointer and of the access chains on it. A chain comes before its own uses.
pub fn uses_through_chains(module: &Module, pointer: Inst) -> impl Iterator<Item = (Use, Access)> {
    let mut pending = Insts::new();
    let mut uses = module.uses(pointer);
    std::iter::from_fn(move || {
        loop {
            let Some(operand) = uses.next() else {
                uses = module.uses(pending.pop()?);
                continue;
            };
            let access = access(module, operand);
            if access == Access::Chain {
                pending.push(operand.user);
            }
            return Some((operand, access));
        }
    })
}

/// The members that an access chain selects, when its indices are constants within range.
pub fn constant_path(module: &Module, chain: Inst) -> Option<SmallVec<[u32; 4]>> {
    let View::AccessChain { base, indices } = module.view(chain) else { return None };
    let mut ty = module.pointee(base);
    let members = indices.iter().map(|&index| {
        let member = module.member_index(ty, index)?;
        ty = module.member_type(ty, member)?;
        Some(member)
    });
    members.collect()
}

/// The operands of an extract or an insert: some values, then a path.
pub fn with_path<const N: usize>(values: [Inst; N], path: &[u32]) -> Operands {
    values.into_iter().map(Operand::Id).chain(path.iter().map(|&index| index.into())).collect()
}

/// Makes a function variable. `at` must be among the others.
pub fn new_local(
    edit: &mut Edit,
    origin: Inst,
    at: At,
    pointee: Inst,
    initializer: Option<Inst>,
) -> Inst {
    let class = spirv::StorageClass::Function;
    let ty = edit.pointer_type(class, pointee);
    let mut operands: Operands = smallvec![(class as u32).into()];
    operands.extend(initializer.map(Operand::Id));
    edit.insert_for(origin, at, Op::Variable, ty, &operands)
}
