//! Capabilities, entry points and execution modes.

use crate::spirv::{Capability, ExecutionMode};
use crate::{Func, Module, Op, Section};

impl Module {
    /// Whether the module declares this very capability.
    pub fn has_capability(&self, capability: Capability) -> bool {
        self.section(Section::Capabilities).any(|inst| self.words(inst) == [capability as u32])
    }

    /// Whether control flow must be structured. Kernels alone are free of that.
    pub fn is_structured(&self) -> bool {
        self.has_capability(Capability::Shader) || !self.has_capability(Capability::Kernel)
    }

    /// Whether any entry point has this mode.
    pub fn has_execution_mode(&self, mode: ExecutionMode) -> bool {
        let mut modes = self.section(Section::ExecutionModes);
        modes.any(|inst| self.words(inst).get(1) == Some(&(mode as u32)))
    }

    /// Whether an execution mode fixes rounding, subnormals or special values for floats.
    pub fn has_float_controls(&self) -> bool {
        let controls = ExecutionMode::DenormPreserve as u32..=ExecutionMode::RoundingModeRTZ as u32;
        let mut modes =
            self.section(Section::ExecutionModes).filter_map(|it| self.words(it).get(1));
        modes.any(|&mode| {
            controls.contains(&mode) || mode == ExecutionMode::FPFastMathDefault as u32
        })
    }

    /// The function of each entry point, with repeats.
    pub fn entry_points(&self) -> impl Iterator<Item = Func> + '_ {
        let declarations = self.section(Section::EntryPoints);
        let plain = declarations.filter(|&inst| self.op(inst) == Op::EntryPoint);
        plain.filter_map(|inst| self.as_func(self.operand(inst, 1)))
    }
}
