//! Leaves out of naga's SPIR-V what Vulkan forbids, and what only repeats the source.

use spvlab_grammar::spirv::{Decoration, StorageClass};
use spvlab_ir::{Inst, InstMap, Module, Op, Section};

pub fn tidy(module: &Module) -> Vec<u32> {
    let needs_layout = types_in_buffers(module);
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

fn types_in_buffers(module: &Module) -> InstMap<bool> {
    use StorageClass::{PushConstant, StorageBuffer, Uniform};
    let points_into_buffer = |inst: Inst| {
        module.op(inst) == Op::TypePointer
            && matches!(
                StorageClass::from_u32(module.words(inst)[0]),
                Some(PushConstant | StorageBuffer | Uniform)
            )
    };
    let mut is_in_buffer = InstMap::new(module);
    // Backward, since a type comes after its parts.
    for inst in Vec::from_iter(module.section(Section::Globals)).into_iter().rev() {
        if is_in_buffer[inst] || points_into_buffer(inst) {
            module.id_operands(inst).for_each(|(_, part)| is_in_buffer[part] = true);
        }
    }
    is_in_buffer
}
