//! Leaves out of naga's SPIR-V what Vulkan forbids, and what only repeats the source.

use spvlab_grammar::spirv::{Decoration, StorageClass};
use spvlab_ir::{Inst, InstMap, Module, Op, Section};

pub const BUFFER_CLASSES: &[StorageClass] =
    &[StorageClass::PushConstant, StorageClass::StorageBuffer, StorageClass::Uniform];

pub fn tidy(module: &Module) -> Vec<u32> {
    let needs_layout = types_reached_from(module, BUFFER_CLASSES);
    let is_surplus = |inst| {
        let decoration =
            module.as_decoration(inst).and_then(|it| Decoration::from_u32(it.decoration));
        let is_layout = matches!(
            decoration,
            Some(
                Decoration::ArrayStride
                    | Decoration::Offset
                    | Decoration::MatrixStride
                    | Decoration::ColMajor
            )
        );
        // naga lays out every type, and Vulkan allows no layout in workgroup memory.
        is_layout && !needs_layout[module.operand(inst, 0)]
            || matches!(module.op(inst), Op::Source | Op::SourceContinued)
    };
    let mut words = module.header().to_words().to_vec();
    module
        .all_insts()
        .filter(|&inst| !is_surplus(inst))
        .for_each(|it| module.encode(it, &mut words));
    words
}

/// What pointers of these classes point to, with all its parts.
pub fn types_reached_from(module: &Module, classes: &[StorageClass]) -> InstMap<bool> {
    let is_root = |inst: Inst| {
        module.op(inst) == Op::TypePointer
            && classes.iter().any(|&class| class as u32 == module.words(inst)[0])
    };
    let mut is_reached = InstMap::new(module);
    // Backward, since a type comes after its parts.
    for inst in Vec::from_iter(module.section(Section::Globals)).into_iter().rev() {
        if is_reached[inst] || is_root(inst) {
            module.id_operands(inst).for_each(|(_, part)| is_reached[part] = true);
        }
    }
    is_reached
}
