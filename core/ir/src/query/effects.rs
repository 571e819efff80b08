//! What an instruction does besides giving its result: the one place that says what is safe.
//!
//! Anything not listed here is `Opaque`, so a new extension costs optimization, never correctness.

use crate::spirv::{GlslStd450Op, ImageOperands, OpenclStd100Op, StorageClass};
use crate::{ExtSet, Inst, Kind, Marks, Module, Op, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The result depends on the operands alone.
    Pure,
    /// The result also depends on the neighbours in the quad, so on the block that it is in.
    Derivative,
    /// The result depends on state or on other invocations, but nothing changes.
    Observes,
    /// Reads memory through its pointer operands.
    Reads,
    /// Writes through `pointer`, may read through any pointer operand, and does nothing else.
    Writes { pointer: Inst },
    /// Whatever the callee does.
    Call,
    /// Must stay, but changes no memory that a pointer can reach.
    Output,
    /// A variable, phi, label, merge declaration or terminator.
    Structure,
    /// Must stay. May read and write through its pointer operands, and any memory that is not
    /// private to the invocation: barriers, atomics, volatile accesses, and the unknown.
    Opaque,
}

impl Module {
    #[inline]
    pub fn effect(&self, inst: Inst) -> Effect {
        let op = self.op(inst);
        if is_arithmetic(op) { Effect::Pure } else { self.other_effect(inst, op) }
    }

    fn other_effect(&self, inst: Inst, op: Op) -> Effect {
        match op {
            Op::Load if self.is_plain_access(inst) && !self.is_volatile(self.operand(inst, 0)) => {
                Effect::Reads
            }
            Op::Store | Op::CopyMemory => {
                let pointer = self.operand(inst, 0);
                let is_volatile = self.is_volatile(pointer)
                    || op == Op::CopyMemory && self.is_volatile(self.operand(inst, 1));
                let is_plain = self.is_plain_access(inst) && !is_volatile;
                if is_plain { Effect::Writes { pointer } } else { Effect::Opaque }
            }
            Op::FunctionCall => Effect::Call,
            Op::ExtInst => self.extended_effect(inst),
            Op::ImageRead | Op::ImageSparseRead if !self.is_volatile_texel_read(inst) => {
                Effect::Observes
            }
            Op::Variable | Op::Phi | Op::Label | Op::SelectionMerge | Op::LoopMerge => {
                Effect::Structure
            }
            _ if is_otherwise_pure(op) => Effect::Pure,
            _ if self.is_terminator(inst) => Effect::Structure,
            _ if is_derivative(op) => Effect::Derivative,
            _ if only_observes(op) => Effect::Observes,
            Op::Nop | Op::DemoteToHelperInvocation | Op::AssumeTrueKHR => Effect::Output,
            _ => Effect::Opaque,
        }
    }

    fn extended_effect(&self, inst: Inst) -> Effect {
        use GlslStd450Op::*;
        let takes_pointer = || self.id_operands(inst).any(|(_, id)| self.is_pointer(id));
        match (self.view(inst), self.ext_inst(inst)) {
            (View::Glsl { op: Modf | Frexp, arguments: &[_, pointer] }, _) => {
                if self.is_volatile(pointer) { Effect::Opaque } else { Effect::Writes { pointer } }
            }
            (
                View::Glsl {
                    op: InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset,
                    ..
                },
                _,
            ) => Effect::Derivative,
            (View::Glsl { .. }, _) | (_, Some((ExtSet::AmdTrinaryMinmax, _))) => Effect::Pure,
            (_, Some((ExtSet::OpenClStd, number))) if number != OpenclStd100Op::printf as u32 => {
                if takes_pointer() {
                    Effect::Opaque
                } else {
                    Effect::Pure
                }
            }
            (_, Some((set, _))) if set.is_non_semantic() && !takes_pointer() => Effect::Output,
            _ => Effect::Opaque,
        }
    }

    /// Whether an instruction may go when nothing uses its result.
    #[inline]
    pub fn is_removable(&self, inst: Inst) -> bool {
        matches!(self.op(inst), Op::Phi | Op::Variable)
            || matches!(
                self.effect(inst),
                Effect::Pure | Effect::Derivative | Effect::Observes | Effect::Reads
            )
    }

    /// Whether an instruction gives the same result wherever in its function it runs.
    pub fn is_repeatable(&self, inst: Inst) -> bool {
        match self.effect(inst) {
            Effect::Pure => true,
            Effect::Reads => self.is_read_only(self.operand(inst, 0)),
            _ => false,
        }
    }

    /// Whether an instruction does the same whichever other invocations run it at the same time.
    pub fn is_solitary(&self, inst: Inst) -> bool {
        matches!(
            self.effect(inst),
            Effect::Pure | Effect::Reads | Effect::Writes { .. } | Effect::Structure
        )
    }

    /// Whether each lane of a vector result depends on that lane of the vector operands alone.
    pub fn is_lanewise(&self, inst: Inst) -> bool {
        use GlslStd450Op::*;
        let op = self.op(inst);
        match self.view(inst) {
            View::Glsl { op, .. } => {
                (Round..=InverseSqrt).contains(&op)
                    || (FMin..=Fma).contains(&op)
                    || (NMin..=NClamp).contains(&op)
            }
            _ => {
                is_between(op, Op::ConvertFToU, Op::QuantizeToF16)
                    || is_between(op, Op::Bitcast, Op::VectorTimesScalar)
                    || is_between(op, Op::IsNan, Op::BitCount)
            }
        }
    }

    /// Whether swapping the two operands changes nothing.
    #[inline]
    pub fn is_commutative(&self, inst: Inst) -> bool {
        use Op::*;
        matches!(
            self.op(inst),
            IAdd | IMul
                | FAdd
                | FMul
                | BitwiseAnd
                | BitwiseOr
                | BitwiseXor
                | LogicalAnd
                | LogicalOr
                | LogicalEqual
                | LogicalNotEqual
                | IEqual
                | INotEqual
                | FOrdEqual
                | FOrdNotEqual
                | FUnordEqual
                | FUnordNotEqual
        )
    }

    /// Whether an instruction may run on a path that did not run it, whatever its operands.
    pub fn is_speculatable(&self, inst: Inst) -> bool {
        let op = self.op(inst);
        let may_fault = match op {
            Op::UDiv | Op::UMod | Op::SDiv | Op::SRem | Op::SMod => {
                let divisor = self.operand(inst, 1);
                let is_signed = !matches!(op, Op::UDiv | Op::UMod);
                self.signed_value(divisor)
                    .is_none_or(|value| value == 0 || is_signed && value == -1)
            }
            Op::VectorExtractDynamic | Op::VectorInsertDynamic => true,
            Op::ConvertFToS | Op::ConvertFToU | Op::ExpectKHR => true,
            // A promise such as `NoSignedWrap` holds only where the instruction stood.
            _ => self.marks(inst).contains(Marks::OTHER_DECORATION),
        };
        let touches_resources =
            || self.id_operands(inst).any(|(_, id)| self.is_pointer(id) || self.is_handle(id));
        self.effect(inst) == Effect::Pure && !may_fault && !touches_resources()
    }

    /// The variable, parameter or computed pointer that access chains and copies lead back to.
    /// The module must have no [`Obstacle`](crate::Obstacle), or they might form a cycle.
    #[inline]
    pub fn base_of(&self, mut pointer: Inst) -> Inst {
        while matches!(self.op(pointer), Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject)
        {
            pointer = self.operand(pointer, 0);
        }
        pointer
    }

    /// The marks of the memory that a pointer leads into.
    #[inline]
    pub fn memory_marks(&self, pointer: Inst) -> Marks {
        let base = self.base_of(pointer);
        self.marks(base) | self.marks(self.pointee(base))
    }

    #[inline]
    pub fn is_volatile(&self, pointer: Inst) -> bool {
        self.has_volatile
            && (self.memory_marks(pointer).contains(Marks::VOLATILE) || {
                // A pointer that was passed or computed may lead into any volatile variable.
                let is_declared = self.op(self.base_of(pointer)) == Op::Variable;
                !is_declared && self.has_volatile_class(pointer)
            })
    }

    /// Whether other invocations may use this memory without a barrier.
    #[inline]
    pub fn is_coherent(&self, pointer: Inst) -> bool {
        // A variable pointer may lead into any buffer or workgroup variable.
        let is_variable_pointer = || {
            use StorageClass::{StorageBuffer, Workgroup};
            self.op(self.base_of(pointer)) != Op::Variable
                && matches!(self.storage_class(pointer), Some(StorageBuffer | Workgroup))
        };
        self.has_coherent
            && (self.memory_marks(pointer).contains(Marks::COHERENT) || is_variable_pointer())
    }

    fn has_volatile_class(&self, pointer: Inst) -> bool {
        self.storage_class(pointer).is_none_or(|class| self.volatile_classes.contains(&class))
    }

    /// Whether nothing can write this memory while the shader runs.
    #[inline]
    pub fn is_read_only(&self, pointer: Inst) -> bool {
        match self.storage_class(pointer) {
            Some(
                StorageClass::Input | StorageClass::UniformConstant | StorageClass::PushConstant,
            ) => true,
            Some(StorageClass::Uniform) => {
                let base = self.base_of(pointer);
                self.op(base) == Op::Variable
                    && !self.memory_marks(base).contains(Marks::BUFFER_BLOCK)
            }
            _ => false,
        }
    }

    fn is_volatile_texel_read(&self, inst: Inst) -> bool {
        let ordering = ImageOperands::VOLATILE_TEXEL | ImageOperands::MAKE_TEXEL_VISIBLE;
        let mask = self.words(inst).get(2).filter(|_| self.kinds(inst)[2] != Kind::IdRef);
        // The image may have come from a volatile variable by any route.
        mask.is_some_and(|mask| mask & ordering.bits() != 0)
            || self.volatile_classes.contains(&StorageClass::UniformConstant)
    }

    /// Notes the storage classes that hold volatile variables.
    pub(crate) fn find_volatile_classes(&mut self) {
        let pointers = self.all_insts().filter(|&inst| self.is_pointer(inst));
        let volatile = pointers.filter(|&pointer| {
            (self.marks(pointer) | self.marks(self.pointee(pointer))).contains(Marks::VOLATILE)
        });
        let mut classes: Vec<_> = volatile.filter_map(|it| self.storage_class(it)).collect();
        classes.sort_unstable();
        classes.dedup();
        self.volatile_classes = classes;
    }
}

fn is_between(op: Op, first: Op, last: Op) -> bool {
    (first..=last).contains(&op)
}

/// On numbers, composites and pointers: most of any shader.
#[inline]
fn is_arithmetic(op: Op) -> bool {
    // The specification numbers each class of instructions consecutively.
    is_between(op, Op::ConvertFToU, Op::BitCount)
        || is_between(op, Op::VectorExtractDynamic, Op::Transpose)
        || is_between(op, Op::AccessChain, Op::InBoundsPtrAccessChain)
}

#[inline]
fn is_otherwise_pure(op: Op) -> bool {
    is_between(op, Op::ImageQueryFormat, Op::ImageQuerySize)
        || is_between(op, Op::CopyLogical, Op::PtrDiff)
        || is_between(op, Op::SDot, Op::SUDotAccSat)
        || matches!(
            op,
            Op::Undef
                | Op::ImageTexelPointer
                | Op::SampledImage
                | Op::Image
                | Op::ImageSampleExplicitLod
                | Op::ImageSampleDrefExplicitLod
                | Op::ImageSampleProjExplicitLod
                | Op::ImageSampleProjDrefExplicitLod
                | Op::ImageFetch
                | Op::ImageGather
                | Op::ImageDrefGather
                | Op::ImageQueryLevels
                | Op::ImageQuerySamples
                | Op::ImageSparseSampleExplicitLod
                | Op::ImageSparseSampleDrefExplicitLod
                | Op::ImageSparseFetch
                | Op::ImageSparseGather
                | Op::ImageSparseDrefGather
                | Op::ImageSparseTexelsResident
                | Op::SizeOf
                | Op::FmaKHR
                | Op::ExpectKHR
                | Op::CompositeConstructReplicateEXT
                | Op::CooperativeMatrixLengthKHR
                | Op::CooperativeMatrixLengthNV
                | Op::ConvertUToAccelerationStructureKHR
                | Op::UntypedAccessChainKHR
                | Op::UntypedInBoundsAccessChainKHR
                | Op::UntypedPtrAccessChainKHR
                | Op::UntypedInBoundsPtrAccessChainKHR
                | Op::UntypedArrayLengthKHR
                | Op::RawAccessChainNV
        )
}

fn is_derivative(op: Op) -> bool {
    is_between(op, Op::DPdx, Op::FwidthCoarse)
        || matches!(
            op,
            Op::ImageSampleImplicitLod
                | Op::ImageSampleDrefImplicitLod
                | Op::ImageSampleProjImplicitLod
                | Op::ImageSampleProjDrefImplicitLod
                | Op::ImageSparseSampleImplicitLod
                | Op::ImageSparseSampleDrefImplicitLod
                | Op::ImageQueryLod
        )
}

fn only_observes(op: Op) -> bool {
    is_between(op, Op::GroupNonUniformElect, Op::GroupNonUniformQuadSwap)
        || matches!(
            op,
            Op::SubgroupBallotKHR
                | Op::SubgroupFirstInvocationKHR
                | Op::SubgroupAllKHR
                | Op::SubgroupAnyKHR
                | Op::SubgroupAllEqualKHR
                | Op::SubgroupReadInvocationKHR
                | Op::GroupNonUniformRotateKHR
                | Op::GroupNonUniformQuadAllKHR
                | Op::GroupNonUniformQuadAnyKHR
                | Op::IsHelperInvocationEXT
        )
}
