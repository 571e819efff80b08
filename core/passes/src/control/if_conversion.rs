//! Turns a small `if` into straight code that picks its results with `OpSelect`.
//!
//! The two sides of an `if` are its *arms*. When they only compute a few values, it is cheaper to
//! run both than to branch. *Flattening* moves their code up into the header, and turns each phi
//! after the `if` into a select on the condition.
//!
//! ```text
//! ; Before --if-conversion
//! %entry = OpLabel
//!          OpSelectionMerge %merge None
//!          OpBranchConditional %condition %then %merge
//!  %then = OpLabel
//!   %sum = OpIAdd %uint %input %one
//!          OpBranch %merge
//! %merge = OpLabel
//! %value = OpPhi %uint %sum %then %input %entry
//!          OpStore %out %value
//!
//! ; After
//! %entry = OpLabel
//!   %sum = OpIAdd %uint %input %one
//! %value = OpSelect %uint %condition %sum %input
//!          OpStore %out %value
//! ```
//!
//! An arm's code then runs on a path that skipped it, so it must be *speculatable*: it has no
//! effect and can't fault, whatever its operands. Its result may be poison on that path, but a
//! select ignores the side that it does not pick. Together the arms may cost no more than the
//! branches that go, unless the `if` is marked `Flatten`.
//!
//! An arm that loads, stores, samples or branches keeps its `if`. Even then, a phi whose values are
//! both from before the `if` becomes a select. `DontFlatten` prevents both. Inner ifs go first, so
//! nests collapse. Linear time.

use spirv::SelectionControl;

use crate::prelude::*;
use crate::support::diamonds::{Diamond, NOT_A_DIAMOND, find_diamond};
use crate::support::motion::only_moves_data;
use crate::support::nesting::selected_construct;

pub static PASS: Pass = Pass {
    name: "if-conversion",
    summary: "Replaces small ifs with OpSelect.",
    explanation: "When the arms of an if only compute a few values, both can run and an OpSelect \
        can pick the result, with no branch at all. Arms that load, store, divide or sample stay \
        behind their branch, and so does an if marked DontFlatten. Even then, a phi of values from \
        before the if becomes a select.",
    rules: &[RULES],
    questions: &[&QUESTION],
    needs: &[Op::SelectionMerge],
    run,
    ..Pass::DEFAULT
};

rules! {
    FLATTEN = "flatten": "the arms of if {0} are cheap enough to run both";
    SELECT = "select": "phi {0} depends only on condition {1}, so it can be a select";
}

static QUESTION: Question = Question::new("Why is this if not flattened?", |module, inst| {
    let merge = selected_construct(module, inst).filter(|it| it.continue_target.is_none())?;
    (module.ending(module.block_of(inst)) == Op::BranchConditional).then_some(merge.inst)
});

refusals! {
    ARM_BRANCHES = "arm-branches": "An arm has control flow of its own, at {line} in {block}, and \
        only an arm of one straight block can be moved.";
    ARM_NOT_SPECULATABLE = "arm-not-speculatable": "{line} would run on the path that skips it, \
        and the pass risks that only with plain arithmetic that can't fault.";
    NO_SELECT = "no-select": "{culprit} would have to become an OpSelect, which the pass can't \
        make for its type in this version of SPIR-V.";
    TOO_COSTLY = "arms-too-costly": "Running both arms would take {number} instructions, more than \
        the branches that it saves, and {line} does not ask for Flatten.";
    TOO_COSTLY_FOR_HINT = "arms-too-costly-for-hint": "Running both arms would take more than \
        {number} instructions, which is the limit even with Flatten.";
}

/// The instructions that both arms together may have under the `Flatten` hint.
const HINTED_BUDGET: usize = 32;
/// So many extracts, inserts and shuffles do not count. A GPU only renames registers for them.
const FREE_MOVES: usize = 4;
/// A block of more instructions is not joined to the header before it.
const LONGEST_JOINED: usize = 32;

fn run(editor: &mut Editor, context: &Context) {
    for &func in context.funcs {
        // This graph serves all the ifs, though flattening changes the function. It only folds
        // blocks into the header that dominates them, and makes no block and no new path. So among
        // the blocks that are left, dominance is as it was and none gains a predecessor. The blocks
        // that go come after that header in the order, so this walk has already passed them.
        let cfg = editor.cfg(func);
        for &header in cfg.order().iter().rev() {
            let Some(merge) = editor.selection_merge(header) else { continue };
            let diamond = find_diamond(editor, &cfg, header, merge);
            let Some(diamond) = context.inquiry.check(merge.inst, diamond) else { continue };
            match context.inquiry.check(merge.inst, check_arms(editor, &diamond)) {
                Some(()) => flatten(editor, &diamond),
                None => select_earlier_values(editor, &cfg, &diamond),
            }
        }
    }
}

/// Whether both arms can run on every path, and that is worth it.
fn check_arms(module: &Module, diamond: &Diamond) -> Result<(), Refusal> {
    let Diamond { merge, arms, .. } = *diamond;
    let onward = View::Branch { target: module.label(merge.block) };
    let (mut cost, mut moves, mut branches) = (0, 0, 1);
    for arm in arms.into_iter().flatten() {
        for inst in module.code(arm).filter(|&inst| module.view(inst) != onward) {
            if !module.is_speculatable(inst) {
                let is_flow = module.effect(inst) == Effect::Structure;
                return Err(if is_flow { &ARM_BRANCHES } else { &ARM_NOT_SPECULATABLE }.at(inst));
            }
            *if only_moves_data(module, inst) { &mut moves } else { &mut cost } += 1;
        }
        // The graph does not list a predecessor that is unreachable.
        NOT_A_DIAMOND.when(module.predecessors(arm).nth(1).is_some(), module.label(merge.block))?;
        branches += 1;
    }
    cost += usize::saturating_sub(moves, FREE_MOVES);
    for phi in module.phis(merge.block) {
        cost += select_cost(module, phi).ok_or(NO_SELECT.at(phi))?;
    }
    if module.selection_control(merge).contains(SelectionControl::FLATTEN) {
        TOO_COSTLY_FOR_HINT.at(Inst::NONE).with_number(HINTED_BUDGET).when(cost > HINTED_BUDGET)
    } else {
        TOO_COSTLY.at(merge.inst).with_number(cost).when(cost > branches)
    }
}

/// The instructions that a select for a phi needs besides itself, if there can be one.
fn select_cost(module: &Module, phi: Inst) -> Option<usize> {
    let ty = module.ty(phi);
    match module.op(ty) {
        _ if !module.is_plain_data(ty) || module.incoming(phi).count() != 2 => None,
        Op::TypeBool | Op::TypeInt | Op::TypeFloat => Some(0),
        _ if module.version() >= Version::new(1, 4) => Some(0),
        // Before 1.4 a vector needs a vector of conditions.
        Op::TypeVector => Some(1),
        _ => None,
    }
}

fn flatten(editor: &mut Editor, diamond: &Diamond) {
    let (header, after) = (diamond.header, diamond.merge.block);
    let why = FLATTEN.about([editor.label(header)]);
    let mut edit = editor.because(why);
    for phi in phis_from_last(&edit, after) {
        to_select(edit.explain(SELECT.about([phi, diamond.condition])), diamond, phi);
    }
    edit.explain(why).fold_branch(header, after);

    // The arms' code moves up, and each instruction keeps its position in the source.
    let branch = edit.terminator(header);
    let mut position = edit.position(branch);
    for arm in diamond.arms.into_iter().flatten() {
        for inst in edit.code(arm).filter(|&inst| !edit.is_terminator(inst)).collect::<Insts>() {
            let own = edit.position(inst);
            edit.change_position(At::Before(branch), std::mem::replace(&mut position, own), own);
            edit.move_to(inst, At::Before(branch));
        }
        edit.remove_block(arm);
    }

    // Joining makes this one straight block, which an if further out can flatten in turn. A long
    // block is left to `merge-blocks`, or it would be moved again for each earlier if.
    let is_short = edit.code(after).nth(LONGEST_JOINED).is_none();
    if is_short && edit.headers_continuing_at(after).next().is_none() {
        edit.join_blocks(header, after, position);
    }
}

/// Where the `if` stays, a phi can still be a select if neither of its values is made in an arm.
fn select_earlier_values(editor: &mut Editor, cfg: &Cfg, diamond: &Diamond) {
    let after = diamond.merge.block;
    for phi in phis_from_last(editor, after) {
        let is_available =
            editor.incoming(phi).all(|(it, _)| cfg.is_available_at(editor, it, after));
        if is_available && select_cost(editor, phi) == Some(0) {
            to_select(&mut editor.because(SELECT.about([phi, diamond.condition])), diamond, phi);
        }
    }
}

/// A select must stand after all phis. In this order it has few to move past.
fn phis_from_last(module: &Module, block: Block) -> impl Iterator<Item = Inst> + use<> {
    module.phis(block).collect::<Insts>().into_iter().rev()
}

fn to_select(edit: &mut Edit, diamond: &Diamond, phi: Inst) {
    const CONDITION: usize = 0;
    let View::Phi { incoming: &[[first, source], [second, _]] } = edit.view(phi) else { return };
    let is_true_first = edit.block_of(source) == diamond.ends[0];
    let (if_true, if_false) = if is_true_first { (first, second) } else { (second, first) };
    let needs_vector = select_cost(edit, phi) != Some(0);
    edit.rewrite(phi, Op::Select, &[diamond.condition, if_true, if_false].map(Operand::Id));
    if needs_vector {
        let count = edit.lane_count(edit.ty(phi)).unwrap_or(1);
        let ty = edit.vector_type(edit.ty(diamond.condition), count);
        let lanes: Operands = smallvec![diamond.condition.into(); count.min(16) as usize];
        let conditions = edit.insert_for(phi, At::Before(phi), Op::CompositeConstruct, ty, &lanes);
        edit.set_operand(phi, CONDITION, conditions);
    }
}
