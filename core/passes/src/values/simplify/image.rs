//! Texel offsets. A constant one is spelled `ConstOffset`, the only kind that Vulkan allows outside
//! a gather. The two mean the same, and stand in the same place among the operands.

use spirv::ImageOperands;

use super::expr::{Expr, Found, Subject, found};
use crate::prelude::*;

rules! {
    CONST_OFFSET = "const-offset": "the offset of {0} is a constant, and so a ConstOffset";
}

pub struct OffsetOperand {
    /// `Offset`, `ConstOffset` or `ConstOffsets`.
    pub kind: ImageOperands,
    pub position: usize,
    mask_position: usize,
}

#[inline]
pub fn takes_image_operands(op: Op) -> bool {
    (Op::ImageSampleImplicitLod..=Op::ImageWrite).contains(&op)
        || (Op::ImageSparseSampleImplicitLod..=Op::ImageSparseDrefGather).contains(&op)
        || matches!(op, Op::ImageSparseRead | Op::ImageSampleFootprintNV)
}

pub fn offset_operand(module: &Module, inst: Inst) -> Option<OffsetOperand> {
    takes_image_operands(module.op(inst)).then_some(())?;
    let mask_position = module.kinds(inst).iter().position(|kind| !kind.is_id())?;
    let mask = ImageOperands::from_bits_retain(module.words(inst)[mask_position]);
    let kind =
        mask & (ImageOperands::OFFSET | ImageOperands::CONST_OFFSET | ImageOperands::CONST_OFFSETS);
    // Operands follow in the order of their bits.
    let earlier = [(ImageOperands::BIAS, 1), (ImageOperands::LOD, 1), (ImageOperands::GRAD, 2)];
    let skipped: usize = earlier.iter().filter(|it| mask.contains(it.0)).map(|it| it.1).sum();
    let position = mask_position + 1 + skipped;
    (kind.bits().count_ones() == 1 && position < module.words(inst).len())
        .then_some(OffsetOperand { kind, position, mask_position })
}

pub fn simplify(it: Subject) -> Option<Found> {
    let module = it.module;
    let OffsetOperand { position, mask_position, .. } =
        offset_operand(module, it.inst).filter(|found| found.kind == ImageOperands::OFFSET)?;
    let offset = it.operand(position);
    let constant = match module.op(offset) {
        Op::Undef => Expr::Null(module.ty(offset)),
        // A specialization constant will do too.
        op => op.is_constant().then_some(offset.into())?,
    };
    let operands = module.operand_list(it.inst).into_iter().map(|operand| match operand {
        Operand::Id(id) => Expr::Id(id),
        Operand::Literal(word) => Expr::Word(word),
    });
    let mut operands: Vec<Expr> = operands.collect();
    let swap = ImageOperands::OFFSET | ImageOperands::CONST_OFFSET;
    operands[mask_position] = Expr::Word(module.words(it.inst)[mask_position] ^ swap.bits());
    operands[position] = constant;
    found(&CONST_OFFSET, Expr::Op(it.ty, it.op, operands))
}
