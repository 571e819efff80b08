//! Keeping debug information true through edits.

use super::{At, Edit, Operand};
use crate::{DebugOp, ExtSet, Inst, Op, Position};

impl Edit<'_> {
    /// Makes a debug instruction in the same set as `sibling`.
    pub fn insert_debug(
        &mut self,
        sibling: Inst,
        at: At,
        op: DebugOp,
        operands: &[Operand],
    ) -> Inst {
        let operands = [&[self.operand(sibling, 0).into(), (op as u32).into()], operands].concat();
        self.insert(at, Op::ExtInst, self.ty(sibling), &operands)
    }

    /// A number in the form that `sibling`'s set takes: a literal, or a constant.
    pub fn debug_number(&mut self, sibling: Inst, number: u32) -> Operand {
        match self.ext_inst(sibling) {
            Some((ExtSet::ShaderDebugInfo, _)) => self.uint(number).into(),
            _ => number.into(),
        }
    }

    /// Inserts the markers that turn one position into another. `at` must not be `At::After`.
    #[inline]
    pub fn change_position(&mut self, at: At, from: Position, to: Position) {
        if from != to {
            self.change_marker(at, from.scope, to.scope, DebugOp::DebugNoScope);
            self.change_marker(at, from.line, to.line, DebugOp::DebugNoLine);
        }
    }

    fn change_marker(&mut self, at: At, from: Option<Inst>, to: Option<Inst>, end: DebugOp) {
        match (from, to) {
            _ if from == to => return,
            (_, Some(marker)) => self.copy(marker, at, |id| id),
            (Some(marker), None) if self.op(marker) == Op::ExtInst => {
                self.insert_debug(marker, at, end, &[])
            }
            _ => self.insert(at, Op::NoLine, Inst::NONE, &[]),
        };
    }

    /// Removes the markers up to `last` that those from `next` on replace with nothing between.
    pub(super) fn remove_idle_markers(&mut self, last: Inst, next: Inst) {
        // Longer runs are rare, and looking no further keeps a removal cheap.
        const RUN: usize = 4;
        let following = std::iter::successors(next.some(), |&inst| self.next(inst));
        let (mut sets_line, mut sets_scope) = (false, false);
        for marker in following.take(RUN).take_while(|&inst| self.is_position_marker(inst)) {
            sets_line |= self.is_line_marker(marker);
            sets_scope |= self.is_scope_marker(marker);
        }
        let mut cursor = last;
        for _ in 0..RUN {
            let marker = cursor;
            cursor = self.data(marker).prev;
            if !self.is_position_marker(marker) {
                return;
            }
            let is_replaced = if self.is_line_marker(marker) { sets_line } else { sets_scope };
            if is_replaced {
                self.remove(marker);
            }
        }
    }

    /// A `DebugInfoNone` that a global debug instruction can refer to.
    pub(super) fn debug_none_before(&mut self, user: Inst) -> Inst {
        let is_usable =
            |&none: &Inst| self.is_live(none) && self.operand(none, 0) == self.operand(user, 0);
        if let Some(none) = self.editor.debug_none.filter(is_usable) {
            return none;
        }
        // Right after its own type it comes before every possible user.
        let none = self.insert_debug(user, At::After(self.ty(user)), DebugOp::DebugInfoNone, &[]);
        self.editor.debug_none = Some(none);
        none
    }
}
