//! Removes control flow that only leads on: empty blocks, and merges at which nothing meets.
//!
//! A front end gives every `if` its blocks and its merge declaration, whatever is in them. So
//! `if (c) break;` is a selection around a block that only branches. The pass has four steps:
//!
//! 1. Blocks that no path leads to are removed.
//! 2. The one-case switch around an inlined early return becomes if and else: see `breaks`.
//! 3. A conditional branch to an empty block goes straight to that block's target.
//! 4. An `if` of which one side is then a plain break or continue loses its merge declaration.
//!
//! ```text
//! ; Before --cfg-cleanup
//!          OpBranch %loop
//!  %loop = OpLabel
//!          OpLoopMerge %done %latch None
//!          OpBranch %body
//!  %body = OpLabel
//!          OpSelectionMerge %rest None
//!          OpBranchConditional %condition %break %rest
//! %break = OpLabel
//!          OpBranch %done
//!  %rest = OpLabel
//!          OpStore %out %one
//!          OpBranch %latch
//! %latch = OpLabel
//!          OpBranchConditional %false %loop %done
//!  %done = OpLabel
//!
//! ; After
//!          OpBranch %loop
//!  %loop = OpLabel
//!          OpLoopMerge %done %latch None
//!          OpBranch %body
//!  %body = OpLabel
//!          OpBranchConditional %condition %done %rest
//!  %rest = OpLabel
//!          OpStore %out %one
//!          OpBranch %latch
//! %latch = OpLabel
//!          OpBranchConditional %false %loop %done
//!  %done = OpLabel
//! ```
//!
//! No instruction moves, and each invocation runs the same ones as before. Invocations that an `if`
//! has parted meet again at its merge block, so the declaration goes only if the header is that
//! block's sole predecessor: those that get there have never been apart.
//!
//! An empty block stays if a header names it, or if a phi needs it to tell two edges apart. Joining
//! a chain of plain branches is left to `merge-blocks`. Linear time.

mod breaks;

use crate::prelude::*;
use crate::support::unreachable::{self, remove_unreachable_blocks};
use crate::support::{branches, single_trip};

pub static PASS: Pass = Pass {
    name: "cfg-cleanup",
    summary: "Removes unreachable blocks, empty blocks and needless constructs.",
    explanation: "A block that only branches on is bypassed, so `if (c) break;` becomes one \
        conditional branch, which needs no merge declaration. The one-case switch that \
        merge-return wraps around early returns turns back into if and else where it can. Blocks \
        that no path leads to are removed.",
    rules: &[RULES, breaks::RULES, branches::RULES, single_trip::RULES, unreachable::RULES],
    questions: &[&QUESTION, &breaks::QUESTION],
    run,
    ..Pass::DEFAULT
};

rules! {
    EMPTY_BLOCK = "empty-block": "block {0} only branches on to {1}";
    PLAIN_EXIT = "plain-exit": "one side of if {0} is a break or continue, so nothing merges";
}

/// Only a block that a conditional branch or a switch leads to gets an answer.
static QUESTION: Question =
    Question::new("Why is this empty block not bypassed?", |module, inst| {
        let block =
            Some(module.block_of(inst)).filter(|&it| module.kind(it) == BlockKind::Basic)?;
        onward_target(module, block).map(|_| module.label(block))
    });

refusals! {
    NAMED_ELSEWHERE = "block-named-elsewhere": "{line} in {block} names it too, and the pass \
        bypasses only a block that one branch has to itself.";
    OWN_CASE = "own-case": "It is a case of a switch. The pass bypasses one only on the way to \
        that switch's merge block, and only if no phi is there.";
    FALLS_THROUGH = "falls-through": "It falls through to the case {culprit}, and the pass leaves \
        that to a plain branch.";
    TWIN_EDGES = "twin-edges": "{line} would then have two edges to the same block. No phi could \
        tell them apart, and SPIR-V 1.6 forbids them.";
    HAS_BACK_EDGE = "has-back-edge": "It holds the back edge of loop {culprit}.";
}

/// A function's control flow, from before any block was bypassed.
struct Flow<'a> {
    cfg: &'a Cfg,
    constructs: &'a Constructs,
    is_case: BlockMap<bool>,
}

fn run(editor: &mut Editor, context: &Context) {
    for &func in context.funcs {
        if !editor.has_control_flow(func) {
            continue;
        }
        remove_unreachable_blocks(editor, func);
        if editor.is_structured() {
            breaks::turn_breaks_into_else(editor, func, &context.inquiry);
        }
        let (cfg, constructs) = (editor.cfg(func), editor.constructs(func));
        let mut is_case = BlockMap::<bool>::new(editor, func);
        let switches = cfg.order().iter().filter(|&&it| editor.ending(it) == Op::Switch);
        switches.flat_map(|&it| editor.successors(it)).for_each(|case| is_case[case] = true);
        let flow = Flow { cfg: &cfg, constructs: &constructs, is_case };
        for &block in cfg.order() {
            if editor.is_live(editor.label(block)) && editor.ending(block) != Op::Branch {
                tidy_branch(editor, &flow, block, &context.inquiry);
            }
        }
    }
}

/// Takes steps 3 and 4 for one block. Once its declaration is gone, the former merge block is named
/// by no header and may be bypassed too, so this goes round once more.
fn tidy_branch(editor: &mut Editor, flow: &Flow, source: Block, inquiry: &Inquiry) {
    loop {
        for mut block in editor.successors(source).collect::<SmallVec<[Block; 4]>>() {
            while let Some(target) = onward_target(editor, block)
                && let label = editor.label(block)
                && inquiry.check(label, check_bypass(editor, flow, source, block, target)).is_some()
            {
                let mut edit = editor.because(EMPTY_BLOCK.about([label, editor.label(target)]));
                edit.rename_predecessor(block, source);
                edit.redirect_edge(source, block, target);
                edit.remove_block(block);
                block = target;
            }
        }
        let Some(merge) = needless_merge(editor, flow.constructs, source) else { return };
        let mut edit = editor.because(PLAIN_EXIT.about([editor.label(source)]));
        edit.remove(merge.inst);
        if !edit.is_used(edit.label(merge.block)) {
            edit.remove_block(merge.block);
        }
    }
}

/// Where a block goes, if it holds nothing but a plain branch.
fn onward_target(module: &Module, block: Block) -> Option<Block> {
    match module.view(module.code(block).next()?) {
        View::Branch { target } => Some(module.block_of(target)),
        _ => None,
    }
}

/// Whether `source` can branch past the empty `block`, straight to `target`.
fn check_bypass(
    module: &Module,
    flow: &Flow,
    source: Block,
    block: Block,
    target: Block,
) -> Result<(), Refusal> {
    let (branch, label) = (module.terminator(source), module.label(target));
    for user in module.users(module.label(block)) {
        NAMED_ELSEWHERE.when(user != branch && module.op(user) != Op::Phi, user)?;
    }
    HAS_BACK_EDGE.when(flow.cfg.dominates(target, block), label)?;
    if module.op(branch) == Op::Switch {
        // Every other target of a switch must be a case of its own.
        let is_own_merge = module.merge(source).is_some_and(|merge| merge.block == target);
        return OWN_CASE.when(!is_own_merge || module.phis(target).next().is_some(), Inst::NONE);
    }
    FALLS_THROUGH.when(flow.is_case[target] && flow.constructs.exit_of(target).is_none(), label)?;
    TWIN_EDGES.when(module.successors(source).any(|it| it == target), branch)
}

/// The declaration of an `if` without hints, of which one side breaks. The other either goes straight
/// to the merge block, or never comes there.
fn needless_merge(module: &Module, constructs: &Constructs, header: Block) -> Option<Merge> {
    let merge = module.selection_merge(header)?;
    let is_unused = module.predecessors(merge.block).next().is_none()
        && module.code(merge.block).all(|inst| module.op(inst) == Op::Unreachable);
    let mut exits = module.successors(header).filter(|&successor| {
        successor != merge.block && (!is_unused || constructs.exit_of(successor).is_some())
    });
    let (Some(exit), None) = (exits.next(), exits.next()) else { return None };
    let left = Some(constructs.exit_of(exit)?);
    let is_break =
        left == constructs.enclosing_loop(header) || left == constructs.enclosing_breakable(header);
    let is_plain = module.ending(header) == Op::BranchConditional
        && module.selection_control(merge).is_empty();
    let is_no_meeting = is_unused || module.predecessors(merge.block).eq([header]);
    (is_break && is_plain && is_no_meeting).then_some(merge)
}
