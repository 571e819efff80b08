//! Makes the copies of a loop's body.
//!
//! The body is cloned once more than it completes, since the last iteration runs as far as the
//! test. The header becomes a one-case switch, so that other breaks stay valid. Each copy's test
//! gets its condition where that is known, and its back edge leads to the next copy.

use super::plan::{Flow, Plan};
use crate::control::single_trip::declare_selection;
use crate::control::trip_count::Iteration;
use crate::prelude::*;
use crate::support::clones::Clones;
use crate::support::loops::{close_loop, empty_header};

pub fn unroll(editor: &mut Editor, flow: &Flow, clones: &mut Clones, plan: Plan<'_>) {
    let Plan { looped, trips, escapes, funnel, why } = plan;
    let (header, blocks) = (looped.header, looped.blocks(&flow.structural));
    let mut edit = editor.because(why);
    let exit = close_loop(&mut edit, &flow.cfg, looped, &escapes);
    let first = empty_header(&mut edit, header, looped.merge);
    let latch = if looped.latch == header { first } else { looped.latch };
    let mut body = [&[first], &blocks[1..]].concat();
    let has_inner_loop = body.iter().any(|&block| edit.is_loop_header(block));
    if let Some(funnel) = funnel {
        funnel.build(&mut edit, &flow.cfg, exit, &mut body);
        edit.explain(why);
    }
    // Each phi of the header, with the value that it has in the next iteration.
    let carried =
        edit.phi_entries_from(latch).into_iter().filter(|it| edit.block_of(it.user) == header);
    let carried: Vec<(Inst, Inst)> =
        carried.map(|it| (it.user, edit.operand(it.user, it.position - 1))).collect();

    let (mut previous, mut last) = (header, header);
    for iteration in &trips.iterations {
        if has_inner_loop {
            state_counters(&mut edit, clones, header, iteration);
        }
        last = clones.clone_blocks(&mut edit, &body, last, exit);
        let start = clones.of_block(&edit, first);
        edit.redirect_edge(previous, if previous == header { first } else { header }, start);
        if let Some(condition) = iteration.condition {
            let condition = edit.bool(condition);
            edit.set_operand(clones.of(trips.test.branch), 0, condition);
        }
        previous = clones.of_block(&edit, latch);
        // Phis read their entries all at once.
        let next: Insts = carried.iter().map(|&(_, value)| clones.of(value)).collect();
        carried.iter().zip(next).for_each(|(&(phi, _), value)| clones.set(phi, value));
    }
    edit.fold_branch(previous, exit);
    clones.forget(&edit, &[header]);
    clones.forget(&edit, &body);
    declare_selection(&mut edit, header, looped.merge.inst, exit);
    body.into_iter().rev().for_each(|block| edit.remove_block(block));
}

/// An inner loop's length may depend on the counters, so the next copy gets their values and not
/// a chain of additions. They are copied, as some operands may not be a constant out of range.
fn state_counters(edit: &mut Edit, clones: &mut Clones, header: Block, iteration: &Iteration) {
    for &(phi, bits) in &iteration.counters {
        let (ty, at) = (edit.ty(phi), edit.end_of(header));
        let constant = edit.scalar(ty, bits);
        let counter = edit.insert_for(phi, at, Op::CopyObject, ty, &[constant.into()]);
        clones.set(phi, counter);
    }
}
