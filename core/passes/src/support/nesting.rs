//! Keeps the passes that add constructs within SPIR-V's limit on nesting.

use crate::prelude::*;

/// False when there are too few constructs to reach the limit, which spares an analysis.
pub fn may_reach_limit(module: &Module) -> bool {
    let constructs = module.count_of(Op::SelectionMerge) + module.count_of(Op::LoopMerge);
    constructs >= Constructs::MAX_DEPTH as usize
}

/// Whether anything in a function can be wrapped in one more construct.
pub fn has_room_to_nest(editor: &Editor, func: Func) -> bool {
    !may_reach_limit(editor) || editor.constructs(func).deepest() < Constructs::MAX_DEPTH
}
