//! Turns `switch (0) { if (c) { a; break; } b; }` into `if (c) { a; } else { b; }`.
//!
//! That is what an inlined early return looks like. When one side of an `if` breaks, all that
//! follows belongs to the other side, so the `if` can merge where the switch does. This is done
//! only when it frees the switch of every nested break, so that the switch can then go.

use super::dead_branches;
use crate::prelude::*;
use crate::support::unreachable::remove_unreachable_blocks;

rules! {
    BREAK_TO_ELSE = "break-to-else": "one side of if {0} breaks, so the rest can be its other side";
}

/// Each if after the first needs a merge block and phis of its own.
const MOST_IFS: usize = 3;

pub fn turn_breaks_into_else(editor: &mut Editor, func: Func) {
    let is_wrapper = |&block: &Block| {
        let branch = editor.terminator(block);
        editor.op(branch) == Op::Switch && editor.words(branch).len() == 2
    };
    let wrappers: SmallVec<[Block; 4]> = editor.blocks(func).filter(is_wrapper).collect();
    if wrappers.is_empty() {
        return;
    }
    let (cfg, constructs) = (editor.cfg(func), editor.constructs(func));
    let plans = wrappers.into_iter().filter_map(|wrapper| {
        let exit = editor.merge(wrapper).filter(|_| cfg.is_reachable(wrapper))?.block;
        Some((exit, breaking_ifs(editor, &cfg, &constructs, wrapper, exit)?))
    });
    let plans: Vec<_> = plans.collect();
    for (exit, headers) in &plans {
        // From the last, whose new merge block then counts as the earlier one's.
        for &header in headers {
            let Some(merge) = editor.merge(header) else { continue };
            let mut edit = editor.because(BREAK_TO_ELSE.about([editor.label(header)]));
            let gate = edit.gather_edges(*exit, |source| {
                !cfg.is_reachable(source) || cfg.dominates(header, source)
            });
            edit.set_operand(merge.inst, 0, edit.label(gate));
        }
    }
    if !plans.is_empty() {
        remove_unreachable_blocks(editor, func, true);
        dead_branches::fold_function(editor, func, true);
    }
}

/// The ifs that break out of a one-case switch, the last first, if they can all be turned.
fn breaking_ifs(
    module: &Module,
    cfg: &Cfg,
    constructs: &Constructs,
    wrapper: Block,
    exit: Block,
) -> Option<SmallVec<[Block; 4]>> {
    let mut headers = SmallVec::<[Block; 4]>::new();
    for source in module.predecessors(exit).filter(|&source| source != wrapper) {
        let owner =
            if module.merge(source).is_some() { source } else { constructs.enclosing(source)? };
        if !cfg.is_reachable(source) || module.is_loop_header(exit) {
            return None;
        }
        if owner != wrapper && !headers.contains(&owner) {
            let is_direct = constructs.enclosing(owner) == Some(wrapper);
            headers.push(Some(owner).filter(|_| {
                is_direct && headers.len() < MOST_IFS && has_one_way_on(module, owner)
            })?);
        }
    }
    headers.sort_unstable_by_key(|&header| std::cmp::Reverse(cfg.rank(header)));
    (!headers.is_empty()).then_some(headers)
}

/// Whether an if's merge block is no meeting point: one plain edge at most leads there.
fn has_one_way_on(module: &Module, header: Block) -> bool {
    let Some(merge) = module.merge(header) else { return false };
    let mut sources = module.predecessors(merge.block);
    let is_plain =
        |source: Block| source == header || module.op(module.terminator(source)) == Op::Branch;
    merge.continue_target.is_none()
        && module.op(module.terminator(header)) == Op::BranchConditional
        && sources.next().is_none_or(is_plain)
        && sources.next().is_none()
}
