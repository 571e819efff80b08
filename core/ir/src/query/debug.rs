//! Debug information.
//!
//! Debug instructions stand in their blocks as they do in the binary, but [`Module::code`] skips
//! them and they only *mention* values, so they have no say in what a pass does.

pub use crate::spirv::NonsemanticShaderDebuginfo100Op as DebugOp;
use crate::{ExtSet, Inst, Marks, Module, Op};

/// The markers in force at an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// An `OpLine` or a `DebugLine`.
    pub line: Option<Inst>,
    /// A `DebugScope`.
    pub scope: Option<Inst>,
}

impl Module {
    #[inline]
    pub fn is_debug(&self, inst: Inst) -> bool {
        self.marks(inst).contains(Marks::DEBUG)
    }

    /// Whether there are line markers or instructions of a debug-information set.
    pub fn has_debug_code(&self) -> bool {
        self.has_debug_code
    }

    #[inline]
    pub(crate) fn mark_debug(&mut self, inst: Inst) {
        let is_debug = matches!(self.op(inst), Op::Line | Op::NoLine)
            || matches!(
                self.ext_inst(inst),
                Some((ExtSet::DebugInfo | ExtSet::OpenClDebugInfo | ExtSet::ShaderDebugInfo, _))
            );
        if is_debug {
            self.insts[inst.index()].marks |= Marks::DEBUG;
            self.has_debug_code = true;
        }
    }

    /// Which debug instruction this is. The three debug sets agree on their common numbers.
    pub fn debug_op(&self, inst: Inst) -> Option<DebugOp> {
        self.ext_inst(inst)
            .filter(|_| self.is_debug(inst))
            .and_then(|(_, op)| DebugOp::from_u32(op))
    }

    /// Whether this sets or ends the line of what follows it.
    pub fn is_line_marker(&self, inst: Inst) -> bool {
        matches!(self.op(inst), Op::Line | Op::NoLine)
            || matches!(self.debug_op(inst), Some(DebugOp::DebugLine | DebugOp::DebugNoLine))
    }

    /// Whether this sets or ends the scope of what follows it.
    pub fn is_scope_marker(&self, inst: Inst) -> bool {
        matches!(self.debug_op(inst), Some(DebugOp::DebugScope | DebugOp::DebugNoScope))
    }

    #[inline]
    pub fn is_position_marker(&self, inst: Inst) -> bool {
        self.is_debug(inst) && (self.is_line_marker(inst) || self.is_scope_marker(inst))
    }

    /// The position in force after `inst`, given the one before it.
    pub fn position_after(&self, inst: Inst, before: Position) -> Position {
        let ends = self.op(inst) == Op::NoLine
            || matches!(self.debug_op(inst), Some(DebugOp::DebugNoLine | DebugOp::DebugNoScope));
        let marker = Some(inst).filter(|_| !ends);
        if self.is_line_marker(inst) {
            Position { line: marker, ..before }
        } else if self.is_scope_marker(inst) {
            Position { scope: marker, ..before }
        } else {
            before
        }
    }

    /// The `DebugDeclare`s of a variable.
    pub fn debug_declarations(&self, variable: Inst) -> impl Iterator<Item = Inst> + '_ {
        let mentions = self.mentions(variable).map(|mention| mention.user);
        mentions.filter(|&user| self.debug_op(user) == Some(DebugOp::DebugDeclare))
    }

    /// The position of an instruction. This reads its block up to it, so a pass that needs many
    /// should walk with [`Module::position_after`].
    pub fn position(&self, inst: Inst) -> Position {
        if !self.has_debug_code {
            return Position::default();
        }
        let earlier = self.insts(self.block_of(inst)).take_while(|&other| other != inst);
        earlier.fold(Position::default(), |position, other| self.position_after(other, position))
    }
}
