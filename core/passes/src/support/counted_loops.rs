//! Induction analysis: recognizes `for (i = start; i < bound; i += step)`, and what is linear in `i`.
//!
//! The passes that split and join loops need the plainest shape. The loop is left only by a test at its
//! top, before which nothing has an effect. The test compares a *counter*, a phi that grows by a
//! constant, with a value from before the loop.

use super::clones::Clones;
use super::integers::is_exact_int32;
use super::loops::{UNSTRUCTURED, own_preheader};
use crate::prelude::*;

refusals! {
    NOT_COUNTED = "not-counted": "It does not start with a test such as `i < n`, where `i` is a phi \
        that grows by a constant and `n` is from before the loop. ssa-rewrite makes such phis.";
    OTHER_EXIT = "has-other-exit": "{line} in {block} leaves the loop in another way than by its test.";
    ORDER_MATTERS = "order-matters": "{line} may have effects that the pass can't follow, or depend \
        on other invocations, so it must keep its place among the iterations.";
}

/// How many operations deep an index is read.
const DEPTH: usize = 8;

pub struct CountedLoop {
    pub looped: Loop,
    pub blocks: Vec<Block>,
    pub test: ExitTest,
    pub counter: Inst,
    pub start: Inst,
    pub step: i64,
    pub bound: Inst,
}

/// `stride * counter + offset`, plus a value from before the loop if `base` is one.
#[derive(Clone, Copy, PartialEq, Default)]
pub struct Linear {
    pub stride: i64,
    pub offset: i64,
    pub base: Inst,
}

impl CountedLoop {
    pub fn of(editor: &Editor, func: Func, looped: Loop) -> Result<CountedLoop, Refusal> {
        UNSTRUCTURED.when(!editor.is_structured(), Inst::NONE)?;
        let (cfg, structural) = (editor.cfg(func), editor.structural_cfg(func));
        let blocks = looped.blocks(&structural).to_vec();
        let counted = recognize(editor, &cfg, looped, blocks).ok_or(NOT_COUNTED.at(Inst::NONE))?;
        let is_inside = |block| cfg.dominates(looped.header, block) && block != looped.merge.block;
        let ranks = structural.rank(looped.header)..structural.rank(looped.merge.block);
        for branch in counted.blocks.iter().map(|&block| editor.terminator(block)) {
            let mut targets = editor.target_labels(branch).map(|label| editor.block_of(label));
            let stays = editor.is_branch(branch)
                && targets.all(|it| is_inside(it) && ranks.contains(&structural.rank(it)));
            OTHER_EXIT.when(!stays && branch != counted.test.branch, branch)?;
        }
        Ok(counted)
    }

    pub fn code<'a>(&'a self, module: &'a Module) -> impl Iterator<Item = Inst> + 'a {
        self.blocks.iter().flat_map(|&block| module.code(block))
    }

    /// Whether an instruction is in the loop. It takes a search, so this is for loops of bounded size.
    pub fn contains(&self, module: &Module, inst: Inst) -> bool {
        self.blocks.contains(&module.block_of(inst))
    }

    /// Passes if all that ties iterations together is phis, plain loads and plain stores.
    pub fn check_reorderable(&self, module: &Module) -> Result<(), Refusal> {
        self.code(module).try_for_each(|inst| {
            let reads_image =
                module.id_operands(inst).any(|(_, it)| module.is_image_or_sampler(it));
            let is_plain = match module.effect(inst) {
                Effect::Pure => !reads_image,
                Effect::Structure => true,
                Effect::Reads => !module.is_poll(inst),
                Effect::Writes { pointer } => {
                    module.op(inst) == Op::Store && !module.is_coherent(pointer)
                }
                _ => false,
            };
            ORDER_MATTERS.when(!is_plain, inst)
        })
    }

    /// A 32-bit integer as a linear function of the counter.
    pub fn linear(&self, module: &Module, value: Inst) -> Option<Linear> {
        self.linear_within(module, value, DEPTH)
    }

    fn linear_within(&self, module: &Module, value: Inst, depth: usize) -> Option<Linear> {
        (is_exact_int32(module, value) && depth > 0).then_some(())?;
        let of = |operand| self.linear_within(module, operand, depth - 1);
        match (module.op(value), module.operands(value)) {
            _ if value == self.counter => Some(Linear { stride: 1, ..Linear::default() }),
            _ if let Some(offset) = module.signed_value(value) => {
                Some(Linear { offset, ..Linear::default() })
            }
            _ if !self.contains(module, value) => Some(Linear { base: value, ..Linear::default() }),
            (Op::Bitcast, &[operand]) => of(operand),
            (Op::IAdd, &[left, right]) => of(left)?.plus(of(right)?),
            (Op::ISub, &[left, right]) => of(left)?.plus(of(right)?.times(-1)?),
            (Op::IMul, &[left, right]) => match module.signed_value(right) {
                Some(factor) => of(left)?.times(factor),
                None => of(right)?.times(module.signed_value(left)?),
            },
            _ => None,
        }
    }

    /// Puts a copy of the loop before it. Gives the block between the two, where the copy ends.
    pub fn clone_before(&self, edit: &mut Edit, clones: &mut Clones) -> Block {
        let header = self.looped.header;
        let preheader = own_preheader(edit, self.looped);
        let between = edit.new_block(preheader, Inst::NONE);
        edit.end_with_branch(between, header);
        // Another loop's rewrite may have given this one a new merge block.
        let exit = edit.merge(header).map_or(self.looped.merge.block, |merge| merge.block);
        clones.set(edit.label(exit), edit.label(between));
        clones.clone_blocks(edit, &self.blocks, preheader, between);
        clones.set(edit.label(exit), Inst::NONE);
        for Use { user, position } in edit.phi_entries_from(preheader) {
            if edit.block_of(user) == header {
                edit.set_operand(user, position, edit.label(between));
            }
        }
        edit.redirect_edge(preheader, header, clones.of_block(edit, header));
        between
    }
}

fn recognize(module: &Module, cfg: &Cfg, looped: Loop, blocks: Vec<Block>) -> Option<CountedLoop> {
    let test = *looped.exit_tests(module, cfg).first()?;
    let test_block = module.block_of(test.branch);
    let is_at_top = test_block == looped.header
        || module.successors(looped.header).eq([test_block]) && module.merge(test_block).is_none();
    let has_no_effect = |it| module.is_repeatable(it) || module.effect(it) == Effect::Structure;
    let is_plain = is_at_top
        && test_block != looped.latch
        && looped.preheader.is_some()
        && !test.leaves_on
        && module.target_for(test.branch, 0) == Some(looped.merge.block)
        && [looped.header, test_block].iter().all(|&block| module.code(block).all(has_no_effect))
        && blocks.iter().all(|&block| cfg.is_reachable(block))
        && matches!(
            module.op(test.condition),
            Op::SLessThan | Op::ULessThan | Op::SLessThanEqual | Op::ULessThanEqual
        );
    let (true, &[counter, bound]) = (is_plain, module.operands(test.condition)) else {
        return None;
    };
    let Induction { start, next } = looped.induction(module, counter)?;
    let step = match (module.op(next), module.operands(next)) {
        (Op::IAdd, &[left, right]) if left == counter => module.signed_value(right)?,
        (Op::IAdd, &[left, right]) if right == counter => module.signed_value(left)?,
        _ => return None,
    };
    let is_counted = step > 0
        && matches!(module.type_of(counter), Type::Int { width: 32, .. })
        && cfg.is_available_at(module, bound, looped.header);
    is_counted.then_some(CountedLoop { looped, blocks, test, counter, start, step, bound })
}

impl Linear {
    /// Small coefficients keep the arithmetic here exact, and wrapping out of reach of any array.
    pub const LARGEST: i64 = 1 << 16;

    fn plus(self, other: Linear) -> Option<Linear> {
        let base = match (self.base.some(), other.base.some()) {
            (Some(_), Some(_)) => return None,
            (one, other) => one.or(other).unwrap_or_default(),
        };
        Linear { stride: self.stride + other.stride, offset: self.offset + other.offset, base }
            .if_small()
    }

    fn times(self, factor: i64) -> Option<Linear> {
        self.base.some().is_none().then_some(())?;
        Linear { stride: self.stride * factor, offset: self.offset * factor, ..self }.if_small()
    }

    fn if_small(self) -> Option<Linear> {
        (self.stride.abs().max(self.offset.abs()) <= Linear::LARGEST).then_some(self)
    }
}
