//! Keeps edits from granting fast-math flags.
//!
//! With `FloatControls2`, an instruction without `FPFastMathMode` takes a default, which may say
//! that no NaN ever passes. So the decoration restricts as well as promises, and dropping it can
//! grant flags. So can adding a phi or an extract without it on the way of a NaN. Where a module
//! has such decorations, what an edit makes or changes therefore gets the mode `None`. So does a new select
//! under a default that rules out NaNs, since unlike a phi it takes in the value that it does not pick.

use super::{Edit, Operand};
use crate::spirv::{Capability, Decoration};
use crate::{Inst, Marks, Module, Op, Type};

impl Module {
    pub(super) fn restricts_fast_math(&self) -> bool {
        self.all_marks.contains(Marks::FAST_MATH) && self.has_capability(Capability::FloatControls2)
    }

    fn involves_floats(&self, inst: Inst) -> bool {
        let values = self.id_operands(inst).map(|(_, id)| id).chain([inst]);
        values.map(|value| self.ty(value)).any(|ty| {
            let column = if self.op(ty) == Op::TypeMatrix { self.operand(ty, 0) } else { ty };
            matches!(self.as_type(self.lane_type(column)), Type::Float { .. })
        })
    }
}

impl Edit<'_> {
    /// For an instruction that was just made or rewritten. Arithmetic keeps the default that it
    /// had, since rules leave decorated arithmetic alone.
    #[inline]
    pub(super) fn restrict_move(&mut self, inst: Inst) {
        use Op::*;
        let op = self.op(inst);
        let moves = || {
            matches!(op, Phi | Select | Load) || (VectorExtractDynamic..=Transpose).contains(&op)
        };
        if self.restricts_fast_math() && moves() || self.assumes_finite_floats && op == Select {
            self.forbid_fast_math(inst);
        }
    }

    pub(super) fn forbid_fast_math(&mut self, inst: Inst) {
        let is_settled = self.marks(inst).contains(Marks::NO_CONTRACTION)
            || self.decoration(inst, Decoration::FPFastMathMode).is_some();
        if !is_settled && self.involves_floats(inst) {
            let none =
                [inst.into(), (Decoration::FPFastMathMode as u32).into(), Operand::Literal(0)];
            self.annotate(Inst::NONE, Op::Decorate, &none);
        }
    }
}
