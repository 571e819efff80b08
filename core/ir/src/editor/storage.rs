//! Keeping an instruction's operands in the word pool.

use std::ops::Range;

use super::{ChangeKind, Edit, Operand};
use crate::uses::Link;
use crate::{Inst, Kind, Module, Obstacle, Op};

/// What is left of 65,535 words after the opcode, the result type and the result.
const MOST_OPERANDS: usize = 65_532;

impl Module {
    /// Makes room for `len` operands, moving them to the end of the pool if need be.
    #[inline]
    fn reserve_operands(&mut self, inst: Inst, len: usize) {
        let data = *self.data(inst);
        if len <= data.capacity as usize {
            return;
        }
        let capacity = len.max(2 * data.len as usize);
        let (old, start) = (self.slots(inst), self.slots_in_use);
        self.slots_in_use += capacity;
        if self.slots_in_use > self.words.len() {
            self.extend_pool();
        }
        let data = &mut self.insts[inst.index()];
        (data.start, data.capacity) = (start as u32, capacity as u32);
        if !old.is_empty() {
            self.move_operands(inst, old, start);
        }
    }

    #[cold]
    fn move_operands(&mut self, inst: Inst, old: Range<usize>, start: usize) {
        old.clone().for_each(|slot| self.clear_slot(slot));
        self.words.copy_within(old.clone(), start);
        self.kinds.copy_within(old, start);
        self.link_operands(inst);
    }

    /// In steps, since most instructions need only a few slots.
    #[cold]
    fn extend_pool(&mut self) {
        let len = self.slots_in_use + (self.slots_in_use / 8).clamp(24, 1024);
        self.words.resize(len, 0);
        self.kinds.resize(len, Kind::LiteralInteger);
        self.links.resize(len, Link::default());
    }

    /// Overwrites a slot that is on no list.
    #[inline]
    fn fill_slot(&mut self, inst: Inst, slot: usize, word: u32, kind: Kind) {
        (self.words[slot], self.kinds[slot]) = (word, kind);
        if kind.is_id() {
            self.link_operand(inst, slot);
        }
    }

    #[inline]
    fn clear_slot(&mut self, slot: usize) {
        if self.kinds[slot].is_id() {
            self.unlink_operand(slot);
        }
    }
}

impl Edit<'_> {
    #[inline]
    pub(super) fn append(&mut self, inst: Inst, operands: &[Operand]) {
        let module = &mut self.editor.module;
        let len = module.words(inst).len() + operands.len();
        if len > MOST_OPERANDS {
            self.editor.failure = Some(Obstacle::TooLong { op: module.op(inst) });
        }
        module.reserve_operands(inst, len);
        let end = module.slots(inst).end;
        module.insts[inst.index()].len = len as u32;
        for (slot, operand) in (end..).zip(operands) {
            let (word, kind) = operand.parts();
            module.fill_slot(inst, slot, word, kind);
        }
    }

    /// Gives a new instruction the operands of another, with each id mapped.
    #[inline]
    pub(super) fn copy_operands(&mut self, inst: Inst, original: Inst, map: impl Fn(Inst) -> Inst) {
        let module = &mut self.editor.module;
        let from = module.slots(original);
        module.reserve_operands(inst, from.len());
        module.insts[inst.index()].len = from.len() as u32;
        for (slot, from) in module.slots(inst).zip(from) {
            let (word, kind) = (module.words[from], module.kinds[from]);
            module.words[slot] = if kind.is_id() { map(Inst(word)).0 } else { word };
            module.kinds[slot] = kind;
        }
        module.link_operands(inst);
    }

    pub fn push_operands(&mut self, inst: Inst, operands: &[Operand]) {
        self.append(inst, operands);
        self.record(inst, ChangeKind::Changed);
    }

    #[inline]
    pub fn set_operand(&mut self, inst: Inst, position: usize, operand: impl Into<Operand>) {
        let module = &mut self.editor.module;
        let slot = module.slots(inst).start + position;
        let (word, kind) = operand.into().parts();
        let old = module.kinds[slot];
        module.clear_slot(slot);
        module.fill_slot(inst, slot, word, if old.is_id() == kind.is_id() { old } else { kind });
        if position == 0 && matches!(module.op(inst), Op::BranchConditional | Op::Switch) {
            // Another condition leaves the edges as they were.
            let func = module.func_of(inst).unwrap_or_default();
            let analyses = std::mem::take(&mut self.editor.analyses[func.index()]);
            self.record(inst, ChangeKind::Changed);
            self.editor.analyses[func.index()] = analyses;
        } else {
            self.record(inst, ChangeKind::Changed);
        }
    }

    /// Takes an entry of `count` words out of a list whose order means nothing. A long list is
    /// closed up with its last entry, so that emptying it takes linear time.
    pub fn remove_entry(&mut self, inst: Inst, position: usize, count: usize) {
        let module = &mut self.editor.module;
        let slots = module.slots(inst);
        let (hole, end) = (slots.start + position, slots.end);
        let first_moved = if end - hole > 64 { end - count } else { hole + count };
        (hole..hole + count).chain(first_moved..end).for_each(|slot| module.clear_slot(slot));
        for (to, from) in (hole..).zip(first_moved..end) {
            module.fill_slot(inst, to, module.words[from], module.kinds[from]);
        }
        module.insts[inst.index()].len -= count as u32;
        self.record(inst, ChangeKind::Changed);
    }
}
