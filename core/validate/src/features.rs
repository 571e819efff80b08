//! What a module declares that it uses.

use std::cell::OnceCell;

use spvlab_grammar::{Capabilities, Kind};
use spvlab_ir::spirv::{AddressingModel, Capability, MemoryModel};
use spvlab_ir::{Module, Op, Section};

pub struct Features {
    capabilities: Capabilities,
    /// Sorted.
    extensions: Vec<String>,
    pub has_unknown_capability: bool,
    is_newer_than_grammar: OnceCell<bool>,
    pub addressing: AddressingModel,
    pub has_vulkan_memory_model: bool,
}

impl Features {
    pub fn new(module: &Module) -> Features {
        // The conditional forms of SPV_INTEL_function_variants start with their condition.
        let start = |inst| usize::from(!matches!(module.op(inst), Op::Capability | Op::Extension));
        let names = module.section(Section::Extensions).map(|it| module.string(it, start(it)));
        let model = module.section(Section::MemoryModel).next().unwrap_or_default();
        let model_word = |position: usize| module.words(model).get(position).copied();
        let mut features = Features {
            capabilities: Capabilities::NONE,
            extensions: names.collect(),
            has_unknown_capability: false,
            is_newer_than_grammar: OnceCell::new(),
            addressing: model_word(0)
                .and_then(AddressingModel::from_u32)
                .unwrap_or(AddressingModel::Logical),
            has_vulkan_memory_model: model_word(1) == Some(MemoryModel::Vulkan as u32),
        };
        features.extensions.sort_unstable();
        features.extensions.dedup();
        for inst in module.section(Section::Capabilities) {
            module.words(inst).get(start(inst)).inspect(|&&word| features.declare(word));
        }
        features
    }

    fn declare(&mut self, capability: u32) {
        let is_known = self.capabilities.declare(capability);
        self.has_unknown_capability |=
            !is_known && (4096..Capabilities::BOUND).contains(&capability);
    }

    #[inline]
    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(capability)
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.binary_search_by(|other| other.as_str().cmp(name)).is_ok()
    }

    /// Whether the module may use an extension, or a revision of one, that the grammar lacks.
    pub fn is_newer_than_grammar(&self) -> bool {
        let is_known = |name: &String| {
            let kinds =
                [Kind::Capability, Kind::Decoration, Kind::StorageClass, Kind::ExecutionMode];
            let mut enumerants = kinds.iter().flat_map(|kind| kind.enumerants());
            let mut instructions = spvlab_grammar::all_instructions().iter();
            enumerants.any(|it| it.requirements.extensions.contains(&name.as_str()))
                || instructions.any(|it| it.requirements.extensions.contains(&name.as_str()))
                || PLAIN_EXTENSIONS.contains(&name.as_str())
        };
        *self.is_newer_than_grammar.get_or_init(|| {
            self.has_unknown_capability && !self.extensions.is_empty()
                || !self.extensions.iter().all(is_known)
        })
    }
}

/// Extensions that bring no opcode or enumerant.
const PLAIN_EXTENSIONS: [&str; 5] = [
    "SPV_KHR_non_semantic_info",
    "SPV_AMD_gcn_shader",
    "SPV_AMD_gpu_shader_half_float",
    "SPV_AMD_gpu_shader_int16",
    "SPV_AMD_shader_trinary_minmax",
];
