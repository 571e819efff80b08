//! Prepares a loop for being cloned.
//!
//! Code after a loop may use a value from within it. Once there are several copies of the loop,
//! that use must get the value of whichever copy ran. So the loop is first *closed*: each such
//! value leaves through a phi in the merge block, to which a copy only has to add its entries.
//! The result is known as loop-closed SSA form.

use crate::prelude::*;
use crate::question::DryRun;

refusals! {
    TOO_MANY_LEVELS = "too-many-levels": "It holds more levels of loops than the pass works \
        through in one run.";
    pub OUT_OF_ROUNDS = "out-of-rounds": "The pass makes {number} rounds in one run, and spends \
        them on loops in or right after this one.";
    pub UNSTRUCTURED = "unstructured": "The pass needs the structured control flow of a shader, \
        and this module is a kernel.";
    pub VALUE_ESCAPES = "value-escapes": "{culprit} is used after the loop's body, and a phi can't \
        have its type.";
    TOO_LARGE = "too-large-to-clone": "It has more than {number} instructions, which is too many \
        for this pass.";
}

/// How many levels of a nest of loops one run of a pass works on, from the innermost out. A pass
/// that reads all of each loop then reads each block only a few times.
pub const MOST_LEVELS: usize = 16;

pub fn check_levels(looped: Loop) -> Result<(), Refusal> {
    TOO_MANY_LEVELS.when(looped.height >= MOST_LEVELS, Inst::NONE)
}

/// Passes if a loop has at most so many instructions. It reads no more than those.
pub fn check_size(
    editor: &Editor,
    func: Func,
    looped: Loop,
    largest: usize,
) -> Result<(), Refusal> {
    let structural = editor.structural_cfg(func);
    check_blocks(editor, looped.blocks(&structural), largest)
}

pub fn check_blocks(module: &Module, blocks: &[Block], largest: usize) -> Result<(), Refusal> {
    let is_large = blocks.iter().flat_map(|&block| module.code(block)).nth(largest).is_some();
    TOO_LARGE.at(Inst::NONE).with_number(largest).when(is_large)
}

/// The most 32-bit lanes that some blocks hold at once. A function too large to analyse holds many.
pub fn peak_in(liveness: &Option<Liveness>, blocks: &[Block]) -> u64 {
    let peaks = blocks.iter().filter_map(|&block| Some(liveness.as_ref()?.peak_in(block)));
    peaks.max().unwrap_or(u32::MAX.into())
}

/// The argument of a loop pass, which is a positive number.
pub fn count_argument(text: &str) -> Option<usize> {
    text.parse::<u32>().ok().filter(|&count| count > 0).map(|count| count as usize)
}

/// Whether a run applied `rule` to the loop that it was asked about.
pub fn was_rewritten(run: &DryRun, rule: &Rule) -> bool {
    let header = run.before.label(run.before.block_of(run.subject));
    run.trace.rewrites.iter().any(|it| it.why.rule == rule && it.why.about[0] == header)
}

/// A use after a loop of a value from within it.
#[derive(Clone, Copy)]
pub struct Escape {
    value: Inst,
    user: Inst,
}

/// Lists a loop's escapes, value by value. A phi must be able to hold each.
pub fn escapes(module: &Module, structural: &Cfg, looped: Loop) -> Result<Vec<Escape>, Refusal> {
    let ranks = structural.rank(looped.header)..structural.rank(looped.merge.block);
    let is_outside = |&it: &Use| {
        let reader = module.block_of(module.reader_of(it));
        module.kind(reader) == BlockKind::Basic && !ranks.contains(&structural.rank(reader))
    };
    let mut escapes = Vec::new();
    for value in looped.blocks(structural).iter().flat_map(|&block| module.code(block)) {
        for Use { user, .. } in module.uses(value).chain(module.mentions(value)).filter(is_outside)
        {
            let can_leave = module.is_debug(user) || module.can_be_phi(module.ty(value));
            VALUE_ESCAPES.when(!can_leave, value)?;
            escapes.push(Escape { value, user });
        }
    }
    Ok(escapes)
}

/// Gives a loop a merge block of its own, with a phi for each value that escapes.
pub fn close_loop(edit: &mut Edit, cfg: &Cfg, looped: Loop, escapes: &[Escape]) -> Block {
    let after = looped.merge.block;
    let exit = edit.gather_edges(after, |source| !cfg.dominates(after, source));
    edit.set_merge_block(looped.merge, exit);
    let sources = edit.distinct_predecessors(exit);
    for same in escapes.chunk_by(|first, second| first.value == second.value) {
        let value = same[0].value;
        // Debug information alone is no reason for a phi.
        if same.iter().all(|it| edit.is_debug(it.user)) {
            same.iter().for_each(|it| edit.remove_if_live(it.user));
            continue;
        }
        let phi =
            edit.insert_phi(value, exit, edit.ty(value), sources.iter().map(|&it| (value, it)));
        edit.copy_uniformity(value, phi);
        for &Escape { user, .. } in same {
            for position in 0..edit.words(user).len() {
                if edit.is_live(user) && edit.operand(user, position) == value {
                    edit.set_operand(user, position, phi);
                }
            }
        }
    }
    exit
}

/// Makes a block through which alone a loop is entered, and which only branches to it.
pub fn own_preheader(edit: &mut Edit, looped: Loop) -> Block {
    let preheader = edit.gather_edges(looped.header, |source| source != looped.latch);
    // Whatever construct ended at the loop now ends here.
    let declarations = edit.uses(edit.label(looped.header)).filter(|it| {
        it.user != looped.merge.inst
            && matches!(edit.op(it.user), Op::SelectionMerge | Op::LoopMerge)
    });
    for Use { user, position } in declarations.collect::<Vec<_>>() {
        edit.set_operand(user, position, edit.label(preheader));
    }
    for phi in edit.phis(preheader).collect::<Insts>() {
        if let View::Phi { incoming: &[[value, _]] } = edit.view(phi) {
            edit.replace(phi, value);
        }
    }
    preheader
}

/// A loop header can't be split or cloned as plain code, since the back edge must lead to the
/// block that declares the loop. This moves all but its phis to a new block, which it returns.
pub fn empty_header(edit: &mut Edit, header: Block, merge: Merge) -> Block {
    const CONTINUE_TARGET: usize = 1;
    let At::Before(first) = edit.start_of(header) else { return header };
    let body = edit.split_block(first, edit.position(first));
    edit.move_to(merge.inst, At::End(header));
    edit.end_with_branch(header, body);
    if merge.continue_target == Some(header) {
        edit.set_operand(merge.inst, CONTINUE_TARGET, edit.label(body));
    }
    body
}
