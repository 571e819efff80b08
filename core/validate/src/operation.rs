//! The instruction being checked.

use spvlab_ir::{Inst, Kind, Module, Op};

/// An instruction, or the operation that an `OpExtInst` or `OpSpecConstantOp` holds. Positions
/// count words after the result, and what is absent reads as 0 or `Inst::NONE`.
#[derive(Clone, Copy)]
pub struct Operation<'a> {
    pub inst: Inst,
    pub op: Op,
    pub ty: Inst,
    pub words: &'a [u32],
    pub kinds: &'a [Kind],
    operands: &'a [Inst],
}

impl<'a> Operation<'a> {
    #[inline]
    pub fn new(module: &'a Module, inst: Inst) -> Operation<'a> {
        Operation {
            inst,
            op: module.op(inst),
            ty: module.ty(inst),
            words: module.words(inst),
            kinds: module.kinds(inst),
            operands: module.operands(inst),
        }
    }

    /// The same without its first words.
    pub fn skip(&self, count: usize) -> Operation<'a> {
        let start = count.min(self.words.len());
        Operation {
            words: &self.words[start..],
            kinds: &self.kinds[start..],
            operands: &self.operands[start..],
            ..*self
        }
    }

    #[inline]
    pub fn id(&self, position: usize) -> Inst {
        match (self.kinds.get(position), self.operands.get(position)) {
            (Some(kind), Some(&id)) if kind.is_id() => id,
            _ => Inst::NONE,
        }
    }

    #[inline]
    pub fn word(&self, position: usize) -> u32 {
        self.words.get(position).copied().unwrap_or_default()
    }

    /// Every id operand.
    #[inline]
    pub fn ids(&self) -> impl Iterator<Item = Inst> + use<'a> {
        let operands = self.operands.iter().zip(self.kinds);
        operands.filter(|(_, kind)| kind.is_id()).map(|(&id, _)| id)
    }

    /// The position of the first operand of a kind.
    pub fn find(&self, kind: Kind) -> Option<usize> {
        self.kinds.iter().position(|&other| other == kind)
    }
}
