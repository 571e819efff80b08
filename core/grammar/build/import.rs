//! Reads rspirv's tables and operand reflection, under the names that assembly text uses.

use rspirv::binary::Disassemble;
use rspirv::dr::Operand;
use rspirv::grammar::{self, BaseInstruction, LogicalOperand};
use rspirv::spirv;

use crate::{Entry, Grammar, Group};

/// Each set's `ExtSet` variant and import name.
const SETS: [(&str, &str); 15] = [
    ("Glsl", "GLSL.std.450"),
    ("OpenClStd", "OpenCL.std"),
    ("DebugInfo", "DebugInfo"),
    ("OpenClDebugInfo", "OpenCL.DebugInfo.100"),
    ("ShaderDebugInfo", "NonSemantic.Shader.DebugInfo.100"),
    ("DebugPrintf", "NonSemantic.DebugPrintf"),
    ("DebugBreak", "NonSemantic.DebugBreak"),
    ("ClspvReflection", "NonSemantic.ClspvReflection"),
    ("VkspReflection", "NonSemantic.VkspReflection"),
    ("AmdTrinaryMinmax", "SPV_AMD_shader_trinary_minmax"),
    ("AmdGcnShader", "SPV_AMD_gcn_shader"),
    ("AmdShaderBallot", "SPV_AMD_shader_ballot"),
    ("AmdExplicitVertexParameter", "SPV_AMD_shader_explicit_vertex_parameter"),
    ("ArmMotionEngine", "Arm.MotionEngine.100"),
    ("Tosa", "TOSA.001000.1"),
];

pub fn grammar() -> Grammar {
    let entries = grammar::INSTRUCTION_TABLE.iter().map(|spec| instruction("Op", spec)).collect();
    let core = Group { name: "Op".into(), is_mask: false, entries };
    let sets = SETS.iter().map(|&(variant, import)| {
        let table = grammar::ext_inst_table(import).expect("rspirv has the set");
        let entries = table.iter().map(|spec| instruction("", spec)).collect();
        Group { name: variant.into(), is_mask: false, entries }
    });
    Grammar { core, sets: sets.collect(), kinds: masks().into_iter().chain(values()).collect() }
}

fn instruction<Op: Copy + Into<u32>>(prefix: &str, spec: &BaseInstruction<Op>) -> Entry {
    Entry {
        name: format!("{prefix}{}", spec.opname),
        value: spec.opcode.into(),
        operands: spec.operands.iter().map(operand).collect(),
        capabilities: spec.capabilities.iter().map(|it| format!("{it:?}")).collect(),
        extensions: spec.extensions.iter().map(|it| it.to_string()).collect(),
        ..Entry::default()
    }
}

fn operand(operand: &LogicalOperand) -> (String, String) {
    let kind = match operand.kind {
        grammar::OperandKind::Debuginfo(kind) => format!("{kind:?}"),
        grammar::OperandKind::OpenclDebuginfo100(kind) => format!("OpenCl{kind:?}"),
        kind => format!("{kind:?}"),
    };
    (kind, format!("{:?}", operand.quantifier))
}

fn enumerant(name: String, value: u32, reflected: Operand) -> Entry {
    Entry {
        name,
        value,
        operands: reflected.additional_operands().iter().map(operand).collect(),
        capabilities: reflected
            .required_capabilities()
            .iter()
            .map(|it| format!("{it:?}"))
            .collect(),
        extensions: reflected.required_extensions().iter().map(|it| it.to_string()).collect(),
        ..Entry::default()
    }
}

/// Asks about one bit at a time, since rspirv orders the parameters of several bits by kind.
fn masks() -> Vec<Group> {
    macro_rules! groups {
        ($($kind:ident)*) => {
            vec![$(Group {
                name: stringify!($kind).into(),
                is_mask: true,
                entries: (0..32).map(|bit| 1 << bit).chain([0])
                    .filter_map(spirv::$kind::from_bits)
                    .map(|mask| enumerant(mask.disassemble(), mask.bits(), Operand::$kind(mask)))
                    .collect(),
            }),*]
        };
    }
    groups! {
        ImageOperands FPFastMathMode SelectionControl LoopControl FunctionControl MemorySemantics
        MemoryAccess KernelProfilingInfo RayFlags FragmentShadingRate RawAccessChainOperands
        CooperativeMatrixOperands CooperativeMatrixReduce TensorAddressingOperands
        MatrixMultiplyAccumulateOperands TensorOperands
    }
}

/// rspirv can't list an enumeration, so this tries every value that the registry hands out.
fn values() -> Vec<Group> {
    macro_rules! groups {
        ($($kind:ident)*) => {
            vec![$(Group {
                name: stringify!($kind).into(),
                is_mask: false,
                entries: (0..0x4000).chain([1000491000, 1000491001, 1000491002, 1000491003])
                    .filter_map(spirv::$kind::from_u32)
                    .map(|it| enumerant(Operand::$kind(it).to_string(), it as u32, Operand::$kind(it)))
                    .collect(),
            }),*]
        };
    }
    groups! {
        SourceLanguage ExecutionModel AddressingModel MemoryModel ExecutionMode StorageClass Dim
        SamplerAddressingMode SamplerFilterMode ImageFormat ImageChannelOrder ImageChannelDataType
        FPRoundingMode FPDenormMode QuantizationModes FPOperationMode OverflowModes LinkageType
        AccessQualifier HostAccessQualifier FunctionParameterAttribute Decoration BuiltIn Scope
        GroupOperation KernelEnqueueFlags Capability RayQueryIntersection
        RayQueryCommittedIntersectionType RayQueryCandidateIntersectionType PackedVectorFormat
        CooperativeMatrixLayout CooperativeMatrixUse TensorClampMode InitializationModeQualifier
        LoadCacheControl StoreCacheControl NamedMaximumNumberOfRegisters FPEncoding
        CooperativeVectorMatrixLayout ComponentType
    }
}
