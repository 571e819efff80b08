//! Which global declarations matter only by being used.

use spirv::{BuiltIn, Decoration, ExecutionModel, StorageClass};

use crate::Options;
use crate::prelude::*;

refusals! {
    SETTING = "global-is-setting": "Declaring {culprit} changes how the shader is launched: it sets the workgroup size, or turns on sample shading.";
    LINKED = "global-is-linked": "{culprit} is imported or exported, so another module may count on it.";
    UNKNOWN = "global-is-unknown": "{culprit} has an opcode or a decoration whose effects the pass does not know.";
    pub PRESERVED = "global-is-preserved": "A `--preserve-` option keeps {culprit}.";
    EXTERNAL = "global-is-external": "{culprit} has a storage class that another stage or the API may see, as an output has, whether or not the code uses it.";
}

/// Whether a global may go when nothing uses it.
#[inline]
pub fn check_droppable(module: &Module, inst: Inst, options: Options) -> Result<(), Refusal> {
    use StorageClass::*;
    let op = module.op(inst);
    if op.is_type() {
        return UNKNOWN.when(op == Op::TypeForwardPointer, inst);
    }
    let has = |decoration| module.decoration(inst, decoration).is_some();
    let is_setting = matches!(
        module.built_in(inst),
        Some(BuiltIn::WorkgroupSize | BuiltIn::SampleId | BuiltIn::SamplePosition)
    );
    SETTING.when(is_setting, inst)?;
    LINKED.when(module.marks(inst).contains(Marks::LINKED), inst)?;
    UNKNOWN.when(module.marks(inst).contains(Marks::OPAQUE), inst)?;
    let View::Variable { class, .. } = module.view(inst) else {
        PRESERVED.when(options.preserve_spec_constants && has(Decoration::SpecId), inst)?;
        return UNKNOWN.when(!op.is_constant() && !module.is_undef_or_poison(inst), inst);
    };
    let is_preserved = options.preserve_interface
        && listing_of(module, inst).is_some()
        && !module.is_static_resource(inst)
        || options.preserve_bindings
            && (has(Decoration::Binding) || has(Decoration::DescriptorSet));
    PRESERVED.when(is_preserved, inst)?;
    match class {
        Input => {
            let mut decorations =
                [inst, module.pointee(inst)].into_iter().flat_map(|it| module.decorations(it));
            SETTING.when(decorations.any(|it| it.decoration == Decoration::Sample as u32), inst)
        }
        Private | Workgroup | Uniform | UniformConstant | StorageBuffer | PushConstant => Ok(()),
        // A mesh shader only reads its payload, and declaring one demands a task shader.
        TaskPayloadWorkgroupEXT if !has_task_shader(module) => Ok(()),
        _ => Err(EXTERNAL.at(inst)),
    }
}

fn has_task_shader(module: &Module) -> bool {
    let is_task = |entry_point| module.words(entry_point)[0] == ExecutionModel::TaskEXT as u32;
    module.section(Section::EntryPoints).any(is_task)
}

/// An entry point that has a variable in its interface.
pub fn listing_of(module: &Module, variable: Inst) -> Option<Inst> {
    module.mentions(variable).map(|it| it.user).find(|&it| module.op(it) == Op::EntryPoint)
}
