//! A fingerprint of a module that its id numbers and the order of its declarations don't affect.
//!
//! Permalinks store it, so the method is part of their format.

use std::hash::Hasher;

use fnv::FnvHasher;
use spvlab_ir::{BinaryError, Inst, InstMap, Module, Op};

/// Equal digests mean the same functions, instruction for instruction, and the same declarations.
pub fn digest(module: &Module) -> String {
    let mut identities = InstMap::<u64>::new(module);
    let mut count = 0;
    for inst in module.all_insts().filter(|&inst| module.id(inst) != 0) {
        identities[inst] = if is_anonymous(module, inst) {
            contents(module, inst, &identities)
        } else {
            count += 1;
            count
        };
    }

    let (mut declarations, mut code) = (0u64, FnvHasher::default());
    for inst in module.all_insts() {
        let hash = hash([identities[inst], contents(module, inst, &identities)]);
        match module.func_of(inst) {
            None => declarations = declarations.wrapping_add(hash),
            Some(_) => code.write(&hash.to_le_bytes()),
        }
    }
    format!("{:016x}", hash([declarations, code.finish()]))
}

/// The [`digest`] of a binary.
pub fn digest_words(words: &[u32]) -> Result<String, BinaryError> {
    Ok(digest(&Module::from_words(words)?))
}

/// Passes make these as they need them, so only their contents tell them apart.
fn is_anonymous(module: &Module, inst: Inst) -> bool {
    let op = module.op(inst);
    module.func_of(inst).is_none()
        && (module.is_constant(inst) || op == Op::Undef || (op.is_type() && op != Op::TypeStruct))
}

fn contents(module: &Module, inst: Inst, identities: &InstMap<u64>) -> u64 {
    let operands = module.kinds(inst).iter().zip(module.words(inst)).zip(module.operands(inst));
    let operands = operands.map(|((kind, &word), &operand)| match kind.is_id() {
        true => identities[operand],
        false => word.into(),
    });
    hash([module.opcode(inst).into(), identities[module.ty(inst)]].into_iter().chain(operands))
}

fn hash(numbers: impl IntoIterator<Item = u64>) -> u64 {
    let mut hasher = FnvHasher::default();
    numbers.into_iter().for_each(|number| hasher.write(&number.to_le_bytes()));
    hasher.finish()
}
