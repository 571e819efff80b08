//! A shader in which each invocation applies one operation to 64-bit slots of a buffer.

use spvlab_eval::{Operation, Scalar, Shape};

use super::operations::{Case, lane_count};

const HEADER: &str = r#"
    OpCapability Shader OpCapability Int8 OpCapability Int16 OpCapability Int64
    OpCapability Float16 OpCapability Float64 OpCapability DotProduct OpCapability DotProductInputAll
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %input %output %index
    OpExecutionMode %main LocalSize INVOCATIONS 1 1
    OpDecorate %index BuiltIn LocalInvocationIndex
    OpDecorate %slots ArrayStride 8 OpDecorate %block Block OpMemberDecorate %block 0 Offset 0
    OpDecorate %input DescriptorSet 0 OpDecorate %input Binding 0
    OpDecorate %output DescriptorSet 0 OpDecorate %output Binding 1
    %void = OpTypeVoid %function = OpTypeFunction %void
    %i32 = OpTypeInt 32 0 %i64 = OpTypeInt 64 0
    %slots = OpTypeRuntimeArray %i64 %block = OpTypeStruct %slots
    %to_block = OpTypePointer StorageBuffer %block %to_slot = OpTypePointer StorageBuffer %i64
    %to_index = OpTypePointer Input %i32 %index = OpVariable %to_index Input
    %input = OpVariable %to_block StorageBuffer %output = OpVariable %to_block StorageBuffer
    %zero = OpConstant %i64 0 %one = OpConstant %i64 1
"#;

pub fn assembly(case: &Case) -> String {
    let mut shader = Shader { declarations: Vec::new(), body: Vec::new() };
    let mut slots = shader.slots("%input", lane_count(&case.arguments)).into_iter();
    let arguments: Vec<_> =
        case.arguments.iter().map(|&shape| shader.load(shape, &mut slots)).collect();
    let types: Vec<_> = case.results.iter().map(|&shape| shader.type_of(shape)).collect();
    let result_type = match types.len() {
        1 => types[0].clone(),
        _ => shader.declare("%pair".into(), format!("OpTypeStruct {}", types.join(" "))),
    };
    let result = shader.emit(match case.operation {
        Operation::Core(_) => format!("{} {result_type} {}", case.name, arguments.join(" ")),
        _ => format!("OpExtInst {result_type} %glsl {} {}", case.name, arguments.join(" ")),
    });
    let mut slots = shader.slots("%output", case.stride()).into_iter();
    for (member, &shape) in case.results.iter().enumerate() {
        let path = if types.len() == 1 { result.clone() } else { format!("{result} {member}") };
        shader.store(shape, path, &mut slots);
    }
    format!(
        "{}{}\n%main = OpFunction %void None %function %entry = OpLabel %me = OpLoad %i32 %index
        {}\nOpReturn OpFunctionEnd",
        HEADER.replace("INVOCATIONS", &case.invocations().to_string()),
        shader.declarations.join("\n"),
        shader.body.join("\n"),
    )
}

struct Shader {
    declarations: Vec<String>,
    body: Vec<String>,
}

impl Shader {
    fn declare(&mut self, name: String, definition: String) -> String {
        let line = format!("{name} = {definition}");
        if !self.declarations.contains(&line) && !HEADER.contains(&line) {
            self.declarations.push(line);
        }
        name
    }

    fn emit(&mut self, instruction: String) -> String {
        let name = format!("%v{}", self.body.len());
        self.body.push(format!("{name} = {instruction}"));
        name
    }

    fn type_of(&mut self, shape: Shape) -> String {
        let (name, definition) = match (parts(shape), shape.scalar) {
            (Some((part, count)), _) => {
                let kind = if shape.columns > 1 { "Matrix" } else { "Vector" };
                let part = self.type_of(part);
                (format!("{part}x{count}"), format!("OpType{kind} {part} {count}"))
            }
            (_, Scalar::Bool) => ("%b".into(), "OpTypeBool".into()),
            (_, Scalar::Int(width)) => (format!("%i{width}"), format!("OpTypeInt {width} 0")),
            (_, Scalar::Float(width)) => (format!("%f{width}"), format!("OpTypeFloat {width}")),
        };
        self.declare(name, definition)
    }

    /// Pointers to this invocation's slots.
    fn slots(&mut self, buffer: &str, count: usize) -> Vec<String> {
        let numbers: Vec<_> = (0..=count)
            .map(|number| self.declare(format!("%n{number}"), format!("OpConstant %i32 {number}")))
            .collect();
        let first = self.emit(format!("OpIMul %i32 %me {}", numbers[count]));
        let slot = |number| {
            let index = self.emit(format!("OpIAdd %i32 {first} {number}"));
            self.emit(format!("OpAccessChain %to_slot {buffer} %n0 {index}"))
        };
        numbers[..count].iter().map(slot).collect()
    }

    fn load(&mut self, shape: Shape, slots: &mut impl Iterator<Item = String>) -> String {
        let result = self.type_of(shape);
        if let Some((part, count)) = parts(shape) {
            let parts: Vec<_> = (0..count).map(|_| self.load(part, slots)).collect();
            return self.emit(format!("OpCompositeConstruct {result} {}", parts.join(" ")));
        }
        let slot = self.emit(format!("OpLoad %i64 {}", slots.next().unwrap()));
        if shape.scalar == Scalar::Bool {
            return self.emit(format!("OpINotEqual %b {slot} %zero"));
        }
        let bits = self.resize(slot, 64, shape.scalar.width());
        self.emit(format!("OpBitcast {result} {bits}"))
    }

    /// `path` is a value followed by indices into it.
    fn store(&mut self, shape: Shape, path: String, slots: &mut impl Iterator<Item = String>) {
        if let Some((part, count)) = parts(shape) {
            return (0..count).for_each(|index| self.store(part, format!("{path} {index}"), slots));
        }
        let (scalar, width) = (self.type_of(shape), shape.scalar.width());
        let opcode = if path.contains(' ') { "OpCompositeExtract" } else { "OpCopyObject" };
        let lane = self.emit(format!("{opcode} {scalar} {path}"));
        let slot = if shape.scalar == Scalar::Bool {
            self.emit(format!("OpSelect %i64 {lane} %one %zero"))
        } else {
            let integer = self.type_of(Shape::scalar(Scalar::Int(width)));
            let bits = self.emit(format!("OpBitcast {integer} {lane}"));
            self.resize(bits, width, 64)
        };
        self.body.push(format!("OpStore {} {slot}", slots.next().unwrap()));
    }

    fn resize(&mut self, bits: String, from: u8, to: u8) -> String {
        let result = self.type_of(Shape::scalar(Scalar::Int(to)));
        if from == to { bits } else { self.emit(format!("OpUConvert {result} {bits}")) }
    }
}

/// A matrix's columns or a vector's components.
fn parts(shape: Shape) -> Option<(Shape, u8)> {
    match (shape.rows, shape.columns) {
        (1, 1) => None,
        (rows, 1) => Some((Shape::scalar(shape.scalar), rows)),
        (rows, columns) => Some((Shape::vector(shape.scalar, rows), columns)),
    }
}
