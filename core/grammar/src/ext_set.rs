//! The extended instruction sets.

use crate::{Enumerant, tables};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ExtSet {
    Glsl,
    OpenClStd,
    DebugInfo,
    OpenClDebugInfo,
    ShaderDebugInfo,
    DebugPrintf,
    DebugBreak,
    ClspvReflection,
    VkspReflection,
    AmdTrinaryMinmax,
    AmdGcnShader,
    AmdShaderBallot,
    AmdExplicitVertexParameter,
    ArmMotionEngine,
    Tosa,
    /// A `NonSemantic.` set that the grammar lacks. All its operands are ids.
    OtherNonSemantic,
    Unknown,
}

impl ExtSet {
    /// The set that `OpExtInstImport` names.
    pub fn from_name(name: &str) -> ExtSet {
        match name {
            "GLSL.std.450" => ExtSet::Glsl,
            "OpenCL.std" => ExtSet::OpenClStd,
            "DebugInfo" => ExtSet::DebugInfo,
            "OpenCL.DebugInfo.100" => ExtSet::OpenClDebugInfo,
            "NonSemantic.DebugPrintf" => ExtSet::DebugPrintf,
            "NonSemantic.DebugBreak" => ExtSet::DebugBreak,
            "SPV_AMD_shader_trinary_minmax" => ExtSet::AmdTrinaryMinmax,
            "SPV_AMD_gcn_shader" => ExtSet::AmdGcnShader,
            "SPV_AMD_shader_ballot" => ExtSet::AmdShaderBallot,
            "SPV_AMD_shader_explicit_vertex_parameter" => ExtSet::AmdExplicitVertexParameter,
            "Arm.MotionEngine.100" => ExtSet::ArmMotionEngine,
            "TOSA.001000.1" => ExtSet::Tosa,
            // These end in a revision number, and a later revision only adds to an earlier one.
            _ if name.starts_with("NonSemantic.Shader.DebugInfo.") => ExtSet::ShaderDebugInfo,
            _ if name.starts_with("NonSemantic.ClspvReflection.") => ExtSet::ClspvReflection,
            _ if name.starts_with("NonSemantic.VkspReflection.") => ExtSet::VkspReflection,
            _ if name.starts_with("NonSemantic.") => ExtSet::OtherNonSemantic,
            _ => ExtSet::Unknown,
        }
    }

    /// Whether the set's name starts with `NonSemantic.`.
    pub fn is_non_semantic(self) -> bool {
        matches!(
            self,
            ExtSet::ShaderDebugInfo
                | ExtSet::DebugPrintf
                | ExtSet::DebugBreak
                | ExtSet::ClspvReflection
                | ExtSet::VkspReflection
                | ExtSet::OtherNonSemantic
        )
    }

    /// The set's instructions, by number.
    pub fn instructions(self) -> &'static [Enumerant] {
        tables::set_table(self).entries
    }

    pub fn instruction(self, number: u32) -> Option<&'static Enumerant> {
        tables::set_table(self).by_value(number)
    }

    pub fn instruction_named(self, name: &str) -> Option<&'static Enumerant> {
        tables::set_table(self).by_name(name)
    }
}
