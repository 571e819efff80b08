//! Shorter spellings of image instructions.
//!
//! A constant texel offset is spelled `ConstOffset`, the only kind that Vulkan allows outside
//! a gather. The two mean the same, and stand in the same place among the operands.

use spirv::ImageOperands;
use spvlab_rules::{Expr, Found, Subject, found};

use crate::prelude::*;

rules! {
    CONST_OFFSET = "const-offset": "the offset of {0} is a constant, and so a ConstOffset";
    NO_OPERANDS = "no-image-operands": "{0} has an empty list of image operands, which can be left out";
    IMAGE_OF = "image-of-sampled": "{0} takes {1} back out of a sampled image";
}

pub fn simplify(it: Subject) -> Option<Found> {
    constant_offset(it).or_else(|| without_empty_mask(it))
}

pub fn of_sampled(it: Subject) -> Option<Found> {
    let image = it.operand_of(it.module.operand(it.inst, 0), Op::SampledImage)?;
    // Only a load can be made again in each block that uses the image.
    let is_plain = it.module.op(image) == Op::Load && it.module.is_repeatable(image);
    (is_plain && it.module.ty(image) == it.ty).then(|| found(&IMAGE_OF, image.into()))?
}

fn without_empty_mask(it: Subject) -> Option<Found> {
    let (&mask, kind) = (it.module.words(it.inst).last()?, it.module.kinds(it.inst).last()?);
    let is_empty =
        mask == 0 && !kind.is_id() && !it.module.marks(it.inst).contains(Marks::OTHER_DECORATION);
    let operands = is_empty.then(|| it.module.id_operands(it.inst).map(|(_, id)| Expr::Id(id)))?;
    found(&NO_OPERANDS, Expr::Op(it.ty, it.op, operands.collect()))
}

fn constant_offset(it: Subject) -> Option<Found> {
    let module = it.module;
    let OffsetOperand { position, mask_position, .. } =
        module.offset_operand(it.inst).filter(|found| found.kind == ImageOperands::OFFSET)?;
    let offset = module.operand(it.inst, position);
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
