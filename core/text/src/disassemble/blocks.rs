//! The depth and the order of blocks in structured control flow, as `spirv-dis` shows them.
//! The module need not be valid.

use rustc_hash::FxHashMap;
use spvlab_grammar::spirv::Op;
use spvlab_grammar::{Raw, classify};

use crate::types::Types;

/// In columns. A construct's body is two steps in, which leaves one for a continue target.
const STEP: usize = 2;

/// Every instruction with its indent, and the blocks in structured order if `reorder` is set.
pub fn arrange<'a>(raws: &'a [Raw], types: &Types, reorder: bool) -> Vec<(&'a Raw<'a>, usize)> {
    let mut arranged = Vec::with_capacity(raws.len());
    for function in raws.split_inclusive(|raw| op(raw) == Op::FunctionEnd) {
        let end =
            function.len() - usize::from(op(&function[function.len() - 1]) == Op::FunctionEnd);
        let (head, body) =
            function[..end].split_at(function.iter().position(is_label).unwrap_or(end));
        let blocks = Vec::from_iter(body.chunk_by(|_, next| !is_label(next)));
        let mut placed = place(&blocks, types);
        if !reorder {
            placed.sort_unstable();
        }

        arranged.extend(head.iter().map(|raw| (raw, 0)));
        for (index, indent) in placed {
            let indent_of = |raw| if is_label(raw) { indent } else { indent + STEP };
            arranged.extend(blocks[index].iter().map(|raw| (raw, indent_of(raw))));
        }
        arranged.extend(function[end..].iter().map(|raw| (raw, 0)));
    }
    arranged
}

/// Each block's index and indent, in reverse post-order and with the unreachable ones last.
fn place(blocks: &[&[Raw]], types: &Types) -> Vec<(usize, usize)> {
    let by_label: FxHashMap<u32, usize> = blocks.iter().map(|it| it[0].result).zip(0..).collect();
    let mut indents = vec![None; blocks.len()];
    let mut is_visited = vec![false; blocks.len()];
    let mut placed = Vec::new();
    let mut stack = Vec::from_iter(blocks.first().map(|_| (0, false)));
    while let Some((index, is_finished)) = stack.pop() {
        let indent = *indents[index].get_or_insert(0);
        if is_finished {
            placed.push((index, indent));
        } else if !std::mem::replace(&mut is_visited[index], true) {
            stack.push((index, true));
            let known = |(label, depth)| Some((*by_label.get(&label)?, depth));
            let next =
                Vec::from_iter(successors(blocks[index], types).into_iter().filter_map(known));
            // A block that is both a branch's target and its merge is not inside the construct.
            for &(successor, depth) in next.iter().rev() {
                indents[successor].get_or_insert(indent + depth * STEP);
            }
            stack.extend(next.iter().map(|&(successor, _)| (successor, false)));
        }
    }
    placed.reverse();
    placed.extend((0..blocks.len()).filter(|&index| !is_visited[index]).map(|index| (index, 0)));
    placed
}

/// The labels that a block names, in the order of a listing, each with the steps that it is deeper.
fn successors(block: &[Raw], types: &Types) -> Vec<(u32, usize)> {
    let is_loop = block.iter().any(|raw| op(raw) == Op::LoopMerge);
    let mut labels = Vec::new();
    for raw in block.iter().rev() {
        match (op(raw), raw.operands) {
            (Op::Branch, &[target]) => labels.push((target, if is_loop { 2 } else { 0 })),
            (Op::BranchConditional, &[_, yes, no, ..]) => labels.extend([(yes, 2), (no, 2)]),
            (Op::Switch, operands) => {
                let mut kinds = Vec::new();
                // A switch that does not decode ends the listing when its turn comes.
                let _ = classify(raw, types, &mut kinds);
                let targets = operands.iter().zip(kinds).skip(1).filter(|(_, kind)| kind.is_id());
                labels.extend(targets.map(|(&label, _)| (label, 2)));
            }
            (Op::LoopMerge, &[merge, next, ..]) => labels.extend([(next, 1), (merge, 0)]),
            (Op::SelectionMerge, &[merge, ..]) => labels.push((merge, 0)),
            _ => {}
        }
    }
    labels
}

pub fn is_label(raw: &Raw) -> bool {
    op(raw) == Op::Label
}

fn op(raw: &Raw) -> Op {
    raw.spec.map_or(Op::Nop, |spec| spec.op)
}
