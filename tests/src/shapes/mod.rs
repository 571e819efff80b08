//! Valid compute modules that each grow in one way only, for finding what is not linear.
//!
//! A shape is written as templates. In one that is repeated, `#` is the number of the repeat and
//! `@` the next. A `;` ends an instruction. Every shape updates the variable `%x`, which starts
//! as `%in` and is stored in a buffer at the end.

mod calls;
mod control;
mod data;
mod debug;

use spvlab_grammar::Version;
use spvlab_text::{AssembleOptions, assemble};

pub struct Shape {
    pub name: &'static str,
    parts: fn(usize) -> Parts,
}

/// The largest size at which every shape is within SPIR-V's limits.
pub const LARGEST: usize = 4000;

pub fn all() -> impl Iterator<Item = &'static Shape> {
    [data::SHAPES, control::SHAPES, calls::SHAPES, debug::SHAPES].into_iter().flatten()
}

pub fn find(name: &str) -> Option<&'static Shape> {
    all().find(|shape| shape.name == name)
}

/// What a shape adds to each section of the module.
#[derive(Default)]
struct Parts {
    imports: String,
    entry_points: String,
    modes: String,
    annotations: String,
    globals: String,
    locals: String,
    body: String,
    functions: String,
}

/// Reads `%x` as `%old#`, and stores a new value in it.
const UPDATE: &str = "%old# = OpLoad %uint %x; %square# = OpIMul %uint %old# %old#;
    %new# = OpIAdd %uint %square# %c#; OpStore %x %new#;";

/// Reads `%x` as `%seen#`, and compares it as `%test#`.
const TEST: &str = "%seen# = OpLoad %uint %x; %test# = OpULessThan %bool %seen# %c@;";

const IF: &str = "OpSelectionMerge %end# None; OpBranchConditional %test# %then# %end#;
    %then# = OpLabel;";
const END_IF: &str = "OpBranch %end#; %end# = OpLabel;";

impl Shape {
    pub fn words(&self, size: usize) -> Vec<u32> {
        let options = AssembleOptions { version: Some(Version::new(1, 3)), ..Default::default() };
        let assembly = assemble(&self.text(size), &options);
        assembly.unwrap_or_else(|errors| panic!("{self}: {}", errors[0])).words
    }

    pub fn text(&self, size: usize) -> String {
        let Parts { imports, entry_points, modes, annotations, globals, locals, body, functions } =
            (self.parts)(size);
        let constants = repeat(size + 5, &["%c# = OpConstant %uint #;"]);
        let text = format!(
            r#"OpCapability Shader; {imports} OpMemoryModel Logical GLSL450;
            OpEntryPoint GLCompute %main "main"; {entry_points}
            OpExecutionMode %main LocalSize 1 1 1; {modes} {annotations}
            OpDecorate %words ArrayStride 4; OpMemberDecorate %Block 0 Offset 0;
            OpDecorate %Block Block; OpDecorate %buffer DescriptorSet 0; OpDecorate %buffer Binding 0;
            %void = OpTypeVoid; %bool = OpTypeBool; %uint = OpTypeInt 32 0;
            %action = OpTypeFunction %void; %unary = OpTypeFunction %uint %uint;
            %words = OpTypeRuntimeArray %uint; %Block = OpTypeStruct %words;
            %block = OpTypePointer StorageBuffer %Block; %shared = OpTypePointer StorageBuffer %uint;
            %local = OpTypePointer Function %uint; %private = OpTypePointer Private %uint;
            %buffer = OpVariable %block StorageBuffer; %true = OpConstantTrue %bool;
            {constants} {globals}
            %main = OpFunction %void None %action; %entry = OpLabel;
            %x = OpVariable %local Function; {locals}
            %first = OpAccessChain %shared %buffer %c0 %c0; %in = OpLoad %uint %first;
            OpStore %x %in; {body} %out = OpLoad %uint %x; OpStore %first %out;
            OpReturn; OpFunctionEnd; {functions}"#
        );
        text.replace(';', "\n")
    }
}

impl std::fmt::Display for Shape {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name)
    }
}

fn body(body: String) -> Parts {
    Parts { body, ..Parts::default() }
}

fn repeat(count: usize, templates: &[&str]) -> String {
    fill(0..count, templates)
}

/// Opens `depth` constructs, and closes them from the innermost out.
fn nest(depth: usize, opening: &[&str], middle: &str, closing: &[&str]) -> String {
    repeat(depth, opening) + middle + &fill((0..depth).rev(), closing)
}

fn fill(numbers: impl Iterator<Item = usize>, templates: &[&str]) -> String {
    let template = templates.join(" ");
    let fill_one =
        |it: usize| template.replace('#', &it.to_string()).replace('@', &(it + 1).to_string());
    numbers.map(fill_one).collect()
}
