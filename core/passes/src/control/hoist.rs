//! Loop-invariant code motion: computes once, before a loop, what is the same in each iteration.
//!
//! An instruction is *invariant* when its result depends on its operands alone, and those are all
//! defined before the loop. It is *hoisted* to the end of the preheader, the block from which the
//! loop is entered. Its users may then be invariant too, so the pass reads a loop from top to
//! bottom. Inner loops go first, so one run can take an instruction out of a whole nest.
//!
//! ```text
//! ; Before --loop-invariant-code-motion
//! %entry = OpLabel
//!          OpBranch %loop
//!  %loop = OpLabel
//!     %i = OpPhi %uint %zero %entry %next %loop
//!  %step = OpBitwiseOr %uint %input %one
//!  %next = OpIAdd %uint %i %step
//!  %more = OpULessThan %bool %next %three
//!          OpLoopMerge %done %loop None
//!          OpBranchConditional %more %loop %done
//!  %done = OpLabel
//!
//! ; After
//! %entry = OpLabel
//!  %step = OpBitwiseOr %uint %input %one
//!          OpBranch %loop
//!  %loop = OpLabel
//!     %i = OpPhi %uint %zero %entry %next %loop
//!  %next = OpIAdd %uint %i %step
//!  %more = OpULessThan %bool %next %three
//!          OpLoopMerge %done %loop None
//!          OpBranchConditional %more %loop %done
//!  %done = OpLabel
//! ```
//!
//! The result is the same wherever it is computed. But the instruction now runs even when the loop
//! is left before it comes to it, as when the loop makes no trips. So it must be *speculatable*:
//! harmless whatever its operands are. A division by a run-time value is not, since the loop's test
//! may be what guards it. Nor is a load, unless it is of a fixed place in an input or the push
//! constants. Such an instruction moves only if it was sure to run anyway.
//!
//! Code under an `if` in the loop moves too. It then runs once where it might not have run at all,
//! but no longer once for each iteration that takes the `if`. Each hoisted value is held all through
//! the loop, so the pass stops when too many are.
//!
//! A load of memory that can be written stays, since the pass does not look for the writes. The time
//! is linear, for each level of nesting.

use crate::prelude::*;
use crate::support::loops::check_levels;
use crate::support::motion::{check_movable, may_run_early, move_with_position};
use crate::support::pressure::Pressure;

pub static PASS: Pass = Pass {
    name: "loop-invariant-code-motion",
    summary: "Moves computations that never change out of their loop.",
    explanation: "If all the operands of an instruction come from outside a loop, it gives the \
        same result each time and can run once, before the loop, even if it stood under an if. The loop \
        may run zero times, so nothing moves that could fault: a division or the load of a buffer stays behind the test that guards it.",
    rules: &[RULES],
    questions: &[&QUESTION],
    needs: &[Op::LoopMerge],
    run,
    ..Pass::DEFAULT
};

rules! {
    INVARIANT = "invariant": "{0} is the same on every iteration of loop {1}";
}

static QUESTION: Question =
    Question::new("Why is {subject} not moved out of its loop?", |module, inst| {
        let computes = module.is_removable(inst) && module.effect(inst) != Effect::Structure;
        (computes && module.func_of(inst).is_some() && module.may_contain(Op::LoopMerge))
            .then_some(inst)
    })
    .done_when(|run| run.after.block_of(run.subject) != run.before.block_of(run.subject))
    .if_unvisited(why_unvisited);

refusals! {
    OPERAND_IN_LOOP = "operand-in-loop": "It needs {culprit}, which is defined inside loop \
        {other}.";
    NOT_SPECULATABLE = "not-speculatable": "The pass can't tell that it runs whenever the loop is \
        reached. It then moves only plain arithmetic that can't fault, and loads of \
        fixed inputs and push constants.";
    ON_THE_WAY_OUT = "on-the-way-out": "No path leads from it to another iteration of loop \
        {culprit}, so it runs once at most already.";
    NO_PREHEADER = "no-preheader": "Loop {culprit} is entered from several blocks, so there is no \
        one place before it.";
}

fn run(editor: &mut Editor, context: &Context) {
    for &func in context.funcs {
        // Hoisting changes no edge, so both stay true.
        let (cfg, loops) = (editor.cfg(func), editor.loops(func));
        let (mut pressure, mut seen_for) = (Pressure::new(func), BlockMap::default());
        for &looped in loops.innermost_first() {
            if let Ok(preheader) = check_loop(editor, looped) {
                let blocks = repeated_blocks(&cfg, looped, &mut seen_for);
                let hoisting = Hoisting { func, cfg: &cfg, looped, preheader, blocks: &blocks };
                hoisting.run(editor, &mut pressure, &context.inquiry);
            }
        }
    }
}

/// Gives the preheader of a loop that the pass works on.
fn check_loop(module: &Module, looped: Loop) -> Result<Block, Refusal> {
    check_levels(looped)?;
    looped.preheader.ok_or(NO_PREHEADER.at(module.label(looped.header)))
}

/// The blocks from which a loop can repeat, in order. They are found backward from its back edge.
/// `seen_for` has the header of the latest loop that each block was found for.
fn repeated_blocks(cfg: &Cfg, looped: Loop, seen_for: &mut BlockMap<Option<Block>>) -> Vec<Block> {
    seen_for[looped.header] = Some(looped.header);
    let (mut blocks, mut pending) = (vec![looped.header], vec![looped.latch]);
    while let Some(block) = pending.pop() {
        if seen_for[block].replace(looped.header) != Some(looped.header) {
            blocks.push(block);
            pending.extend(cfg.predecessors(block));
        }
    }
    sort_by_key(&mut blocks, |&block| cfg.rank(block));
    blocks
}

/// The work on one loop.
struct Hoisting<'a> {
    func: Func,
    cfg: &'a Cfg,
    looped: Loop,
    preheader: Block,
    blocks: &'a [Block],
}

impl Hoisting<'_> {
    fn run(&self, editor: &mut Editor, pressure: &mut Pressure, inquiry: &Inquiry) {
        let header = self.looped.header;
        // The block that an invocation in the preheader is sure to come to next.
        let mut next_sure = (editor.ending(self.preheader) == Op::Branch).then_some(header);
        let mut first_trip = None;
        for &block in self.blocks {
            // True until something happens that might end the invocation or never finish.
            let mut surely_runs = next_sure == Some(block);
            let mut cursor = editor.code(block).next();
            while let Some(inst) = cursor {
                cursor = editor.next_code(inst);
                surely_runs &= !matches!(editor.effect(inst), Effect::Call | Effect::Opaque);
                let decision = check_operands(editor, self.cfg, self.looped, inst).and_then(|()| {
                    if !may_run_early(editor, inst) {
                        check_movable(editor, inst)?;
                        let is_entered =
                            || *first_trip.get_or_insert_with(|| self.is_entered(editor));
                        let is_sure = surely_runs && (block == header || { is_entered }());
                        NOT_SPECULATABLE.when(!is_sure, Inst::NONE)?;
                    }
                    pressure.hoist(editor, inst, self.blocks)
                });
                if inquiry.check(inst, decision).is_some() {
                    let mut edit = editor.because(INVARIANT.about([inst, editor.label(header)]));
                    let at = edit.end_of(self.preheader);
                    move_with_position(&mut edit, inst, at);
                }
            }
            if surely_runs {
                next_sure = self.onward(editor, block);
            }
        }
    }

    /// Where the first iteration goes from a block, provided that it passes the loop's first test.
    fn onward(&self, module: &Module, block: Block) -> Option<Block> {
        let is_first_test = || {
            let tests = self.looped.exit_tests(module, self.cfg);
            tests.first().is_some_and(|test| test.branch == module.terminator(block))
        };
        let mut inside = module.successors(block).filter(|&it| it != self.looped.merge.block);
        let next =
            inside.next().filter(|&it| inside.next().is_none() && !module.is_loop_header(it));
        next.filter(|_| module.ending(block) == Op::Branch || is_first_test())
    }

    /// Whether the loop's first test is known to let the first iteration go on.
    fn is_entered(&self, editor: &Editor) -> bool {
        let first_test = self.looped.exit_tests(editor, self.cfg).first().map(|it| it.branch);
        let count = editor.trip_count(self.func, self.looped, 0);
        matches!(count.trips, Err(Uncounted::OverLimit(test)) if Some(test) == first_test)
    }
}

#[inline]
fn check_operands(module: &Module, cfg: &Cfg, looped: Loop, inst: Inst) -> Result<(), Refusal> {
    let mut operands = module.id_operands(inst).map(|(_, operand)| operand);
    let inner = operands.find(|&operand| !cfg.is_available_at(module, operand, looped.header));
    inner.map_or(Ok(()), |it| Err(OPERAND_IN_LOOP.at(it).with_other(module.label(looped.header))))
}

/// The pass reads only the blocks that repeat, in the loops that it works on. Outside loops it says nothing.
fn why_unvisited(editor: &Editor, inst: Inst) -> Option<Refusal> {
    let (func, block) = (editor.func_of(inst)?, editor.block_of(inst));
    let (cfg, constructs, loops) = (editor.cfg(func), editor.constructs(func), editor.loops(func));
    let mut around = std::iter::successors(Some(block), |&it| constructs.enclosing_loop(it));
    let looped = around.find_map(|it| loops.headed_by(it)).filter(|_| cfg.is_reachable(block))?;
    let refusal = check_loop(editor, looped).and(check_operands(editor, &cfg, looped, inst)).err();
    refusal.or(Some(ON_THE_WAY_OUT.at(editor.label(looped.header))))
}
