//! Jump threading: a path that decides the next test goes straight to where that test would send it.
//!
//! One `if` may follow another with nothing but phis between. The way through the first then often
//! decides the second, which tests the same condition, or a phi of `true` or `false`. Early returns
//! leave such flags, and so does `a && b`. Control flow must stay structured, which allows two forms:
//!
//! ```text
//! if (c) { A } else { B }               if (c) { A; C } else { B; D }
//! if (c) { C } else { D }
//!
//! if (a) { p = b; } else { p = false; }  if (a) { if (b) { C } }
//! if (p) { C }
//! ```
//!
//! No code is copied, and each invocation runs the same instructions as before, less one test. Those
//! that run an arm together are the same ones too. Linear time, for each of a few rounds.
//!
//! ```text
//! ; Before --thread-jumps
//!            OpSelectionMerge %between None
//!            OpBranchConditional %condition %first %between
//!   %first = OpLabel
//!            OpStore %out %one
//!            OpBranch %between
//! %between = OpLabel
//!            OpSelectionMerge %merge None
//!            OpBranchConditional %condition %second %merge
//!  %second = OpLabel
//!            OpStore %out2 %two
//!            OpBranch %merge
//!   %merge = OpLabel
//!
//! ; After
//!           OpSelectionMerge %merge None
//!           OpBranchConditional %condition %first %merge
//!  %first = OpLabel
//!           OpStore %out %one
//!           OpBranch %second
//! %second = OpLabel
//!           OpStore %out2 %two
//!           OpBranch %merge
//!  %merge = OpLabel
//! ```

use crate::prelude::*;
use crate::support::branches::{self, restore_order};
use crate::support::debug_values::forget_values;
use crate::support::diamonds::{Diamond, find_diamond};
use crate::support::nesting::{check_room_to_nest, selected_construct};

pub static PASS: Pass = Pass {
    name: "thread-jumps",
    summary: "Skips a test whose answer the previous if has decided.",
    explanation: "When an if follows another at once, the way through the first may decide the \
        second: both test one condition, or the first sets a flag. Each side then goes straight on to \
        the arm that it would take. Two ifs on one condition become one, and `a && b` becomes a \
        nested if. No code is copied.",
    rules: &[RULES, branches::REORDERING],
    questions: &[&QUESTION],
    needs: &[Op::SelectionMerge],
    run,
    ..Pass::DEFAULT
};

rules! {
    BOTH_DECIDE = "both-sides-decide": "each side of if {0} decides the test in block {1}";
    ONE_SKIPS = "one-side-skips": "one side of if {0} always skips the if in block {1}";
}

static QUESTION: Question = Question::new("Why is this test not skipped?", |module, inst| {
    let block = module.block_of(selected_construct(module, inst)?.inst);
    previous_if(module, block).map(|_| module.terminator(block))
})
.done_when(|run| {
    let label = run.before.label(run.before.block_of(run.subject));
    run.trace.rewrites.iter().any(|it| it.why.about[1] == label)
});

refusals! {
    UNDECIDED = "test-undecided": "The way through the if before it does not decide {culprit}. \
        Both sides must, or one must be sure to skip this if.";
    IRREGULAR = "thread-irregular": "One of the two ifs has a hint, leaves its construct or starts \
        a loop, or a phi between them is used after a break.";
    MORE_PHIS = "thread-needs-phis": "Nesting the two ifs would take {number} more phis, which is \
        more code than the test that it saves.";
}

/// An if takes part in one rewrite a round, so a row of them halves in each.
const ROUNDS: usize = 4;

/// An `if` that stands in the merge block of `first`.
struct Thread {
    first: Diamond,
    second: Merge,
    /// For each side of the first, where it leads in the second, if that is known.
    targets: [Option<Block>; 2],
}

fn run(editor: &mut Editor, context: &Context) {
    for &func in context.funcs {
        for _ in 0..ROUNDS {
            if !thread_once(editor, func, &context.inquiry) {
                break;
            }
            restore_order(editor, func);
        }
    }
}

/// Says whether anything changed.
fn thread_once(editor: &mut Editor, func: Func, inquiry: &Inquiry) -> bool {
    let (cfg, before) = (editor.cfg(func), editor.module_revision());
    let tests = cfg.order().iter().filter(|&&block| cfg.predecessors(block).len() == 2);
    let pairs = Vec::from_iter(tests.filter_map(|&it| Some((previous_if(editor, it)?, it))));
    if pairs.is_empty() || check_room_to_nest(editor, func).is_err() {
        return false;
    }
    // The graph no longer holds for an if that has a block marked here.
    let (constructs, mut is_changed) = (editor.constructs(func), BlockMap::<bool>::default());
    for (header, block) in pairs.into_iter().rev() {
        let Some(merge) = editor.merge(header).filter(|_| !is_changed[block]) else { continue };
        let thread = find_diamond(editor, &cfg, header, merge)
            .map_err(|_| IRREGULAR.at(Inst::NONE))
            .and_then(|first| plan(editor, &cfg, &constructs, first));
        let Some(thread) = inquiry.check(editor.terminator(block), thread) else { continue };
        if thread.has_changed_parts(editor, &cfg, &is_changed) {
            continue;
        }
        for changed in [header, block, thread.second.block] {
            is_changed[changed] = true;
        }
        thread.apply(editor, &cfg);
    }
    editor.module_revision() != before
}

/// The header of the selection that merges at `block`, if that only tests a condition.
fn previous_if(module: &Module, block: Block) -> Option<Block> {
    let merge = module.selection_merge(block)?;
    let is_bare = module.code(block).find(|&it| module.op(it) != Op::Phi) == Some(merge.inst);
    let is_test = is_bare && module.ending(block) == Op::BranchConditional;
    let header = is_test.then(|| module.headers_merging_at(block).next())??;
    (!module.is_loop_header(header)).then_some(header)
}

fn plan(
    module: &Module,
    cfg: &Cfg,
    constructs: &Constructs,
    first: Diamond,
) -> Result<Thread, Refusal> {
    let (block, irregular) = (first.merge.block, IRREGULAR.at(Inst::NONE));
    let (branch, second) = (module.terminator(block), module.merge(block).ok_or(irregular)?);
    let condition = module.condition_of(branch).ok_or(irregular)?;
    let targets = [(first.ends[0], true), (first.ends[1], false)].map(|(end, side)| {
        let tested = value_from(module, block, end, condition);
        let answer = module.bool_value(tested).or((tested == first.condition).then_some(side))?;
        module.target_for(branch, answer.into())
    });
    let nests = match targets {
        [Some(one), Some(other)] if one != other => false,
        [Some(known), None] | [None, Some(known)] if known == second.block => true,
        _ => return Err(UNDECIDED.at(condition)),
    };

    let is_plain_arm = |arm: Block| {
        arm == second.block
            || constructs.exit_of(arm).is_none() && module.predecessors(arm).eq([block])
    };
    let is_plain_end = |&end: &Block| {
        end == first.header || module.ending(end) == Op::Branch && !module.is_loop_header(end)
    };
    let is_within = |operand: Use| {
        let reader = module.block_of(module.reader_of(operand));
        let mut starts = module.successors(block).chain([second.block]);
        reader == block || starts.any(|start| cfg.dominates(start, reader))
    };
    let is_regular =
        [first.merge, second].iter().all(|&it| module.selection_control(it).is_empty())
            && module.successors(block).all(is_plain_arm)
            && first.ends.iter().all(is_plain_end)
            && !module.is_loop_header(second.block)
            && cfg.is_reachable(second.block)
            && module.predecessors(second.block).all(|source| cfg.is_reachable(source))
            && module.phis(block).all(|phi| module.uses(phi).all(is_within));
    irregular.when(!is_regular)?;

    let others = module.phis(block).filter(|&it| it != condition || module.sole_user(it).is_none());
    let more_phis = others.count() + module.phis(second.block).count();
    MORE_PHIS.at(Inst::NONE).with_number(more_phis).when(nests && more_phis > 1)?;
    Ok(Thread { first, second, targets })
}

/// What a value is in `block` for those who come from `source`.
fn value_from(module: &Module, block: Block, source: Block, value: Inst) -> Inst {
    let is_phi_here = module.op(value) == Op::Phi && module.block_of(value) == block;
    let entry = is_phi_here.then(|| module.incoming(value).find(|entry| entry.1 == source));
    entry.flatten().map_or(value, |(value, _)| value)
}

impl Thread {
    fn has_changed_parts(&self, module: &Module, cfg: &Cfg, is_changed: &BlockMap<bool>) -> bool {
        let (block, end) = (self.first.merge.block, self.second.block);
        let mut near =
            module.predecessors(end).chain(module.successors(block)).chain(self.first.ends);
        is_changed[end] || near.any(|it| is_changed[it] || !cfg.is_reachable(it))
    }

    fn apply(&self, editor: &mut Editor, cfg: &Cfg) {
        let (block, end) = (self.first.merge.block, self.second.block);
        let rule = if self.targets.contains(&None) { &ONE_SKIPS } else { &BOTH_DECIDE };
        let about = [editor.label(self.first.header), editor.label(block)];
        let mut edit = editor.because(rule.about(about));
        self.pass_phis_on(&mut edit, cfg);
        match self.targets {
            [Some(one), Some(other)] => self.join(&mut edit, cfg, [one, other]),
            [known, _] => self.nest(&mut edit, self.first.ends[usize::from(known.is_none())]),
        }
        edit.set_merge_block(self.first.merge, end);
    }

    /// The block between the ifs will no longer dominate what follows the second. So its phis get
    /// there through new ones.
    fn pass_phis_on(&self, edit: &mut Edit, cfg: &Cfg) {
        let end = self.second.block;
        let sources = edit.distinct_predecessors(end);
        for phi in edit.phis(self.first.merge.block).collect::<Insts>() {
            forget_values(edit, phi, |block| block != self.first.merge.block);
            let is_later = |it: &Use| cfg.dominates(end, edit.block_of(edit.reader_of(*it)));
            let later: SmallVec<[Use; 8]> = edit.uses(phi).filter(is_later).collect();
            if !later.is_empty() {
                let passed =
                    edit.insert_phi(phi, end, edit.ty(phi), sources.iter().map(|&it| (phi, it)));
                edit.copy_uniformity(phi, passed);
                later.into_iter().for_each(|it| edit.set_operand(it.user, it.position, passed));
            }
        }
    }

    /// Leads each side to its target, and removes the block between.
    fn join(&self, edit: &mut Edit, cfg: &Cfg, targets: [Block; 2]) {
        let (block, end) = (self.first.merge.block, self.second.block);
        for (source, target) in self.first.ends.into_iter().zip(targets) {
            for phi in edit.phis(block).collect::<Insts>() {
                let is_on_this_side = |it: &Use| match edit.block_of(edit.reader_of(*it)) {
                    reader if reader == block => edit.block_of(it.user) == target,
                    reader => target != end && cfg.dominates(target, reader),
                };
                let uses: SmallVec<[Use; 8]> = edit.uses(phi).filter(is_on_this_side).collect();
                let value = value_from(edit, block, source, phi);
                uses.into_iter().for_each(|it| edit.set_operand(it.user, it.position, value));
            }
            for Use { user, position } in edit.phi_entries_from(block) {
                if edit.block_of(user) == target {
                    edit.set_operand(user, position, edit.label(source));
                }
            }
            // Each side tells a debugger what the block did.
            let described =
                edit.insts(block).filter(|&it| edit.is_debug(it) && !edit.is_position_marker(it));
            for inst in described.collect::<Insts>() {
                let values: Vec<_> = edit
                    .id_operands(inst)
                    .map(|(_, id)| (id, value_from(edit, block, source, id)))
                    .collect();
                let (at, here) = (edit.end_of(source), |id| {
                    values.iter().find(|it| it.0 == id).map_or(id, |it| it.1)
                });
                edit.copy(inst, at, here);
            }
            edit.redirect_edge(source, block, target);
        }
        edit.remove_block(block);
    }

    /// Leads `source` past the second if, which gets a merge block of its own inside the first.
    fn nest(&self, edit: &mut Edit, source: Block) {
        let (block, end) = (self.first.merge.block, self.second.block);
        let skipping =
            edit.phi_entries_from(block).into_iter().filter(|it| edit.block_of(it.user) == end);
        let skipping: SmallVec<[(Inst, Inst); 4]> = skipping
            .map(|it| (it.user, value_from(edit, block, source, edit.entry_value(it))))
            .collect();
        let inner_end = edit.gather_edges(end, |_| true);
        edit.set_merge_block(self.second, inner_end);
        for (phi, value) in skipping {
            edit.push_operands(phi, &[value.into(), edit.label(source).into()]);
        }
        edit.redirect_edge(source, block, end);
        edit.prune_phi_entries(source);
    }
}
