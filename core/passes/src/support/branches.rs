//! Folds the branches whose way is known, for `eliminate-dead-branches` and the passes that make
//! such branches.
//!
//! Going straight to the known target is always right. The care is for *structured* control flow,
//! in which some branches are valid only because of the construct around them:
//!
//! - A conditional branch needs no merge declaration if one side leaves its construct. When that
//!   construct's header folds, the declaration moves down to the first such branch.
//! - A `break` inside a nested construct needs its switch, which then only loses its other cases.
//! - A loop needs its back edge, so only `single_trip` drops one, together with the loop.

use super::single_trip::open_loops;
use super::unreachable::remove_cut_off_blocks;
use crate::prelude::*;

rules! {
    KNOWN_WAY = "known-way": "the branch on {0} always goes to {1}";
    KEEP_SWITCH = "keep-switch": "the switch on {0} always goes to {1}, but a nested break needs it";
    REORDER = "reorder-blocks": "blocks of {0} must follow their new dominators";
}

refusals! {
    BACK_EDGE = "back-edge": "Folding it would drop the back edge to {culprit}, which a loop must \
        keep for as long as it is declared one.";
    FALL_THROUGH = "conditional-fall-through": "{line} in {block} may fall through to another \
        case, which is valid only in a switch that has that case.";
    NESTED_BREAK = "switch-has-nested-break": "{line} in {block} breaks out of the switch from \
        within a nested construct, which is valid only while the switch is there.";
}

/// Folds all that it can in a function without unreachable code. Each round is linear, and a later
/// one is needed only where removing code has freed a construct.
pub fn fold_known_branches(editor: &mut Editor, func: Func, inquiry: &Inquiry) {
    while fold_branches(editor, func, inquiry, Module::known_target)
        || open_loops(editor, func, inquiry)
    {
        remove_cut_off_blocks(editor, func);
        restore_order(editor, func);
    }
}

/// The one rule of [`restore_order`].
pub static REORDERING: &[&Rule] = &[&REORDER];

/// Ends a rewrite that may have given blocks new dominators.
pub fn restore_order(editor: &mut Editor, func: Func) {
    editor.and_because(REORDER.about([editor.def(func)])).restore_block_order(func);
}

/// Cleans up after a rewrite that has given branches constant conditions or cut blocks off.
pub fn straighten(editor: &mut Editor, func: Func) {
    remove_cut_off_blocks(editor, func);
    fold_known_branches(editor, func, &Inquiry::default());
}

/// Has each block go only to the successor that `known_target` gives. Says whether any changed.
pub fn fold_branches(
    editor: &mut Editor,
    func: Func,
    inquiry: &Inquiry,
    known_target: impl Fn(&Module, Block) -> Option<Block>,
) -> bool {
    if editor.blocks(func).all(|block| known_target(editor, block).is_none()) {
        return false;
    }
    let (cfg, constructs) = (editor.cfg(func), editor.constructs(func));
    let before = editor.module_revision();
    // A block comes after its predecessors, so one that they have all just dropped is skipped.
    let mut is_live = BlockMap::<bool>::new(editor, func);
    is_live[cfg.order()[0]] = true;
    for &block in cfg.order() {
        if !is_live[block] {
            continue;
        }
        if let Some(target) = known_target(editor, block) {
            inquiry.check(editor.terminator(block), fold(editor, &cfg, &constructs, block, target));
        }
        editor.successors(block).for_each(|successor| is_live[successor] = true);
    }
    editor.module_revision() != before
}

fn fold(
    editor: &mut Editor,
    cfg: &Cfg,
    constructs: &Constructs,
    block: Block,
    target: Block,
) -> Result<(), Refusal> {
    for dropped in editor.successors(block).filter(|&it| it != target && cfg.dominates(it, block)) {
        let is_needed = editor.is_loop_header(dropped) || editor.is_structured();
        BACK_EDGE.when(is_needed, editor.label(dropped))?;
    }
    let branch = editor.terminator(block);
    let about = [editor.condition_of(branch).unwrap_or_default(), editor.label(target)];
    let selection = editor.selection_merge(block);

    if let Some(merge) = selection.filter(|_| editor.op(branch) == Op::Switch) {
        check_fall_through(editor, constructs, block)?;
        let is_nested = |&source: &Block| {
            source != block
                && (constructs.enclosing(source) != Some(block) || editor.merge(source).is_some())
        };
        let nested_break = editor.predecessors(merge.block).find(is_nested);
        if let Some(source) = nested_break {
            if !editor.is_one_case_switch(block) {
                let mut edit = editor.because(KEEP_SWITCH.about(about));
                edit.rewrite(branch, Op::Switch, &about.map(Operand::Id));
                edit.prune_phi_entries(block);
            }
            return Err(NESTED_BREAK.at(editor.terminator(source)));
        }
    }

    let heir =
        selection.and_then(|it| first_conditional_exit(editor, constructs, target, it.block));
    let mut edit = editor.because(KNOWN_WAY.about(about));
    if let Some((merge, heir)) = selection.zip(heir) {
        edit.move_to(merge.inst, At::Before(edit.terminator(heir)));
    }
    edit.fold_branch(block, target);
    Ok(())
}

/// A conditional branch to a case needs no merge declaration only as long as that is a case.
fn check_fall_through(
    module: &Module,
    constructs: &Constructs,
    switch: Block,
) -> Result<(), Refusal> {
    let is_inside = |block: Block| constructs.exit_of(block).is_none();
    let cases = module.successors(switch).filter(|&case| is_inside(case));
    let mut cases: SmallVec<[Block; 4]> = cases.collect();
    cases.sort_unstable();
    cases.dedup();
    cases.into_iter().flat_map(|case| module.predecessors(case)).try_for_each(|source| {
        let needs_case = module.ending(source) == Op::BranchConditional
            && module.merge(source).is_none()
            && module.successors(source).all(is_inside);
        FALL_THROUGH.when(needs_case, module.terminator(source))
    })
}

/// Follows a selection from `start`, stepping over nested constructs, to the first branch that
/// may or may not go to its merge block.
fn first_conditional_exit(
    module: &Module,
    constructs: &Constructs,
    start: Block,
    merge: Block,
) -> Option<Block> {
    let is_inside = |&block: &Block| constructs.exit_of(block).is_none();
    let mut block = Some(start).filter(is_inside)?;
    // Only invalid control flow comes round again, and the module's size bounds the walk.
    for _ in 0..module.inst_bound() {
        if let Some(nested) = module.merge(block) {
            block = nested.block;
            continue;
        }
        if module.ending(block) != Op::Branch && module.successors(block).any(|it| it == merge) {
            return Some(block);
        }
        block = module.successors(block).find(is_inside)?;
    }
    None
}
