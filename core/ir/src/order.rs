//! Linking instructions and blocks into their order, for the loader and the editor.

use crate::module::{BlockData, COUNTED_OPS};
use crate::{Block, BlockKind, Func, Inst, Module};

impl Module {
    pub(crate) fn new_block(&mut self, kind: BlockKind, func: Option<Func>, after: Block) -> Block {
        let slot = func.map_or(0, |func| {
            let slots = &mut self.funcs[func.index()].slots;
            std::mem::replace(slots, *slots + 1)
        });
        let block = Block { index: self.blocks.len() as u32, slot };
        let (label, first, last) = (Inst::NONE, Inst::NONE, Inst::NONE);
        let (prev, next) = (Block::NONE, Block::NONE);
        self.blocks.push(BlockData { kind, func, label, first, last, prev, next, revision: 0 });
        self.link_block(block, after);
        block
    }

    pub(crate) fn link_block(&mut self, block: Block, prev: Block) {
        let next = std::mem::replace(&mut self.blocks[prev.index()].next, block);
        self.blocks[next.index()].prev = block;
        let data = &mut self.blocks[block.index()];
        (data.prev, data.next) = (prev, next);
    }

    pub(crate) fn unlink_block(&mut self, block: Block) {
        let BlockData { prev, next, .. } = self.blocks[block.index()];
        self.blocks[prev.index()].next = next;
        self.blocks[next.index()].prev = prev;
    }

    /// Puts `inst` before `next`, or last when that is `Inst::NONE`.
    #[inline]
    pub(crate) fn link_inst(&mut self, inst: Inst, block: Block, next: Inst) {
        let home = &mut self.blocks[block.index()];
        let prev = match next.some() {
            Some(next) => std::mem::replace(&mut self.insts[next.index()].prev, inst),
            None => std::mem::replace(&mut home.last, inst),
        };
        match prev.some() {
            Some(prev) => self.insts[prev.index()].next = inst,
            None => home.first = inst,
        }
        let data = &mut self.insts[inst.index()];
        (data.prev, data.next, data.block) = (prev, next, block);
        self.op_counts[(data.opcode as usize).min(COUNTED_OPS - 1)] += 1;
    }

    #[inline]
    pub(crate) fn unlink_inst(&mut self, inst: Inst) {
        let data = &mut self.insts[inst.index()];
        let home = &mut self.blocks[std::mem::take(&mut data.block).index()];
        self.op_counts[(data.opcode as usize).min(COUNTED_OPS - 1)] -= 1;
        let (prev, next) = (data.prev, data.next);
        match prev.some() {
            Some(prev) => self.insts[prev.index()].next = next,
            None => home.first = next,
        }
        match next.some() {
            Some(next) => self.insts[next.index()].prev = prev,
            None => home.last = prev,
        }
    }
}
