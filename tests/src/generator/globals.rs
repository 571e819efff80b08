//! What a module decides once: its types and its global variables.
//!
//! Each module leaves some things out, so that the others are dense in it.

use super::Generator;
use super::buffers::{Buffers, record_type};
use super::declarations::{Declarations, Id, spaced};
use super::features::Features;
use super::pointers::pointer_types;
use super::random::Random;
use super::stages::Interface;
use super::textures::Texture;
use super::types::{self, BOOL, Class, Type, UINT};
use crate::Stage;
use crate::lavapipe::{HEIGHT, NARROW_SUBGROUP, WIDTH};

pub const MAX_INVOCATIONS: u32 = WIDTH * HEIGHT;

pub struct Globals {
    pub invocations: u32,
    pub widths: Vec<u32>,
    pub palette: Vec<Type>,
    pub has_lines: bool,
    /// Whether it selects between pointers to words of its record, even if it is plain.
    pub has_variable_pointers: bool,
    /// Whether functions take pointers to Private variables, which are then all Aliased.
    pub has_private_parameters: bool,
    pub spec_constants: Vec<(Id, Type)>,

    pub interface: Interface,
    pub buffers: Buffers,
    pub texture: Option<Texture>,
    pub pointer_types: Vec<Type>,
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
    pub fn declare(module: &mut Declarations, random: &mut Random, features: &Features) -> Self {
        let is_compute = features.stage == Stage::Compute;
        let invocations = match is_compute {
            true if features.uses_subgroups() => NARROW_SUBGROUP,
            true => random.pick(&[1, 1, 2, 4, MAX_INVOCATIONS]),
            false => MAX_INVOCATIONS,
        };
        let mut widths: Vec<u32> = [8, 16, 64].into_iter().filter(|_| random.percent(25)).collect();
        widths.retain(|&width| Some(width) != features.storage_only);
        let palette = types::palette(random, &widths);
        let has_private_parameters = random.percent(20);
        let is_buffer_block = random.percent(25) && features.allows_buffer_blocks();
        let class = if is_buffer_block { Class::Uniform } else { Class::StorageBuffer };
        let record = record_type(random);
        let zero = module.uint(0);
        let interface = Interface::declare(module, features);
        let has_lines = random.percent(20);
        let has_variable_pointers = !is_buffer_block && random.percent(15);
        let spec_constants = if random.percent(15) { spec_constants(module) } else { Vec::new() };
        let buffers = Buffers::declare(module, random, features, class, record);
        let checksum = module.variable(Class::Private, &UINT.into(), Some(zero));
        let privates = (0..random.below(4))
            .map(|_| private_variable(module, random, &palette, has_private_parameters))
            .collect();
        let workgroup = (is_compute && random.percent(35)).then(|| {
            let element = random.pick(&palette);
            let array = Type::array(&element, invocations, None);
            (module.variable(Class::Workgroup, &array, None), element)
        });
        let element = workgroup.as_ref().map(|(_, element)| element);
        Self {
            invocations,
            widths,
            palette,
            has_lines,
            has_variable_pointers,
            has_private_parameters,
            spec_constants,
            interface,
            texture: features.texture.then(|| Texture::declare(module, random)),
            pointer_types: pointer_types(module, random, features, &buffers, element),
            buffers,
            checksum,
            privates,
            workgroup,
        }
    }
}

impl Generator {
    /// All that precedes the names.
    pub(super) fn header(&self) -> String {
        let (features, globals) = (&self.features, &self.globals);
        let mut text = format!("; Version: 1.{}\nOpCapability Shader\n", features.minor_version);
        text.extend(globals.widths.iter().map(|width| format!("OpCapability Int{width}\n")));
        if globals.has_variable_pointers {
            text += "OpCapability VariablePointersStorageBuffer\n";
        }
        text.extend(features.capabilities().iter().map(|name| format!("OpCapability {name}\n")));
        text.extend(features.extensions().iter().map(|name| format!("OpExtension \"{name}\"\n")));
        let addressing =
            if features.physical_pointers { "PhysicalStorageBuffer64" } else { "Logical" };
        text += &format!(
            "%glsl = OpExtInstImport \"GLSL.std.450\"\nOpMemoryModel {addressing} GLSL450\n"
        );

        let (model, mode) = match features.stage {
            Stage::Compute => ("GLCompute", Some(format!("LocalSize {} 1 1", globals.invocations))),
            Stage::Vertex => ("Vertex", None),
            Stage::Fragment => ("Fragment", Some("OriginUpperLeft".to_owned())),
        };
        let listed = self.module.globals.iter().filter(|(_, class)| {
            features.minor_version >= 4 || matches!(class, Class::Input | Class::Output)
        });
        text += &format!("OpEntryPoint {model} %main \"main\"{}\n", spaced(listed.map(|it| it.0)));
        let modes = [
            mode.as_deref(),
            features.writes_depth.then_some("DepthReplacing"),
            features.subgroups.then_some("MaximallyReconvergesKHR"),
        ];
        text.extend(modes.iter().flatten().map(|mode| format!("OpExecutionMode %main {mode}\n")));
        if globals.has_lines {
            text += "%file = OpString \"generated.comp\"\n";
        }
        text
    }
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
