//! Moves an instruction down into the one branch that needs it.
//!
//! A value that is computed before an `if`, and used only in one arm, is wasted on the other path.
//! It can *sink* to the nearest block that dominates all its uses. Its operands may then be needed
//! only there too, so the pass reads a function from bottom to top.
//!
//! # Why it is safe
//!
//! The instruction has no effect and reads no memory that can change, so it gives the same result
//! later. It runs on fewer paths than before, and on no new one.
//!
//! # What it leaves alone
//!
//! Nothing sinks into a loop, where it would run more often, or to a block that always runs anyway.
//! The operand of a derivative, a subgroup operation or a call stays too. Those may read the values of
//! neighbouring invocations, which would no longer compute it if they took the other way.
//!
//! The searches are bounded, so the time is linear.
//!
//! ```text
//! ; Before --code-sink
//! %product = OpIMul %uint %input %input2
//!     %sum = OpIAdd %uint %product %one
//!            OpSelectionMerge %merge None
//!            OpBranchConditional %condition %then %merge
//!    %then = OpLabel
//!            OpStore %out %sum
//!            OpBranch %merge
//!   %merge = OpLabel
//!
//! ; After
//!            OpSelectionMerge %merge None
//!            OpBranchConditional %condition %then %merge
//!    %then = OpLabel
//! %product = OpIMul %uint %input %input2
//!     %sum = OpIAdd %uint %product %one
//!            OpStore %out %sum
//!            OpBranch %merge
//!   %merge = OpLabel
//! ```

use crate::prelude::*;
use crate::support::debug_values::forget_values;
use crate::support::motion::{
    NEEDS_ITS_GROUP, blocks_on_the_way, check_movable, move_with_position, previous_code,
};
use crate::support::pressure::Pressure;

pub static PASS: Pass = Pass {
    name: "code-sink",
    summary: "Moves a computation down into the one branch that needs it.",
    explanation: "A value that only one arm of an if uses need not be computed before the if. It \
        moves to the latest block that still comes before all its uses, so the other paths skip it. \
        That holds for arithmetic and for loads of memory that nothing writes. Nothing moves into a \
        loop.",
    rules: &[RULES],
    questions: &[&QUESTION],
    needs: &[Op::BranchConditional, Op::Switch],
    run,
    ..Pass::DEFAULT
};

rules! {
    ONE_PATH = "one-path": "only the paths through block {1} need {0}";
}

static QUESTION: Question =
    Question::new("Why is {subject} not moved down to its uses?", |module, inst| {
        is_used_only_later(module, inst).then_some(inst)
    })
    .done_when(|run| run.after.block_of(run.subject) != run.before.block_of(run.subject));

refusals! {
    NEEDED_ON_ALL_PATHS = "needed-on-all-paths": "No later block outside a loop comes before all \
        its uses and is skipped on some path, so moving it would save nothing.";
    READ_BY_NEIGHBOURS = "read-by-neighbours": "{line} may read it in neighbouring invocations \
        too, which must therefore all compute it.";
}

/// A value with more uses is taken to be needed everywhere.
const MOST_USES: usize = 16;

fn run(editor: &mut Editor, context: &Context) {
    for &func in context.funcs {
        // Sinking changes no edge, so the graph stays true.
        let (cfg, convergence) = (editor.cfg(func), Convergence::new(func));
        let mut pressure = Pressure::new(func);
        for &block in cfg.order().iter().rev().filter(|&&it| cfg.dominated(it).len() > 1) {
            let mut cursor = editor.prev(editor.terminator(block));
            while let Some(inst) = cursor {
                cursor = previous_code(editor, inst).some();
                if !is_used_only_later(editor, inst) {
                    continue;
                }
                let decision = destination(editor, func, &cfg, inst).and_then(|to| {
                    let is_tied = !convergence.may_sink(editor, inst, to);
                    NEEDS_ITS_GROUP.when(is_tied, editor.label(to))?;
                    pressure.sink(editor, inst, &[block, to]).map(|()| to)
                });
                if let Some(to) = context.inquiry.check(inst, decision) {
                    sink(editor, &cfg, inst, to);
                }
            }
        }
    }
}

/// Whether an instruction computes a value that its own block does not use.
#[inline]
fn is_used_only_later(module: &Module, inst: Inst) -> bool {
    let home = module.block_of(inst);
    module.is_used(inst)
        && module.uses(inst).take(MOST_USES).all(|it| module.block_of(module.reader_of(it)) != home)
        && module.kind(home) == BlockKind::Basic
        && module.effect(inst) != Effect::Structure
}

/// The latest block that dominates all uses and is in no further loop, if some path skips it.
fn destination(editor: &Editor, func: Func, cfg: &Cfg, inst: Inst) -> Result<Block, Refusal> {
    check_movable(editor, inst)?;
    let (home, no_gain) = (editor.block_of(inst), NEEDED_ON_ALL_PATHS.at(Inst::NONE));
    let mut common: Option<Block> = None;
    for (count, operand) in editor.uses(inst).enumerate() {
        let reader = editor.block_of(editor.reader_of(operand));
        no_gain.when(count == MOST_USES || !cfg.is_reachable(reader))?;
        let is_shared = matches!(
            editor.effect(operand.user),
            Effect::Derivative | Effect::Observes | Effect::Call
        );
        READ_BY_NEIGHBOURS.when(is_shared, operand.user)?;
        common = Some(common.map_or(reader, |other| cfg.common_dominator(other, reader)));
    }
    let mut to = common.ok_or(no_gain)?;
    while let Some(header) = loop_around(editor, func, to).filter(|&it| !cfg.dominates(it, home)) {
        to = cfg.dominator(header).ok_or(no_gain)?;
    }
    no_gain.when(to == home || blocks_on_the_way(editor, cfg, home, &[to]).is_some())?;
    Ok(to)
}

fn loop_around(editor: &Editor, func: Func, block: Block) -> Option<Block> {
    if !editor.may_contain(Op::LoopMerge) || editor.is_loop_header(block) {
        return Some(block).filter(|&it| editor.is_loop_header(it));
    }
    editor.constructs(func).enclosing_loop(block)
}

fn sink(editor: &mut Editor, cfg: &Cfg, inst: Inst, to: Block) {
    let mut edit = editor.because(ONE_PATH.about([inst, editor.label(to)]));
    forget_values(&mut edit, inst, |block| block == to || !cfg.dominates(to, block));
    let at = edit.start_of(to);
    move_with_position(&mut edit, inst, at);
}
