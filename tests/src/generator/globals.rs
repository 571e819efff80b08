//! What a module decides once: its features, its types and its global variables.
//!
//! Each module leaves some features out, so that the others are dense in it.

use super::declarations::{Declarations, Id};
use super::random::Random;
use super::types::{self, BOOL, Class, INT, Type, UINT};
use crate::BUFFER_WORDS;

const MAX_INVOCATIONS: u32 = 8;
/// The bytes between the members of a struct in a buffer: room for the largest of them.
const SPACING: u32 = 64;

pub struct Globals {
    pub invocations: u32,
    pub widths: Vec<u32>,
    pub palette: Vec<Type>,
    pub has_lines: bool,
    pub has_variable_pointers: bool,
    /// Whether functions take pointers to Private variables, which are then all Aliased.
    pub has_private_parameters: bool,
    pub spec_constants: Vec<(Id, Type)>,

    pub invocation_index: Id,
    pub buffer_class: Class,
    /// Binding 0: an array of words.
    pub input: Id,
    /// Binding 1: an array of checksums and an array of records, with one of each per invocation.
    pub output: Id,
    pub record: Type,
    pub checksum: Id,
    pub privates: Vec<PrivateVariable>,
    /// A Workgroup array with one element per invocation, and the type of the element.
    pub workgroup: Option<(Id, Type)>,
}

#[derive(Clone)]
pub struct PrivateVariable {
    pub id: Id,
    pub ty: Type,
    pub has_initializer: bool,
}

impl Globals {
    pub fn declare(module: &mut Declarations, random: &mut Random) -> Self {
        let invocations = random.pick(&[1, 1, 2, 4, MAX_INVOCATIONS]);
        let widths: Vec<u32> = [8, 16, 64].into_iter().filter(|_| random.percent(25)).collect();
        let palette = types::palette(random, &widths);
        let has_private_parameters = random.percent(20);
        let buffer_class = if random.percent(25) { Class::Uniform } else { Class::StorageBuffer };
        let record = record_type(random);
        let zero = module.uint(0);
        let invocation_index = module.variable(Class::Input, &UINT.into(), None);
        module.decorate(invocation_index, "BuiltIn LocalInvocationIndex");
        let words = Type::array(UINT, BUFFER_WORDS as u32, Some(4));
        let checksums = Type::array(UINT, MAX_INVOCATIONS, Some(4));
        let record_stride = SPACING * record.parts().len() as u32;
        let records = Type::array(&record, MAX_INVOCATIONS, Some(record_stride));
        Self {
            invocations,
            widths,
            has_lines: random.percent(20),
            has_variable_pointers: buffer_class == Class::StorageBuffer && random.percent(15),
            has_private_parameters,
            spec_constants: if random.percent(15) { spec_constants(module) } else { Vec::new() },
            invocation_index,
            buffer_class,
            input: buffer(module, buffer_class, 0, vec![words]),
            output: buffer(module, buffer_class, 1, vec![checksums, records]),
            record,
            checksum: module.variable(Class::Private, &UINT.into(), Some(zero)),
            privates: (0..random.below(4))
                .map(|_| private_variable(module, random, &palette, has_private_parameters))
                .collect(),
            workgroup: random.percent(35).then(|| {
                let element = random.pick(&palette);
                let array = Type::array(&element, invocations, None);
                (module.variable(Class::Workgroup, &array, None), element)
            }),
            palette,
        }
    }

    pub fn header(&self) -> String {
        let mut text = "; Version: 1.3\nOpCapability Shader\n".to_owned();
        text.extend(self.widths.iter().map(|width| format!("OpCapability Int{width}\n")));
        if self.has_variable_pointers {
            text += "OpCapability VariablePointersStorageBuffer\n";
        }
        text += "%glsl = OpExtInstImport \"GLSL.std.450\"\nOpMemoryModel Logical GLSL450\n";
        text += &format!("OpEntryPoint GLCompute %main \"main\" {}\n", self.invocation_index);
        text += &format!("OpExecutionMode %main LocalSize {} 1 1\n", self.invocations);
        if self.has_lines {
            text += "%file = OpString \"generated.comp\"\n";
        }
        text
    }
}

/// It holds only integers, since any bits are a valid integer.
fn record_type(random: &mut Random) -> Type {
    let member = |_| {
        let basic = random.pick(&[UINT, UINT, INT]).with_lanes(random.pick(&[1, 1, 2, 3, 4]));
        if random.percent(40) {
            Type::array(basic, random.between(2, 4), Some(16))
        } else {
            basic.into()
        }
    };
    let members = (0..5).map(member).chain([UINT.into()]).collect();
    Type::Struct { members, spacing: Some(SPACING) }
}

fn buffer(module: &mut Declarations, class: Class, binding: u32, members: Vec<Type>) -> Id {
    let block = Type::Struct { members, spacing: Some(SPACING) };
    let block_id = module.type_id(&block);
    module.decorate(block_id, if class == Class::Uniform { "BufferBlock" } else { "Block" });
    let variable = module.variable(class, &block, None);
    module.decorate(variable, "DescriptorSet 0");
    module.decorate(variable, format!("Binding {binding}"));
    variable
}

fn private_variable(
    module: &mut Declarations,
    random: &mut Random,
    palette: &[Type],
    aliased: bool,
) -> PrivateVariable {
    let ty = random.pick(palette);
    let initializer = random.percent(50).then(|| module.random_constant(random, &ty));
    let id = module.variable(Class::Private, &ty, initializer);
    module.name(id, "private");
    if aliased {
        module.decorate(id, "Aliased");
    }
    PrivateVariable { id, ty, has_initializer: initializer.is_some() }
}

/// Their defaults tempt a folder, and the program stays defined for any other value.
fn spec_constants(module: &mut Declarations) -> Vec<(Id, Type)> {
    let (uint, bool) = (module.type_id(UINT), module.type_id(BOOL));
    let zero = module.define(&format!("OpSpecConstant {uint} 0"));
    let one = module.define(&format!("OpSpecConstant {uint} 1"));
    let flag = module.define(&format!("OpSpecConstantTrue {bool}"));
    for (spec_id, constant) in [zero, one, flag].into_iter().enumerate() {
        module.decorate(constant, format!("SpecId {spec_id}"));
    }
    let sum = module.define(&format!("OpSpecConstantOp {uint} IAdd {zero} {one}"));
    vec![(zero, UINT.into()), (one, UINT.into()), (sum, UINT.into()), (flag, BOOL.into())]
}
