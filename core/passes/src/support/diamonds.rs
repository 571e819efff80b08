//! Recognizes an `if` whose two sides both come to its merge block, each by one edge.

use spirv::SelectionControl;

use crate::prelude::*;

refusals! {
    DONT_FLATTEN = "dont-flatten": "{line} forbids it.";
    SIDE_LEAVES = "side-leaves": "Fewer than two edges lead to its merge block {culprit}, as when \
        one side breaks, returns or discards. A select can't stand for that.";
    pub NOT_A_DIAMOND = "not-a-diamond": "Its two sides do not each reach {culprit} by one edge of \
        their own, as they would if neither left early or joined the other.";
    ENDS_AT_LOOP = "ends-at-loop": "Its merge block {culprit} is also the header of a loop.";
}

pub struct Diamond {
    pub header: Block,
    pub merge: Merge,
    pub condition: Inst,
    /// The first block of the true side and of the false side. An empty side has none.
    pub arms: [Option<Block>; 2],
    /// The merge block's predecessor on each side.
    pub ends: [Block; 2],
}

pub fn find_diamond(
    module: &Module,
    cfg: &Cfg,
    header: Block,
    merge: Merge,
) -> Result<Diamond, Refusal> {
    let other_shape = NOT_A_DIAMOND.at(module.label(merge.block));
    let View::BranchIf { condition, if_true, if_false } = module.view(module.terminator(header))
    else {
        return Err(other_shape);
    };
    let control = module.selection_control(merge);
    DONT_FLATTEN.when(control.contains(SelectionControl::DONT_FLATTEN), merge.inst)?;
    ENDS_AT_LOOP.when(module.is_loop_header(merge.block), module.label(merge.block))?;
    other_shape.when(if_true == if_false)?;
    let mut sources = module.predecessors(merge.block);
    let (first, second) =
        sources.next().zip(sources.next()).ok_or(SIDE_LEAVES.at(other_shape.culprit))?;
    other_shape.when(sources.next().is_some())?;
    let arms =
        [if_true, if_false].map(|it| Some(module.block_of(it)).filter(|&it| it != merge.block));
    // An edge tells the condition only if no other side can lead to it.
    let leads_to = |arm: Option<Block>, end: Block| match arm {
        None => end == header,
        Some(arm) => cfg.predecessors(arm).len() == 1 && cfg.dominates(arm, end),
    };
    let ends = [[first, second], [second, first]]
        .into_iter()
        .find(|&[true_end, false_end]| leads_to(arms[0], true_end) && leads_to(arms[1], false_end))
        .ok_or(other_shape)?;
    Ok(Diamond { header, merge, condition, arms, ends })
}
