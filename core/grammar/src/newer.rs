//! Instructions that are newer than rspirv.
//!
//! They have no [`Op`], so [`instruction`](crate::instruction) does not know them and analyses
//! treat them as they do any unknown opcode. Text needs only their names and layouts.

use spirv::Op;

use crate::{InstructionSpec, Kind, OperandSpec, Quantifier, Raw, Requirements};

const ID: OperandSpec = OperandSpec { kind: Kind::IdRef, quantifier: Quantifier::One };
const WORDS: OperandSpec =
    OperandSpec { kind: Kind::LiteralInteger, quantifier: Quantifier::ZeroOrMore };

static NEWER: [(u16, InstructionSpec); 8] = [
    (5121, layout("OpAbortKHR", false, &[ID, ID])),
    (5147, layout("OpConstantDataKHR", true, &[WORDS])),
    (5148, layout("OpSpecConstantDataKHR", true, &[WORDS])),
    (5158, layout("OpPoisonKHR", true, &[])),
    (5159, layout("OpFreezeKHR", true, &[ID])),
    (6916, layout("OpFDot2MixAcc32VALVE", true, &[ID, ID, ID])),
    (6917, layout("OpFDot2MixAcc16VALVE", true, &[ID, ID, ID])),
    (6918, layout("OpFDot4MixAcc32VALVE", true, &[ID, ID, ID])),
];

/// The opcode and the layout of a newer instruction. The layout's `op` is `OpNop`.
pub fn newer_instruction_named(name: &str) -> Option<(u16, &'static InstructionSpec)> {
    NEWER.iter().find(|(_, spec)| spec.name == name).map(|(opcode, spec)| (*opcode, spec))
}

impl<'a> Raw<'a> {
    /// This instruction with its layout, if it is a newer one. The layout's `op` is `OpNop`.
    #[inline]
    pub fn with_newer_layout(self) -> Raw<'a> {
        if self.spec.is_some() {
            return self;
        }
        let spec = NEWER.iter().find(|newer| newer.0 == self.opcode).map(|newer| &newer.1);
        Raw { spec, ..self }.split_result().unwrap_or(self)
    }
}

const fn layout(
    name: &'static str,
    has_value: bool,
    operands: &'static [OperandSpec],
) -> InstructionSpec {
    InstructionSpec {
        op: Op::Nop,
        name,
        has_type: has_value,
        has_result: has_value,
        operands,
        requirements: &Requirements { capabilities: &[], extensions: &[], first: None, last: None },
        leading_ids: 0,
    }
}
