//! Barriers, derivatives and subgroup operations.

use spvlab_eval::{Lanewise, Operation, Scalar, Shape, float_to_bits, truncate};
use spvlab_ir::Op;
use spvlab_ir::spirv::{GlslStd450Op as Glsl, GroupOperation, Scope};

use super::CollectiveKind::{self, AllEqual, Ballot, Bits, Derivative, Elect, Fold};
use super::{BallotQuery, Collective, Instruction, Lowering, Shuffle, Source, op_name};
use crate::Error;
use crate::compute::Register;
use crate::machine::SUBGROUP_SIZE;

impl Lowering<'_> {
    /// Returns whether the instruction is of this kind.
    pub(super) fn lower_group(&mut self, source: Source) -> Result<bool, Error> {
        if source.op == Op::ControlBarrier {
            let whole_workgroup = self.constant(source.id(0)) != Some(Scope::Subgroup as u64);
            self.program.has_barriers = true;
            self.emit(Instruction::Barrier { whole_workgroup });
            return Ok(true);
        }
        let is_quad_vote =
            matches!(source.op, Op::GroupNonUniformQuadAllKHR | Op::GroupNonUniformQuadAnyKHR);
        let has_scope = op_name(source.op).starts_with("OpGroupNonUniform") && !is_quad_vote;
        let mut source = source.skip(has_scope.into());
        let mut operation = Some(GroupOperation::Reduce);
        if has_scope && source.kinds.first().is_some_and(|kind| !kind.is_id()) {
            operation = GroupOperation::from_u32(source.words[0]);
            source = source.skip(1);
        }
        // Partitions are left to be opaque.
        let operation = operation.filter(|&operation| operation <= GroupOperation::ClusteredReduce);
        let Some(kind) = operation.and_then(|operation| self.group_kind(source, operation)) else {
            return Ok(false);
        };
        let result = self.register(source.inst)?;
        let value = match kind {
            Elect => Register::default(),
            Ballot => self.sized(source.id(0), 1)?,
            AllEqual(_) => self.register(source.id(0))?,
            Bits(_) => self.sized(source.id(0), 4)?,
            _ => self.sized(source.id(0), result.len)?,
        };
        let selector = source.id(1).some().map(|selector| self.slot(selector)).transpose()?;
        self.collective(Collective { kind, result, value, selector });
        Ok(true)
    }

    pub(super) fn collective(&mut self, collective: Collective) {
        self.program.interleaves = true;
        self.emit(Instruction::Collective(Box::new(collective)));
    }

    fn group_kind(&self, source: Source, operation: GroupOperation) -> Option<CollectiveKind> {
        let scalar = self.shape(source.id(0)).map(|shape| shape.scalar);
        let cluster = |position| {
            let size = self.constant(source.id(position)).unwrap_or(u64::MAX);
            (size.clamp(1, SUBGROUP_SIZE.into()) as u32).next_power_of_two()
        };
        let derivative = |axes, is_fine| match scalar? {
            Scalar::Float(width) => Some(Derivative { axes, is_fine, width }),
            _ => None,
        };
        let shuffle = |shuffle| Some(CollectiveKind::Shuffle(shuffle));
        match source.op {
            Op::DPdx | Op::DPdxFine => derivative([true, false], true),
            Op::DPdy | Op::DPdyFine => derivative([false, true], true),
            Op::Fwidth | Op::FwidthFine => derivative([true, true], true),
            Op::DPdxCoarse => derivative([true, false], false),
            Op::DPdyCoarse => derivative([false, true], false),
            Op::FwidthCoarse => derivative([true, true], false),
            Op::GroupNonUniformElect => Some(Elect),
            Op::GroupNonUniformBallot | Op::SubgroupBallotKHR => Some(Ballot),
            Op::GroupNonUniformAllEqual | Op::SubgroupAllEqualKHR => scalar.map(AllEqual),
            Op::GroupNonUniformInverseBallot => Some(Bits(BallotQuery::Own)),
            Op::GroupNonUniformBallotBitExtract => Some(Bits(BallotQuery::At)),
            Op::GroupNonUniformBallotBitCount => Some(Bits(BallotQuery::Count(operation))),
            Op::GroupNonUniformBallotFindLSB => Some(Bits(BallotQuery::Lowest)),
            Op::GroupNonUniformBallotFindMSB => Some(Bits(BallotQuery::Highest)),
            Op::GroupNonUniformBroadcastFirst | Op::SubgroupFirstInvocationKHR => {
                shuffle(Shuffle::First)
            }
            Op::GroupNonUniformBroadcast
            | Op::GroupNonUniformShuffle
            | Op::SubgroupReadInvocationKHR => shuffle(Shuffle::At),
            Op::GroupNonUniformShuffleXor => shuffle(Shuffle::Xor),
            Op::GroupNonUniformShuffleUp => shuffle(Shuffle::Up),
            Op::GroupNonUniformShuffleDown => shuffle(Shuffle::Down),
            Op::GroupNonUniformRotateKHR => shuffle(Shuffle::Rotate { cluster: cluster(2) }),
            Op::GroupNonUniformQuadBroadcast => shuffle(Shuffle::QuadAt),
            Op::GroupNonUniformQuadSwap => shuffle(Shuffle::QuadSwap),
            Op::GroupNonUniformQuadAllKHR => fold(Op::GroupNonUniformAll, scalar?, operation, 4),
            Op::GroupNonUniformQuadAnyKHR => fold(Op::GroupNonUniformAny, scalar?, operation, 4),
            op => fold(op, scalar?, operation, cluster(1)),
        }
    }
}

fn fold(op: Op, scalar: Scalar, operation: GroupOperation, cluster: u32) -> Option<CollectiveKind> {
    use Operation::{Core, Glsl as Extended};
    let width = scalar.width();
    let (ones, float) = (truncate(u64::MAX, width), |value| float_to_bits(value, width));
    let (combine, identity) = match op {
        Op::GroupNonUniformIAdd => (Core(Op::IAdd), 0),
        Op::GroupNonUniformFAdd => (Core(Op::FAdd), 0),
        Op::GroupNonUniformIMul => (Core(Op::IMul), 1),
        Op::GroupNonUniformFMul => (Core(Op::FMul), float(1.0)),
        Op::GroupNonUniformSMin => (Extended(Glsl::SMin), ones >> 1),
        Op::GroupNonUniformUMin => (Extended(Glsl::UMin), ones),
        Op::GroupNonUniformFMin => (Extended(Glsl::NMin), float(f64::INFINITY)),
        Op::GroupNonUniformSMax => (Extended(Glsl::SMax), 1 << (width - 1)),
        Op::GroupNonUniformUMax => (Extended(Glsl::UMax), 0),
        Op::GroupNonUniformFMax => (Extended(Glsl::NMax), float(f64::NEG_INFINITY)),
        Op::GroupNonUniformBitwiseAnd => (Core(Op::BitwiseAnd), ones),
        Op::GroupNonUniformBitwiseOr => (Core(Op::BitwiseOr), 0),
        Op::GroupNonUniformBitwiseXor => (Core(Op::BitwiseXor), 0),
        Op::GroupNonUniformLogicalAnd | Op::GroupNonUniformAll | Op::SubgroupAllKHR => {
            (Core(Op::LogicalAnd), 1)
        }
        Op::GroupNonUniformLogicalOr | Op::GroupNonUniformAny | Op::SubgroupAnyKHR => {
            (Core(Op::LogicalOr), 0)
        }
        Op::GroupNonUniformLogicalXor => (Core(Op::LogicalNotEqual), 0),
        _ => return None,
    };
    let shape = Shape::scalar(scalar);
    let function = Lanewise::new(combine, shape, [shape; 2].into_iter())?;
    Some(Fold { function, identity, operation, cluster })
}
