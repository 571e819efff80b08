//! What the passes that move code have in common: what may move, and where it is sure to be needed.

use spirv::StorageClass;

use crate::prelude::*;

refusals! {
    READS_WRITABLE = "reads-writable": "It reads memory that can be written, and the pass does not \
        look for the writes that it would move past.";
    NOT_REPEATABLE = "depends-on-more": "Its result may depend on more than its operands, such as \
        on which invocations run it together.";
    IMAGE_STAYS = "image-stays": "It makes or takes an image or a sampler, and the pass keeps \
        those in the block that uses them.";
    pub NEEDS_ITS_GROUP = "needs-its-group": "It picks a descriptor by an index that the \
        invocations here share, and others may join them at {culprit}.";
}

/// How many blocks a search for paths looks at. It keeps each question short.
const MOST_BLOCKS: usize = 32;
/// How far back the source line of an instruction is looked for.
const FARTHEST_MARKER: usize = 64;

pub type Blocks = SmallVec<[Block; 8]>;

/// Whether an instruction gives the same result in another block, and may stand there.
#[inline]
pub fn check_movable(module: &Module, inst: Inst) -> Result<(), Refusal> {
    let cause = if module.op(inst) == Op::Load { &READS_WRITABLE } else { &NOT_REPEATABLE };
    let mut values = module.id_operands(inst).map(|(_, operand)| operand).chain([inst]);
    IMAGE_STAYS.when(values.any(|value| module.is_image_or_sampler(value)), Inst::NONE)?;
    cause.when(!module.is_repeatable(inst), Inst::NONE)
}

/// Whether an instruction is harmless on a path that did not run it.
#[inline]
pub fn may_run_early(module: &Module, inst: Inst) -> bool {
    module.is_speculatable(inst) || reads_fixed_place(module, inst)
}

/// Whether an instruction only rearranges values, which costs a GPU next to nothing.
pub fn only_moves_data(module: &Module, inst: Inst) -> bool {
    (Op::VectorShuffle..=Op::CopyObject).contains(&module.op(inst))
}

/// A load of an input or a push constant with constant indices, or its chain. It needs no descriptor,
/// and can't be out of bounds. An array of inputs may have fewer vertices than it declares.
pub fn reads_fixed_place(module: &Module, inst: Inst) -> bool {
    let pointer = match module.view(inst) {
        View::Load { pointer } if module.is_repeatable(inst) => pointer,
        View::AccessChain { .. } if module.is_repeatable(inst) => inst,
        _ => return false,
    };
    let (base, indices) = match module.view(pointer) {
        View::AccessChain { base, indices } => (base, indices),
        _ => (pointer, &[][..]),
    };
    let is_at_hand = match module.view(base) {
        View::Variable { class: StorageClass::PushConstant, .. } => true,
        View::Variable { class: StorageClass::Input, .. } => {
            module.op(module.pointee(base)) != Op::TypeArray
        }
        _ => false,
    };
    let step = |ty, &index: &Inst| module.member_type(ty, module.member_index(ty, index)?);
    is_at_hand && indices.iter().try_fold(module.pointee(base), step).is_some()
}

/// The blocks between `start` and `goals`, if every path from the end of `start` comes to a goal.
/// A path fails if it ends the function, or goes back to `start` or to a block before it.
pub fn blocks_on_the_way(
    module: &Module,
    cfg: &Cfg,
    start: Block,
    goals: &[Block],
) -> Option<Blocks> {
    let (mut passed, mut done): (Blocks, _) = (smallvec![start], 0);
    while let Some(&block) = passed.get(done) {
        let branch = module.terminator(block);
        if !module.is_branch(branch) && module.op(branch) != Op::Unreachable {
            return None;
        }
        for next in module.successors(block).filter(|next| !goals.contains(next)) {
            if next == start || !cfg.dominates(start, next) || passed.len() == MOST_BLOCKS {
                return None;
            }
            if !passed.contains(&next) {
                passed.push(next);
            }
        }
        done += 1;
    }
    passed.remove(0);
    Some(passed)
}

/// The instruction before one in its block, debug information aside. Before the label there is none.
#[inline]
pub fn previous_code(module: &Module, inst: Inst) -> Inst {
    let mut earlier = std::iter::successors(module.prev(inst), |&it| module.prev(it));
    earlier.find(|&it| !module.is_debug(it)).unwrap_or_default()
}

/// Moves an instruction, which keeps its line and scope in the source.
pub fn move_with_position(edit: &mut Edit, inst: Inst, at: At) {
    let At::Before(next) = at else { return edit.move_to(inst, at) };
    let [own, there] = [inst, next].map(|it| nearby_position(edit, it));
    edit.move_to(inst, at);
    let line = own.line.filter(|_| there.line.is_some()).or(there.line);
    let scope = own.scope.filter(|_| there.scope.is_some()).or(there.scope);
    edit.change_position(At::Before(inst), there, Position { line, scope });
    edit.change_position(at, Position { line, scope }, there);
}

/// As [`Module::position`], in constant time: a marker that is too far back is not found.
pub fn nearby_position(module: &Module, inst: Inst) -> Position {
    if !module.has_debug_code() {
        return Position::default();
    }
    let earlier = std::iter::successors(module.prev(inst), |&it| module.prev(it));
    let markers = earlier.take(FARTHEST_MARKER).filter(|&it| module.is_position_marker(it));
    let markers: Insts = markers.collect();
    markers.into_iter().rfold(Position::default(), |at, marker| module.position_after(marker, at))
}
