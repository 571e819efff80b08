//! What a program may use beyond plain compute code, and what that asks of its header.
//!
//! Each program has only a few of these features, so that they are dense in it.

use super::random::Random;
use crate::{Bindings, Stage};

#[derive(Clone, Copy, Debug)]
pub struct Features {
    /// Of SPIR-V 1.
    pub minor_version: u32,
    pub stage: Stage,
    pub bindings: Bindings,
    /// Otherwise the results show only in the attachments.
    pub writes_buffers: bool,
    /// Whether a buffer may say that it is Aliased, Restrict or NonWritable.
    pub qualifiers: bool,
    /// Branches that all invocations take together, and one-trip constructs around a return.
    pub more_constructs: bool,
    /// Operations whose results depend on who runs them, under maximal reconvergence.
    pub subgroups: bool,
    pub waterfalls: bool,
    /// A width of integers that may be loaded, copied, converted and stored, and nothing else.
    pub storage_only: Option<u32>,
    /// Logical pointers in phis, variables, parameters and results.
    pub variable_pointers: bool,
    pub physical_pointers: bool,
    pub texture: bool,
    pub discard: Option<Discard>,
    pub writes_depth: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Discard {
    Kill,
    Terminate,
    Demote,
}

impl Discard {
    pub(super) fn ends_invocation(self) -> bool {
        self != Self::Demote
    }
}

impl Features {
    pub const PLAIN: Self = Self {
        minor_version: 3,
        stage: Stage::Compute,
        bindings: Bindings::Separate,
        writes_buffers: true,
        qualifiers: false,
        more_constructs: false,
        subgroups: false,
        waterfalls: false,
        storage_only: None,
        variable_pointers: false,
        physical_pointers: false,
        texture: false,
        discard: None,
        writes_depth: false,
    };

    pub(super) fn choose(random: &mut Random) -> Self {
        use Bindings::*;
        let stage = match random.below(20) {
            0..15 => Stage::Compute,
            15 | 16 => Stage::Vertex,
            _ => Stage::Fragment,
        };
        let (is_compute, is_fragment) = (stage == Stage::Compute, stage == Stage::Fragment);
        // A driver may run a vertex any number of times.
        let writes_buffers = is_compute || is_fragment && random.percent(50);
        let discards = [Discard::Kill, Discard::Terminate, Discard::Demote, Discard::Demote];
        let discard = (is_fragment && random.percent(65)).then(|| random.pick(&discards));
        // See `touch_each_descriptor`, which can't help with one that is chosen at run time.
        let may_choose_memory = !discard.is_some_and(Discard::ends_invocation);
        let ways = [Separate, Separate, Separate, SameBuffer, Array, UniformArray];
        let bindings = random.pick(&ways[..if may_choose_memory { 6 } else { 4 }]);
        // Only in a compute shader is it known which invocations share a subgroup.
        let subgroups = is_compute && random.percent(25);
        let waterfalls =
            is_compute && matches!(bindings, Array | UniformArray) && random.percent(70);
        let versions = [3, 3, 4, 5, 6, 6, 0];
        Self {
            minor_version: random.pick(&versions[..if subgroups || waterfalls { 6 } else { 7 }]),
            stage,
            bindings,
            writes_buffers,
            qualifiers: true,
            more_constructs: true,
            subgroups,
            waterfalls,
            storage_only: (writes_buffers && random.percent(22)).then(|| random.pick(&[8, 16])),
            variable_pointers: writes_buffers && may_choose_memory && random.percent(22),
            physical_pointers: writes_buffers && may_choose_memory && random.percent(20),
            texture: !is_compute && random.percent(60),
            discard,
            writes_depth: is_fragment && random.percent(40),
        }
    }

    /// The oldest Vulkan that takes the version.
    pub fn target_env(&self) -> &'static str {
        crate::vulkan_for(self.minor_version)
    }

    pub fn has_descriptor_array(&self) -> bool {
        matches!(self.bindings, Bindings::Array | Bindings::UniformArray)
    }

    /// Whether memory that is written can be reached through two descriptors, or by its address.
    pub fn has_overlap(&self) -> bool {
        let is_bound_twice = matches!(self.bindings, Bindings::SameBuffer | Bindings::Array);
        self.writes_buffers && is_bound_twice || self.physical_pointers
    }

    pub(super) fn uses_subgroups(&self) -> bool {
        self.subgroups || self.waterfalls
    }

    /// Whether storage buffers may have the Uniform class, as before SPIR-V 1.3.
    pub(super) fn allows_buffer_blocks(&self) -> bool {
        self.minor_version < 4
            && self.storage_only.is_none()
            && !self.variable_pointers
            && !self.physical_pointers
    }

    /// Whether a conditional branch may have one block as both its targets.
    pub(super) fn allows_equal_targets(&self) -> bool {
        self.minor_version < 6 && !self.subgroups
    }

    pub(super) fn capabilities(&self) -> Vec<&'static str> {
        let (is_storage, is_uniform) =
            (self.bindings == Bindings::Array, self.bindings == Bindings::UniformArray);
        let needs = [
            (is_storage, "StorageBufferArrayDynamicIndexing"),
            (is_storage, "StorageBufferArrayNonUniformIndexing"),
            (is_uniform, "UniformBufferArrayDynamicIndexing"),
            (is_uniform, "UniformBufferArrayNonUniformIndexing"),
            (self.has_descriptor_array(), "ShaderNonUniform"),
            (self.uses_subgroups(), "GroupNonUniformBallot"),
            (self.subgroups, "GroupNonUniformVote"),
            (self.subgroups, "GroupNonUniformArithmetic"),
            (self.subgroups, "GroupNonUniformShuffle"),
            (self.storage_only == Some(8), "StorageBuffer8BitAccess"),
            (self.storage_only == Some(16), "StorageBuffer16BitAccess"),
            (self.variable_pointers, "VariablePointers"),
            (self.physical_pointers, "PhysicalStorageBufferAddresses"),
            (self.stage == Stage::Fragment, "DerivativeControl"),
            (self.discard == Some(Discard::Demote), "DemoteToHelperInvocation"),
        ];
        needs.into_iter().filter_map(|(is_needed, name)| is_needed.then_some(name)).collect()
    }

    pub(super) fn extensions(&self) -> Vec<&'static str> {
        // With the first version that has no need of each.
        let needs = [
            (true, 3, "SPV_KHR_storage_buffer_storage_class"),
            (true, 3, "SPV_KHR_variable_pointers"),
            (self.storage_only == Some(16), 3, "SPV_KHR_16bit_storage"),
            (self.storage_only == Some(8), 5, "SPV_KHR_8bit_storage"),
            (self.has_descriptor_array(), 5, "SPV_EXT_descriptor_indexing"),
            (self.physical_pointers, 5, "SPV_KHR_physical_storage_buffer"),
            (self.discard == Some(Discard::Demote), 6, "SPV_EXT_demote_to_helper_invocation"),
            (self.discard == Some(Discard::Terminate), 6, "SPV_KHR_terminate_invocation"),
            (self.subgroups, u32::MAX, "SPV_KHR_maximal_reconvergence"),
        ];
        let needed =
            needs.into_iter().filter(|&(is_used, core, _)| is_used && self.minor_version < core);
        needed.map(|(.., name)| name).collect()
    }
}
