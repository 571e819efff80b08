//! Gathers the constants of a sum, wherever they stand in it.
//!
//! Integers wrap, so their additions can be regrouped freely: `(x + 1) + (y + 2)` is `x + y + 3`. The
//! rule reads a tree of additions and subtractions as a list of terms and one constant. It writes the
//! sum anew if that takes fewer instructions than the tree, counting only those that would go.

use spvlab_rules::{Expr, Found, Subject, found};

use crate::prelude::*;

rules! {
    GATHERED = "sum-gathered": "the sum {0} is shorter with its constants gathered";
}

/// A larger tree is read only this far.
const MOST_NODES: usize = 8;

pub fn gather_constants(it: Subject) -> Option<Found> {
    let module = it.module;
    let nodes = tree(module, it.inst);
    (nodes.len() > 2).then_some(())?;
    let (mut constant, mut terms) = (0u64, SmallVec::<[(Inst, bool); 8]>::new());
    // Each value to add, and whether it is negated.
    let mut pending: SmallVec<[(Inst, bool); 8]> = smallvec![(it.inst, false)];
    while let Some((value, is_negated)) = pending.pop() {
        if nodes.contains(&value) {
            pending.push((module.operand(value, 1), is_negated != (module.op(value) == Op::ISub)));
            pending.push((module.operand(value, 0), is_negated));
        } else if let Some(bits) = module.splat_bits(value) {
            constant = constant.wrapping_add(if is_negated { bits.wrapping_neg() } else { bits });
        } else if let Some(place) = terms.iter().position(|&it| it == (value, !is_negated)) {
            terms.remove(place);
        } else {
            terms.push((value, is_negated));
        }
    }
    let constant = spvlab_eval::truncate(constant, it.width_of(it.inst));
    let first = terms.remove(terms.iter().position(|&(_, is_negated)| !is_negated)?).0;
    let mut rest = Vec::from_iter(terms.into_iter().map(|(term, minus)| (Expr::Id(term), minus)));
    rest.extend((constant != 0).then(|| (it.splat(constant), false)));
    let add = |sum, (term, minus)| it.make(if minus { Op::ISub } else { Op::IAdd }, [sum, term]);
    (1..nodes.len())
        .contains(&rest.len())
        .then(|| found(&GATHERED, rest.into_iter().fold(first.into(), add)))?
}

/// The root, and the sums under it in its block that nothing else needs.
fn tree(module: &Module, root: Inst) -> Insts {
    let is_sum = |inst| {
        matches!(module.op(inst), Op::IAdd | Op::ISub)
            && module.block_of(inst) == module.block_of(root)
            && !module.marks(inst).intersects(Marks::DECORATED)
    };
    let (mut nodes, mut done) = (Insts::from_iter(is_sum(root).then_some(root)), 0);
    while let Some(&node) = nodes.get(done) {
        for &operand in module.operands(node).iter().filter(|&&operand| is_sum(operand)) {
            let is_inner =
                module.users(operand).take(MOST_NODES * 2 + 1).all(|it| nodes.contains(&it));
            if is_inner && !nodes.contains(&operand) && nodes.len() < MOST_NODES {
                nodes.push(operand);
            }
        }
        done += 1;
    }
    nodes
}
