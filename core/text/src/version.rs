//! The lowest SPIR-V version that a module's contents need.
//!
//! Lowest is also safest: 1.4 removed `BufferBlock` and began to require that entry points list
//! every global, so text written for an early version is often invalid under a later one.

use rustc_hash::{FxHashMap, FxHashSet};
use spvlab_grammar::spirv::{Capability, Decoration, ExecutionModel, Op, StorageClass};
use spvlab_grammar::{ExtSet, Kind, Raw, Requirements, Version};
use spvlab_grammar::{classify, decode_string, extension_version, instructions};

use crate::types::Types;

/// Malformed instructions are passed over, for whoever reads the module to report.
pub fn lowest_version(words: &[u32]) -> Version {
    let raws = || instructions(words).flatten();
    let mut module = Module::default();
    raws().for_each(|raw| module.observe(raw));

    let mut kinds = Vec::new();
    let needs = raws().filter_map(|raw| {
        kinds.clear();
        classify(&raw, &module.types, &mut kinds).ok()?;
        module.by_grammar(&raw, &kinds).max(module.by_rule(&raw, &kinds))
    });
    Version::new(1, needs.max().unwrap_or(0))
}

/// Methods answer with the minor number of the version that is needed, if any is.
#[derive(Default)]
struct Module<'a> {
    types: Types,
    definitions: FxHashMap<u32, Raw<'a>>,
    extensions: FxHashSet<String>,
    capabilities: FxHashSet<u32>,
    has_stage_without_workgroups: bool,
}

impl<'a> Module<'a> {
    fn observe(&mut self, raw: Raw<'a>) {
        self.types.observe(&raw);
        match raw.spec.map(|spec| spec.op) {
            Some(Op::Extension) => self.extensions.extend([decode_string(raw.operands)]),
            Some(Op::Capability) => self.capabilities.extend(raw.operands),
            Some(Op::EntryPoint) => {
                use ExecutionModel::{GLCompute, Kernel, MeshNV, TaskNV, TessellationControl};
                let model = raw.operands.first().copied().and_then(ExecutionModel::from_u32);
                self.has_stage_without_workgroups |= !matches!(
                    model,
                    Some(TessellationControl | GLCompute | Kernel | MeshNV | TaskNV)
                );
            }
            _ if raw.result != 0 => self.definitions.extend([(raw.result, raw)]),
            _ => {}
        }
    }

    fn by_grammar(&self, raw: &Raw, kinds: &[Kind]) -> Option<u8> {
        let enumerated = kinds.iter().zip(raw.operands).filter(|(kind, _)| kind.is_enumerated());
        let enumerants = enumerated.flat_map(|(kind, &word)| kind.enumerants_in(word).flatten());
        let operands =
            enumerants.filter_map(|enumerant| self.unless_extended(enumerant.requirements));

        // An instruction that names no extension comes early with its capability, if that does.
        let own = raw.spec?.requirements;
        let comes_early = |&capability: &Capability| {
            let enumerant = Kind::Capability.enumerant(capability as u32);
            enumerant.is_some_and(|it| {
                it.requirements.first == own.first && self.extends(it.requirements)
            })
        };
        let opcode =
            self.unless_extended(own).filter(|_| !own.capabilities.iter().any(comes_early));
        operands.chain(opcode).max()
    }

    fn unless_extended(&self, requirements: &Requirements) -> Option<u8> {
        let minor = requirements.first?.minor;
        (minor > 0 && !self.extends(requirements)).then_some(minor)
    }

    fn extends(&self, requirements: &Requirements) -> bool {
        requirements.extensions.iter().any(|&name| self.extensions.contains(name))
    }

    /// What later versions allow of instructions that were there before.
    fn by_rule(&self, raw: &Raw, kinds: &[Kind]) -> Option<u8> {
        let lacks = |extension: &str| !self.extensions.contains(extension);
        match (raw.spec?.op, raw.operands) {
            (Op::Extension, name) => Some(extension_version(&decode_string(name)).minor),
            (Op::EntryPoint, operands) => {
                let interface = operands.iter().zip(kinds).skip(2).filter(|it| it.1.is_id());
                let mut classes = interface.filter_map(|(&id, _)| self.storage_class(id));
                classes
                    .any(|it| !matches!(it, StorageClass::Input | StorageClass::Output))
                    .then_some(4)
            }
            (Op::ControlBarrier, _) => self.has_stage_without_workgroups.then_some(3),
            (Op::Select, &[condition, ..]) => match self.op(raw.result_type)? {
                Op::TypeStruct | Op::TypeArray | Op::TypeMatrix => Some(4),
                Op::TypeVector => (self.type_op(condition)? == Op::TypeBool).then_some(4),
                _ => None,
            },
            (Op::CopyMemory | Op::CopyMemorySized, _) => {
                (kinds.iter().filter(|&&kind| kind == Kind::MemoryAccess).count() > 1).then_some(4)
            }
            (Op::Decorate, &[target, decoration])
                if decoration == Decoration::NonWritable as u32 =>
            {
                let class = self.storage_class(target)?;
                matches!(class, StorageClass::Function | StorageClass::Private).then_some(4)
            }
            (Op::SpecConstantOp, &[operation, ..]) if operation == Op::UConvert as u32 => {
                let is_kernel = self.capabilities.contains(&(Capability::Kernel as u32));
                (!is_kernel && lacks("SPV_AMD_gpu_shader_int16")).then_some(4)
            }
            (Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast, &[_, _, lane]) => {
                let name = self.definitions.get(&lane)?.spec?.name;
                (!name.starts_with("OpConstant") && !name.starts_with("OpSpecConstant"))
                    .then_some(5)
            }
            (Op::Bitcast, &[value]) => {
                let types = [self.op(raw.result_type)?, self.type_op(value)?];
                let is_new = types.contains(&Op::TypePointer) && types.contains(&Op::TypeVector);
                (is_new && lacks("SPV_KHR_physical_storage_buffer")).then_some(5)
            }
            (Op::ExtInstImport, name) => {
                let is_non_semantic = ExtSet::from_name(&decode_string(name)).is_non_semantic();
                (is_non_semantic && lacks("SPV_KHR_non_semantic_info")).then_some(6)
            }
            _ => None,
        }
    }

    fn op(&self, id: u32) -> Option<Op> {
        Some(self.definitions.get(&id)?.spec?.op)
    }

    fn type_op(&self, value: u32) -> Option<Op> {
        self.op(self.definitions.get(&value)?.result_type)
    }

    fn storage_class(&self, variable: u32) -> Option<StorageClass> {
        let is_variable = matches!(self.op(variable)?, Op::Variable | Op::UntypedVariableKHR);
        StorageClass::from_u32(
            *self.definitions[&variable].operands.first().filter(|_| is_variable)?,
        )
    }
}
