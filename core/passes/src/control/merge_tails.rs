//! Tail merging: when all arms of a branch end by doing the same, that is done once, after them.
//!
//! The arms may do it to different values. A phi then picks the operand, where it used to pick the
//! result: `c ? f(a) : f(b)` becomes `f(c ? a : b)`. The operands may in turn be alike, so whole
//! chains merge. Arms that end with a store to one place merge in the same way.
//!
//! Each path runs the same operation on the same values as before, only a little later. That is
//! safe for what has no effect. A store must be the last thing in its arm, so it passes nothing.
//!
//! The pass merges only where the code gets shorter: one operand may differ, or two if those merge
//! next. Linear time.
//!
//! ```text
//! ; Before --merge-tails
//!            OpSelectionMerge %merge None
//!            OpBranchConditional %condition %then %else
//!    %then = OpLabel
//! %tripled = OpIMul %uint %input %three
//!            OpBranch %merge
//!    %else = OpLabel
//!   %other = OpIMul %uint %input2 %three
//!            OpBranch %merge
//!   %merge = OpLabel
//!  %result = OpPhi %uint %tripled %then %other %else
//!            OpStore %out %result
//!
//! ; After
//!              OpSelectionMerge %merge None
//!              OpBranchConditional %condition %then %else
//!      %then = OpLabel
//!              OpBranch %merge
//!      %else = OpLabel
//!              OpBranch %merge
//!     %merge = OpLabel
//! %input_phi = OpPhi %uint %input %then %input2 %else
//!   %tripled = OpIMul %uint %input_phi %three
//!              OpStore %out %tripled
//! ```

use crate::prelude::*;
use crate::support::debug_values::forget_values;
use crate::support::motion::{
    NEEDS_ITS_GROUP, check_movable, move_with_position, only_moves_data, previous_code,
};

pub static PASS: Pass = Pass {
    name: "merge-tails",
    summary: "Does once, after an if, what all of its arms end with.",
    explanation: "If every arm computes its result with the same operation, a phi can pick the \
        operand that differs, and the operation runs once after the arms meet. Stores to the same \
        place merge likewise. No path does more than before, and the arms often become small \
        enough for if-conversion.",
    rules: &[RULES],
    questions: &[&QUESTION],
    needs: &[Op::SelectionMerge],
    run,
    ..Pass::DEFAULT
};

rules! {
    SAME_OPERATION = "same-operation": "every value that {0} picks from comes from the same operation";
    SAME_STORE = "same-store": "every way into block {1} ends with a store to {0}";
}

static QUESTION: Question =
    Question::new("Why are the values of {subject} computed in each arm?", |module, inst| {
        let is_after_if = module.op(inst) == Op::Phi && is_join(module, module.block_of(inst));
        (is_after_if && are_alike(module, &incoming_values(module, inst))).then_some(inst)
    });

refusals! {
    USED_ELSEWHERE = "tail-used-elsewhere": "{culprit} has another use, so it would have to stay.";
    BEFORE_THE_IF = "tail-before-the-if": "{culprit} is computed before the if, perhaps outside a loop \
        that merging would move it into.";
    OPERANDS_DIFFER = "tails-differ": "The arms differ in {number} operands, and a phi for each \
        would be more code than merging saves.";
    NO_PHI_FOR_OPERAND = "tail-operand-stays": "The arms differ in {culprit}. The pass makes a \
        phi only of scalars and vectors, and not of a constant that a driver could make use of.";
}

/// An arm with more instructions besides its store won't be flattened, so merging stores gains nothing.
const SHORT_ARM: usize = 2;

fn run(editor: &mut Editor, context: &Context) {
    for &func in context.funcs {
        let (cfg, convergence) = (editor.cfg(func), Convergence::new(func));
        for &block in cfg.order() {
            if cfg.predecessors(block).len() < 2 || !is_join(editor, block) {
                continue;
            }
            merge_stores(editor, &convergence, block);
            let mut worklist: Insts = editor.phis(block).collect();
            // Each merged operation goes before those merged earlier, which may use it.
            let mut top = None;
            while let Some(phi) = worklist.pop() {
                let values = incoming_values(editor, phi);
                if values.len() > 1
                    && are_alike(editor, &values)
                    && let decision = differing_operands(editor, &cfg, &convergence, phi, &values)
                    && let Some(differing) = context.inquiry.check(phi, decision)
                {
                    worklist.extend(merge_operation(editor, phi, &values, &differing, top));
                    top = Some(values[0]);
                }
            }
        }
    }
}

/// Whether a block is where the arms of a selection meet.
fn is_join(module: &Module, block: Block) -> bool {
    !module.is_loop_header(block)
        && module.headers_merging_at(block).any(|header| !module.is_loop_header(header))
}

/// Empty for a phi that has been merged already.
fn incoming_values(module: &Module, phi: Inst) -> Insts {
    let entries = (module.op(phi) == Op::Phi).then(|| module.incoming(phi));
    entries.into_iter().flatten().map(|(value, _)| value).collect()
}

/// Whether values are different instructions that differ in nothing but their id operands.
fn are_alike(module: &Module, values: &[Inst]) -> bool {
    let [first, ref others @ ..] = *values else { return false };
    let is_like_first = |&other: &Inst| {
        let mut operands =
            module.words(first).iter().zip(module.words(other)).zip(module.kinds(first));
        other != first
            && (module.op(other), module.ty(other)) == (module.op(first), module.ty(first))
            && module.kinds(other) == module.kinds(first)
            && operands.all(|((ours, theirs), kind)| kind.is_id() || ours == theirs)
            && module.have_same_decorations(first, other)
    };
    module.func_of(first).is_some()
        && module.is_plain_data(module.ty(first))
        && module.effect(first) == Effect::Pure
        && others.iter().all(is_like_first)
}

type Positions = SmallVec<[usize; 2]>;

fn operands_at(module: &Module, insts: &[Inst], position: usize) -> Insts {
    insts.iter().map(|&inst| module.operand(inst, position)).collect()
}

/// The operands that need a phi, if merging is safe and makes the code shorter.
fn differing_operands(
    editor: &Editor,
    cfg: &Cfg,
    convergence: &Convergence,
    phi: Inst,
    values: &[Inst],
) -> Result<Positions, Refusal> {
    let first = values[0];
    check_movable(editor, first)?;
    NEEDS_ITS_GROUP
        .when(!convergence.may_regroup(editor, first), editor.label(editor.block_of(phi)))?;
    let header = cfg.dominator(editor.block_of(phi)).unwrap_or_default();
    for &value in values {
        BEFORE_THE_IF.when(!cfg.dominates(header, editor.block_of(value)), value)?;
        USED_ELSEWHERE.when(editor.sole_user(value).is_none(), value)?;
    }
    let differs = |&(position, operand): &(usize, Inst)| {
        values.iter().any(|&value| editor.operand(value, position) != operand)
    };
    let differing: Positions = editor.id_operands(first).filter(differs).map(|it| it.0).collect();
    // A driver makes use of constants, as in a division or a power. In a construct it can't.
    let profits_from_constants = !only_moves_data(editor, first);
    let mut merges_next = 0;
    for &position in &differing {
        let operands = operands_at(editor, values, position);
        let ty = editor.ty(operands[0]);
        for &operand in &operands {
            let is_number = editor.is_plain_data(ty) && editor.lane_count(ty).is_some();
            let is_useful = profits_from_constants && editor.func_of(operand).is_none();
            NO_PHI_FOR_OPERAND
                .when(!is_number || editor.ty(operand) != ty || is_useful, operand)?;
        }
        let is_single = |&operand: &Inst| editor.sole_user(operand).is_some();
        merges_next += usize::from(are_alike(editor, &operands) && operands.iter().all(is_single));
    }
    let is_shorter = differing.len() < 2 || differing.len() == 2 && merges_next == 2;
    OPERANDS_DIFFER.at(Inst::NONE).with_number(differing.len()).when(!is_shorter)?;
    Ok(differing)
}

/// Replaces a phi with the operation that its values came from, before `top` or else after
/// the phis. Gives the phis of its operands.
fn merge_operation(
    editor: &mut Editor,
    phi: Inst,
    values: &[Inst],
    differing: &[usize],
    top: Option<Inst>,
) -> Insts {
    let (block, first) = (editor.block_of(phi), values[0]);
    let sources: SmallVec<[Block; 4]> = editor.incoming(phi).map(|(_, source)| source).collect();
    let mut edit = editor.because(SAME_OPERATION.about([phi]));
    let mut phis = Insts::new();
    for &position in differing {
        let operands = operands_at(&edit, values, position);
        let picked = phi_of(&mut edit, block, &operands, &sources);
        edit.set_operand(first, position, picked);
        phis.push(picked);
    }
    // A debugger is told of the result after the arms, where it is now computed.
    values.iter().for_each(|&value| forget_values(&mut edit, value, |_| true));
    let after_phis = || At::After(edit.phis(block).last().unwrap_or(phi));
    let at = top.map_or_else(after_phis, At::Before);
    edit.move_to(first, at);
    edit.copy_uniformity(phi, first);
    edit.replace(phi, first);
    values[1..].iter().for_each(|&value| edit.remove_if_live(value));
    phis
}

/// A phi with these entries, which is made unless one of the block's first few has them.
fn phi_of(edit: &mut Edit, block: Block, values: &[Inst], sources: &[Block]) -> Inst {
    const MOST_COMPARED: usize = 8;
    let entries = values.iter().copied().zip(sources.iter().copied());
    let is_same = |&phi: &Inst| {
        edit.incoming(phi).eq(entries.clone()) && !edit.marks(phi).intersects(Marks::DECORATED)
    };
    let known = edit.phis(block).take(MOST_COMPARED).find(is_same);
    known.unwrap_or_else(|| edit.insert_phi(values[0], block, edit.ty(values[0]), entries))
}

/// Merges the stores that the ways into a block end with, from the last backward.
fn merge_stores(editor: &mut Editor, convergence: &Convergence, block: Block) {
    let sources = editor.distinct_predecessors(block);
    if sources.iter().any(|&source| editor.ending(source) != Op::Branch) {
        return;
    }
    let mut ends: Insts =
        sources.iter().map(|&it| previous_code(editor, editor.terminator(it))).collect();
    let mut place = None;
    while let Some(stores) =
        ends.iter().map(|&end| store_up_to(editor, end)).collect::<Option<Insts>>()
        && should_merge(editor, convergence, &sources, &stores)
    {
        ends = stores.iter().map(|&store| previous_code(editor, store)).collect();
        let (first, values) = (stores[0], operands_at(editor, &stores, 1));
        let mut edit =
            editor.because(SAME_STORE.about([editor.accessed_pointer(first), editor.label(block)]));
        let at = place.replace(At::Before(first)).unwrap_or_else(|| edit.start_of(block));
        if values.iter().any(|&value| value != values[0]) {
            let picked = phi_of(&mut edit, block, &values, &sources);
            edit.set_operand(first, 1, picked);
        }
        move_with_position(&mut edit, first, at);
        stores[1..].iter().for_each(|&store| edit.remove(store));
    }
}

fn should_merge(
    editor: &Editor,
    convergence: &Convergence,
    sources: &[Block],
    stores: &[Inst],
) -> bool {
    let (pointer, values) = (editor.accessed_pointer(stores[0]), operands_at(editor, stores, 1));
    let is_same_place = |&store: &Inst| {
        editor.accessed_pointer(store) == pointer && editor.memory_operands(store).is_empty()
    };
    // Besides its store and its branch.
    let is_short = |&source: &Block| {
        let mut rest = editor.code(source).filter(|&it| !editor.is_speculatable(it));
        editor.code(source).nth(SHORT_ARM + 2).is_none() && rest.nth(2).is_none()
    };
    let is_relaxed = editor.memory_marks(pointer).contains(Marks::RELAXED_PRECISION);
    let is_shorter = values.iter().all(|&value| value == values[0])
        || !is_relaxed && (sources.len() > 2 || sources.iter().all(is_short));
    stores.iter().all(is_same_place)
        && is_shorter
        && editor.can_be_phi(editor.ty(values[0]))
        && !editor.is_coherent(pointer)
        && convergence.may_regroup(editor, stores[0])
}

/// The last store up to `end`, if nothing after it touches memory.
fn store_up_to(module: &Module, end: Inst) -> Option<Inst> {
    const FARTHEST: usize = 8;
    let code = std::iter::successors(Some(end), |&it| previous_code(module, it).some());
    let store = code.take(FARTHEST).find(|&it| !module.is_speculatable(it))?;
    (module.op(store) == Op::Store && module.effect(store) != Effect::Opaque).then_some(store)
}
