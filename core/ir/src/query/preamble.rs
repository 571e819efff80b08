//! Capabilities, entry points and execution modes.

use spvlab_grammar::Capabilities;

use crate::spirv::{Capability, ExecutionMode, FPFastMathMode};
use crate::{Func, Marks, Module, Op, Section};

impl Module {
    /// Whether the module declares a capability, or one that implies it.
    #[inline]
    pub fn has_capability(&self, capability: Capability) -> bool {
        self.capabilities.contains(capability)
    }

    pub(crate) fn note_capabilities(&mut self) {
        let mut capabilities = Capabilities::NONE;
        for inst in self.section(Section::Capabilities) {
            if let &[capability] = self.words(inst) {
                capabilities.declare(capability);
            }
        }
        self.capabilities = capabilities;
    }

    /// Whether control flow must be structured. Kernels alone are free of that.
    pub fn is_structured(&self) -> bool {
        self.has_capability(Capability::Shader) || !self.has_capability(Capability::Kernel)
    }

    /// Whether an entry point had `MaximallyReconvergesKHR` when the module was loaded.
    pub fn reconverges_maximally(&self) -> bool {
        self.reconverges_maximally
    }

    /// Whether one had a mode that fixes rounding, subnormals or special values for floats.
    pub fn has_float_controls(&self) -> bool {
        // What is opaque may be such a mode, for one function.
        self.has_float_controls || self.all_marks.contains(Marks::OPAQUE)
    }

    pub(crate) fn note_execution_modes(&mut self) {
        use ExecutionMode::*;
        let special = (FPFastMathMode::NOT_NAN | FPFastMathMode::NOT_INF).bits();
        let assumes_finite = self.section(Section::ExecutionModes).any(|it| {
            self.words(it).get(1) == Some(&(FPFastMathDefault as u32))
                && self
                    .int_value(self.operand(it, 3))
                    .is_none_or(|flags| flags as u32 & special != 0)
        });
        self.assumes_finite_floats = assumes_finite;
        let has_mode = |is_wanted: fn(ExecutionMode) -> bool| {
            let modes = self.section(Section::ExecutionModes);
            modes.filter_map(|it| ExecutionMode::from_u32(*self.words(it).get(1)?)).any(is_wanted)
        };
        (self.reconverges_maximally, self.has_float_controls) = (
            has_mode(|mode| mode == MaximallyReconvergesKHR),
            has_mode(|mode| {
                (DenormPreserve..=RoundingModeRTZ).contains(&mode)
                    || (RoundingModeRTPINTEL..=FloatingPointModeIEEEINTEL).contains(&mode)
                    || mode == FPFastMathDefault
            }),
        );
    }

    /// The function of each entry point, with repeats.
    pub fn entry_points(&self) -> impl Iterator<Item = Func> + '_ {
        let declarations = self.section(Section::EntryPoints);
        let plain = declarations.filter(|&inst| self.op(inst) == Op::EntryPoint);
        plain.filter_map(|inst| self.as_func(self.operand(inst, 1)))
    }
}
