//! Computes once, before a branch, what is computed twice after it.
//!
//! Two instructions with the same operands are *twins*. If one dominates the other, the second is
//! fully redundant. Otherwise it is *partly* redundant at most: the twins stand in the two arms of
//! an `if`, or one in an arm and the other after the `if`. The pass then moves one up to the nearest
//! block that dominates both, where it serves for the two.
//!
//! # Why it is safe
//!
//! The twins' operands dominate both, and so that block too. The result must be *anticipated* there:
//! every path on from that block comes to a twin. Then no path gains work, and none runs a load or a
//! division that it would have skipped.
//!
//! One kind moves without being anticipated: a load of an input or a push constant, or a mere
//! rearrangement of lanes. It can't fault, and a GPU has its result at hand.
//!
//! The search for paths is bounded, so the time is linear.
//!
//! ```text
//! ; Before --partial-redundancy-elimination
//!            OpSelectionMerge %merge None
//!            OpBranchConditional %condition %then %else
//!    %then = OpLabel
//! %product = OpIMul %uint %input %input2
//!            OpStore %out %product
//!            OpBranch %merge
//!    %else = OpLabel
//!   %again = OpIMul %uint %input2 %input
//!            OpStore %out2 %again
//!            OpBranch %merge
//!   %merge = OpLabel
//!
//! ; After
//! %product = OpIMul %uint %input %input2
//!            OpSelectionMerge %merge None
//!            OpBranchConditional %condition %then %else
//!    %then = OpLabel
//!            OpStore %out %product
//!            OpBranch %merge
//!    %else = OpLabel
//!            OpStore %out2 %product
//!            OpBranch %merge
//!   %merge = OpLabel
//! ```

use super::{QUESTION, eliminate};
use crate::prelude::*;
use crate::support::motion::{
    NEEDS_ITS_GROUP, blocks_on_the_way, check_movable, may_run_early, move_with_position,
    only_moves_data, reads_fixed_place,
};
use crate::support::pressure::Pressure;

pub static PASS: Pass = Pass {
    name: "partial-redundancy-elimination",
    summary: "Computes once, before a branch, what is computed twice after it.",
    explanation: "Both arms of an if may compute the same value, or one arm and the code after \
        the if. Neither runs first on every path, so redundancy-elimination keeps both. This pass \
        does all that one does, and also moves such a value to before the branch, if every path from \
        there needs it and there are registers to hold it.",
    rules: &[RULES, super::RULES],
    questions: &[&QUESTION],
    run: |editor, context| eliminate(editor, context, Hoister::new),
    ..Pass::DEFAULT
};

rules! {
    ANTICIPATED = "anticipated": "every path from block {2} computes {0} or its twin {1}";
    AT_HAND = "at-hand": "{0} costs next to nothing, and in block {2} it can serve for its twin {1}";
}

refusals! {
    NOT_ANTICIPATED = "not-anticipated": "{culprit} computes the same, but a path from {other} \
        may need neither, so computing it there could add work.";
    MAY_NOT_ARRIVE = "may-not-arrive": "{culprit} computes the same, but it could fault, and a \
        call, a loop or an unknown instruction after {other} may keep an invocation from both.";
}

/// Serves one function.
pub struct Hoister {
    pressure: Pressure,
    /// Whether an invocation may stay in a block for ever or end there, once that has been asked.
    may_stop: BlockMap<Option<bool>>,
}

impl Hoister {
    fn new(func: Func) -> Option<Hoister> {
        Some(Hoister { pressure: Pressure::new(func), may_stop: BlockMap::default() })
    }

    /// Moves `earlier` up until it dominates its twin, which it then replaces.
    pub fn merge(
        &mut self,
        editor: &mut Editor,
        cfg: &Cfg,
        convergence: &Convergence,
        [earlier, twin]: [Inst; 2],
    ) -> Result<(), Refusal> {
        check_movable(editor, twin)?;
        let homes = [earlier, twin].map(|it| editor.block_of(it));
        let top = cfg.common_dominator(homes[0], homes[1]);
        let label = editor.label(top);
        NEEDS_ITS_GROUP.when(!convergence.may_regroup(editor, earlier), label)?;

        let between = blocks_on_the_way(editor, cfg, top, &homes);
        let rule = if between.is_some() { &ANTICIPATED } else { &AT_HAND };
        let is_at_hand = only_moves_data(editor, twin) || reads_fixed_place(editor, twin);
        let is_worth_it = between.is_some() || is_at_hand && !editor.is_loop_header(top);
        NOT_ANTICIPATED.at(earlier).with_other(label).when(!is_worth_it)?;
        let mut blocks = between.unwrap_or_default();
        blocks.extend(homes);
        let may_not_arrive =
            !may_run_early(editor, twin) && blocks.iter().any(|&it| self.may_stop(editor, it));
        MAY_NOT_ARRIVE.at(earlier).with_other(label).when(may_not_arrive)?;
        self.pressure.hoist(editor, earlier, &blocks)?;

        let mut edit = editor.because(rule.about([earlier, twin, label]));
        let at = edit.end_of(top);
        move_with_position(&mut edit, earlier, at);
        edit.replace(twin, earlier);
        Ok(())
    }

    fn may_stop(&mut self, module: &Module, block: Block) -> bool {
        let is_unknown = |inst| matches!(module.effect(inst), Effect::Call | Effect::Opaque);
        let look = || module.is_loop_header(block) || module.code(block).any(is_unknown);
        *self.may_stop[block].get_or_insert_with(look)
    }
}
