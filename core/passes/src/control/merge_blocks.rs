//! Joins a block to the one that it branches to, when nothing else leads there.
//!
//! Two such blocks always run one after the other, so they can be one. Inlining and branch folding
//! leave long chains of them. Each phi of the second has one entry, and gives way to its value.
//!
//! ```text
//! ; Before --merge-blocks
//! %entry = OpLabel
//!   %sum = OpIAdd %uint %input %one
//!          OpBranch %next
//!  %next = OpLabel
//! %value = OpPhi %uint %sum %entry
//!          OpStore %out %value
//!
//! ; After
//! %entry = OpLabel
//!   %sum = OpIAdd %uint %input %one
//!          OpStore %out %sum
//! ```
//!
//! Every invocation runs the same instructions in the same order as before. Two things can still
//! keep the blocks apart:
//!
//! - **Roles.** Structured control flow gives blocks roles, and the joined block has those of both.
//!   It may declare one construct at most, and be at most one of a merge block, a continue target
//!   and a switch case.
//! - **Company.** Invocations that a branch has parted meet again at a merge block or a continue
//!   target, a *meeting point*. Code that joins one runs together with more invocations than it
//!   did, which a derivative or a subgroup operation can tell. See [`Convergence`]. That takes a
//!   loop or a switch to leave: all who reach the end of an `if` by its only edge were together already.
//!
//! Linear time.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::prelude::*;

pub static PASS: Pass = Pass {
    name: "merge-blocks",
    summary: "Joins blocks that always run one after the other.",
    explanation: "When a block ends in a plain branch and its target has no other predecessor, \
        the two are one block. Inlining and branch folding leave many such chains. Blocks stay \
        apart when one block would have to play two structural roles, such as being the merge \
        block of two headers. They also do when code that depends on its neighbours, such as a \
        derivative or an index into an array of descriptors, would leave its loop or branch.",
    rules: &[RULES],
    questions: &[&QUESTION],
    needs: &[Op::Branch],
    run: |editor, context| {
        context.funcs.iter().for_each(|&it| merge_blocks(editor, it, &context.inquiry, |_| true))
    },
    ..Pass::DEFAULT
};

rules! {
    SOLE_SUCCESSOR = "sole-successor": "block {1} runs only after block {0}, and always does";
}

static QUESTION: Question =
    Question::new("Why is this block not joined to its successor?", |module, inst| {
        (module.op(inst) == Op::Branch).then_some(inst)
    });

refusals! {
    OTHER_PREDECESSOR = "other-predecessor": "{line} in {block} leads to {other} too.";
    CANNOT_END_HEADER = "cannot-end-header": "This block declares a loop, so it can declare \
        nothing else and must end in a one-way or two-way branch. {block} has {line}.";
    HEADER_AND_MEETING_POINT = "header-and-meeting-point": "This block declares a loop, and \
        {culprit} is a merge block or a continue target. The two can be one block only if that is \
        the whole loop.";
    TWO_ROLES = "two-roles": "{culprit} is a merge block or a continue target, and this block is \
        one too or starts a case of a switch. One block can't have both roles.";
    MAXIMAL_RECONVERGENCE = "maximal-reconvergence": "Invocations meet again at {culprit}, and \
        under MaximallyReconvergesKHR the pass moves no code to where they do.";
    NEEDS_ITS_COMPANY = "needs-its-company": "{line} may depend on which invocations run it \
        together, and more of them may meet at {other}.";
}

#[derive(Clone, Copy, Default)]
struct Roles {
    is_meeting_point: bool,
    is_case: bool,
}

/// Which invocations run a function's blocks together.
struct Company {
    func: Func,
    convergence: Convergence,
    /// From when it was first needed. A join keeps the first block, in the constructs that it was in.
    constructs: OnceCell<Rc<Constructs>>,
}

impl Company {
    fn leaves_loop_or_switch(&self, editor: &Editor, block: Block, next: Block) -> bool {
        let constructs = self.constructs.get_or_init(|| editor.constructs(self.func));
        editor.is_loop_header(block)
            || constructs.enclosing_breakable(block) != constructs.enclosing_breakable(next)
    }
}

/// Has each chosen block of a function take in its successors, for as long as it can.
pub fn merge_blocks(
    editor: &mut Editor,
    func: Func,
    inquiry: &Inquiry,
    is_chosen: impl Fn(Block) -> bool,
) {
    let cfg = editor.cfg(func);
    let mut roles = find_roles(editor, func);
    let company =
        Company { func, convergence: Convergence::new(func), constructs: OnceCell::new() };
    let may_reorder = !unreachable_code_uses_values(editor, &cfg, func);
    for &block in cfg.order() {
        if !editor.is_live(editor.label(block)) || !is_chosen(block) {
            continue;
        }
        // The source position at the block's end. Carrying it along spares a search at each join.
        let mut position = None;
        while let branch = editor.terminator(block)
            && let View::Branch { target } = editor.view(branch)
            && let next = editor.block_of(target)
            && inquiry.check(branch, check_join(editor, &company, &roles, block, next)).is_some()
        {
            let own = position.unwrap_or_else(|| editor.position(branch));
            position = Some(editor.position(editor.terminator(next)));
            let mut edit = editor.because(SOLE_SUCCESSOR.about([editor.label(block), target]));
            if may_reorder && roles[next].is_meeting_point && !edit.is_loop_header(block) {
                // It now ends its construct, and reads best where that end stood.
                edit.move_block(block, next);
            }
            roles[block].is_meeting_point |= roles[next].is_meeting_point;
            edit.join_blocks(block, next, own);
        }
    }
}

fn find_roles(module: &Module, func: Func) -> BlockMap<Roles> {
    let mut roles = BlockMap::<Roles>::new(module, func);
    for block in module.blocks(func) {
        if let Some(merge) = module.merge(block) {
            roles[merge.block].is_meeting_point = true;
            roles[merge.continue_target.unwrap_or(merge.block)].is_meeting_point = true;
        }
        if module.ending(block) == Op::Switch {
            module.successors(block).for_each(|case| roles[case].is_case = true);
        }
    }
    roles
}

/// Unreachable code is bound by no dominance, and may use a value from any block that is listed
/// before it. Such a block must then keep its place.
fn unreachable_code_uses_values(module: &Module, cfg: &Cfg, func: Func) -> bool {
    let uses_value = |inst| module.id_operands(inst).any(|(_, id)| module.ty(id) != Inst::NONE);
    let unreachable = module.blocks(func).filter(|&block| !cfg.is_reachable(block));
    unreachable.flat_map(|block| module.code(block)).any(uses_value)
}

/// Whether `block`, which ends in a plain branch to `next`, can take that in.
fn check_join(
    editor: &Editor,
    company: &Company,
    roles: &BlockMap<Roles>,
    block: Block,
    next: Block,
) -> Result<(), Refusal> {
    let (own, theirs, label) = (roles[block], roles[next], editor.label(next));
    if let Some(other) = editor.predecessors(next).find(|&other| other != block || other == next) {
        return Err(OTHER_PREDECESSOR.at(editor.terminator(other)).with_other(label));
    }
    // Only a loop's header both declares a construct and ends in a plain branch.
    if editor.merge(block).is_some() {
        let end = editor.merge(next).map_or(editor.terminator(next), |merge| merge.inst);
        let ends_plainly = matches!(editor.op(end), Op::Branch | Op::BranchConditional);
        CANNOT_END_HEADER.when(!ends_plainly || !editor.is_loop_header(block), end)?;
        let closes_loop = editor.successors(next).any(|successor| successor == block);
        HEADER_AND_MEETING_POINT.when(theirs.is_meeting_point && !closes_loop, label)?;
    }
    if !theirs.is_meeting_point {
        return Ok(());
    }
    TWO_ROLES.when(own.is_meeting_point || own.is_case, label)?;
    MAXIMAL_RECONVERGENCE.when(editor.reconverges_maximally(), label)?;
    let stuck = editor.code(block).find(|&inst| !company.convergence.may_sink(editor, inst, next));
    let stuck = stuck.filter(|_| company.leaves_loop_or_switch(editor, block, next));
    stuck.map_or(Ok(()), |inst| Err(NEEDS_ITS_COMPANY.at(inst).with_other(label)))
}
