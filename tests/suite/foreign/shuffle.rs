//! The same module in another spelling.

use std::collections::HashMap;

use spvlab::ir::{BlockKind, Inst, Module, Op, Section};

/// The module with its ids dealt out at random and, if asked, its declarations in another order.
pub fn shuffled(words: &[u32], reorders: bool) -> Vec<u32> {
    let module = Module::from_words(words).unwrap();
    let mut random = fastrand::Rng::with_seed(words.len() as u64);
    if module.flaw().is_some() {
        return words.to_vec();
    }
    let mut ids = Vec::from_iter(module.all_insts().map(|it| module.id(it)).filter(|&id| id != 0));
    let old = ids.clone();
    random.shuffle(&mut ids);
    let numbers: HashMap<u32, u32> = old.into_iter().zip(ids).collect();

    let mut order = Vec::from_iter(module.all_insts());
    for _ in 0..if reorders { 20 * order.len() } else { 0 } {
        let at = random.usize(0..order.len());
        if order.get(at + 1).is_some_and(|&next| may_swap(&module, order[at], next)) {
            order.swap(at, at + 1);
        }
    }
    let mut shuffled = module.header().to_words().to_vec();
    for inst in order {
        let start = shuffled.len() + 1;
        module.encode(inst, &mut shuffled);
        let operands = shuffled.len() - module.kinds(inst).len();
        let id_operands = module.id_operands(inst).map(|(position, _)| operands + position);
        (start..operands).chain(id_operands).for_each(|at| shuffled[at] = numbers[&shuffled[at]]);
    }
    shuffled
}

fn may_swap(module: &Module, one: Inst, next: Inst) -> bool {
    use Section::{Annotations, Capabilities, Globals, Names};
    let block = module.block_of(one);
    let is_used = module.ty(next) == one || module.id_operands(next).any(|(_, id)| id == one);
    matches!(module.kind(block), BlockKind::Section(Capabilities | Names | Annotations | Globals))
        && block == module.block_of(next)
        && !is_used
        && !module.may_contain(Op::TypeForwardPointer)
}
