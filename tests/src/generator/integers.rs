//! Integer expressions, each defined for all operands.

use super::Generator;
use super::declarations::Id;
use super::types::{Basic, Type, UINT};

/// Defined for any operands of the result's width.
pub const ARITHMETIC: &[&str] =
    &["OpIAdd", "OpISub", "OpIMul", "OpBitwiseAnd", "OpBitwiseOr", "OpBitwiseXor"];

pub const COMPARISONS: &[&str] = &[
    "OpIEqual",
    "OpINotEqual",
    "OpULessThan",
    "OpULessThanEqual",
    "OpUGreaterThan",
    "OpUGreaterThanEqual",
    "OpSLessThan",
    "OpSLessThanEqual",
    "OpSGreaterThan",
    "OpSGreaterThanEqual",
];

const SHIFTS: &[&str] = &["OpShiftLeftLogical", "OpShiftRightLogical", "OpShiftRightArithmetic"];

impl Generator {
    pub(super) fn integer_expression(&mut self, ty: Basic) -> Id {
        match self.random.below(20) {
            0..5 => {
                let opcode = self.random.pick(ARITHMETIC);
                let (left, right) = (self.either_sign(ty), self.either_sign(ty));
                self.binary(opcode, ty, left, right)
            }
            5..10 => self.tempting_chain(ty),
            10 => {
                let dividend = self.value(ty);
                self.divide(ty, dividend)
            }
            11 => {
                let base = self.either_sign(ty);
                self.shift(ty, base)
            }
            12 | 13 => self.extended_integer(ty),
            14 | 15 => {
                let source = self.integer_type(ty.lanes);
                let value = self.value(source);
                self.convert(value, source, ty)
            }
            16 if ty.width() == 32 => self.bit_field(ty),
            17 if ty == UINT => self.rounded_float_bits(),
            18 if !ty.is_signed() && ty.width() == 32 => self.with_carry(ty),
            _ => self.repack(ty),
        }
    }

    pub(super) fn integer_comparison(&mut self, result: Basic) -> Id {
        let ty = self.integer_type(result.lanes);
        if self.random.percent(12) {
            return self.test_flag(ty, result);
        }
        let left = self.operand(ty);
        let right = match self.random.below(10) {
            0 => left,
            1 => self.tempting_step(ty, left, left),
            2..5 => self.constant(ty),
            _ => self.either_sign(ty),
        };
        let opcode = self.random.pick(COMPARISONS);
        self.binary(opcode, result, left, right)
    }

    /// Turns a boolean into an integer and back, as compilers do for memory that has no booleans.
    fn test_flag(&mut self, ty: Basic, result: Basic) -> Id {
        let condition = self.value(result);
        let [set, clear, expected] =
            [(); 3].map(|()| self.module.integer(ty, self.random.below(3).into()));
        let flag = self.op("OpSelect", ty, format!("{condition} {set} {clear}"));
        let opcode = self.random.pick(&["OpIEqual", "OpINotEqual", "OpUGreaterThan"]);
        self.binary(opcode, result, flag, expected)
    }

    pub(super) fn integer_type(&mut self, lanes: u32) -> Basic {
        let width = self.random.pick(&[&[32, 32], &self.globals.widths[..]].concat());
        UINT.with_lanes(lanes).as_int(width, self.random.percent(30))
    }

    /// Most operations take their signedness from the opcode, and accept operands of either.
    fn either_sign(&mut self, ty: Basic) -> Id {
        let signed = ty.is_signed() != self.random.percent(10);
        self.value(ty.as_int(ty.width(), signed))
    }

    /// A few steps that form an algebraic identity, or nearly do.
    fn tempting_chain(&mut self, ty: Basic) -> Id {
        let mut result = self.value(ty);
        let recurring = match self.random.below(4) {
            0 => result,
            1 => self.value(ty),
            _ => self.constant(ty),
        };
        for _ in 0..self.random.between(1, 3) {
            result = self.tempting_step(ty, result, recurring);
        }
        result
    }

    fn tempting_step(&mut self, ty: Basic, value: Id, recurring: Id) -> Id {
        let other = match self.random.below(12) {
            0 | 1 => {
                let opcode = self.random.pick(&["OpSNegate", "OpNot"]);
                return self.op(opcode, ty, value.to_string());
            }
            2 => return self.divide(ty, value),
            3 | 4 => return self.shift(ty, value),
            5 | 6 => self.module.integer(ty, self.random.pick(&[0, 1, 2, u64::MAX])),
            7 | 8 => self.constant(ty),
            _ => recurring,
        };
        // Sums and products have the most rules.
        let opcode = self.random.pick_early(ARITHMETIC).expect("the list is not empty");
        let (left, right) = self.random.pick(&[(value, other), (value, other), (other, value)]);
        self.binary(opcode, ty, left, right)
    }

    fn divide(&mut self, ty: Basic, mut dividend: Id) -> Id {
        let opcodes =
            ["OpSDiv", "OpSDiv", "OpSRem", "OpSMod", "OpUDiv", "OpUDiv", "OpUMod", "OpUMod"];
        let opcode = self.random.pick(if ty.is_signed() { &opcodes[..4] } else { &opcodes });
        // Vulkan 1.1 leaves the remainder of negative operands undefined.
        if matches!(opcode, "OpSRem" | "OpSMod") {
            dividend = self.mask(ty, dividend, (1 << (ty.width() - 1)) - 1);
        }
        let divisor = if self.random.percent(60) {
            let size: u64 = self.random.pick(&[1, 2, 2, 3, 4, 7, 16, 127]);
            let negate = size > 1 && opcode.ends_with("Div") && self.random.percent(25);
            self.module.integer(ty, if negate { size.wrapping_neg() } else { size })
        } else {
            let value = self.value(ty);
            let (small, one) = (self.mask(ty, value, 63), self.module.integer(ty, 1));
            self.binary("OpIAdd", ty, small, one)
        };
        self.binary(opcode, ty, dividend, divisor)
    }

    fn shift(&mut self, ty: Basic, base: Id) -> Id {
        let amount_type = if self.random.percent(80) { ty } else { self.integer_type(ty.lanes) };
        let last = u64::from(ty.width() - 1);
        let amount = if self.random.percent(70) {
            self.module.integer(amount_type, self.random.pick(&[0, 1, 1, 2, 4, last / 2 + 1, last]))
        } else {
            let value = self.value(amount_type);
            self.mask(amount_type, value, last)
        };
        let opcode = self.random.pick(SHIFTS);
        self.binary(opcode, ty, base, amount)
    }

    pub(super) fn mask(&mut self, ty: Basic, value: Id, bits: u64) -> Id {
        let bits = self.module.integer(ty, bits);
        self.binary("OpBitwiseAnd", ty, value, bits)
    }

    /// Some value below `limit`.
    pub(super) fn bounded(&mut self, limit: u32) -> Id {
        let value = self.value(UINT);
        if limit.is_power_of_two() {
            return self.mask(UINT, value, (limit - 1).into());
        }
        let limit = self.module.uint(limit);
        self.binary("OpUMod", UINT, value, limit)
    }

    fn extended_integer(&mut self, ty: Basic) -> Id {
        let (first, second) = (self.value(ty), self.value(ty));
        let operands = match self.random.below(8) {
            0 => format!("{} {first}", self.random.pick(&["SAbs", "SSign"])),
            1 if ty.width() == 32 => {
                format!("{} {first}", self.random.pick(&["FindILsb", "FindSMsb", "FindUMsb"]))
            }
            2 => {
                let low = self.random.below(3).into();
                let high = low + self.random.pick(&[0, 1, 100]);
                let (low, high) = (self.module.integer(ty, low), self.module.integer(ty, high));
                format!("{} {first} {low} {high}", self.random.pick(&["UClamp", "SClamp"]))
            }
            _ => {
                format!("{} {first} {second}", self.random.pick(&["UMin", "UMax", "SMin", "SMax"]))
            }
        };
        self.op("OpExtInst", ty, format!("%glsl {operands}"))
    }

    fn bit_field(&mut self, ty: Basic) -> Id {
        let (base, insert) = (self.value(ty), self.value(ty));
        let offset = self.random.pick(&[0, 0, 1, 8, 16, 31]);
        let count = self.random.pick(&[0, 1, 8, 32]).min(32 - offset);
        let field = format!("{} {}", self.module.uint(offset), self.module.uint(count));
        let (opcode, operands) = match self.random.below(5) {
            0 => ("OpBitCount", base.to_string()),
            1 => ("OpBitReverse", base.to_string()),
            2 => ("OpBitFieldInsert", format!("{base} {insert} {field}")),
            3 => ("OpBitFieldSExtract", format!("{base} {field}")),
            _ => ("OpBitFieldUExtract", format!("{base} {field}")),
        };
        self.op(opcode, ty, operands)
    }

    fn with_carry(&mut self, ty: Basic) -> Id {
        let opcode =
            self.random.pick(&["OpIAddCarry", "OpISubBorrow", "OpUMulExtended", "OpSMulExtended"]);
        let (left, right) = (self.value(ty), self.value(ty));
        let pair = Type::Struct { members: vec![ty.into(); 2], spacing: None };
        let pair = self.binary(opcode, pair, left, right);
        let half = self.random.below(2);
        self.op("OpCompositeExtract", ty, format!("{pair} {half}"))
    }

    /// The bits of another integer type of the same size, perhaps with other lanes.
    fn repack(&mut self, ty: Basic) -> Id {
        let other = self.integer_type(1);
        let bits = ty.width() * ty.lanes;
        let lanes = bits / other.width();
        let fits = (1..=4).contains(&lanes) && bits.is_multiple_of(other.width());
        let source =
            if fits { other.with_lanes(lanes) } else { ty.as_int(ty.width(), !ty.is_signed()) };
        let value = self.operand(source);
        self.op("OpBitcast", ty, value.to_string())
    }

    pub(super) fn convert(&mut self, value: Id, from: Basic, to: Basic) -> Id {
        if from.width() == to.width() {
            return self.op("OpBitcast", to, value.to_string());
        }
        let extends_sign = to.is_signed() || self.random.percent(40);
        self.op(if extends_sign { "OpSConvert" } else { "OpUConvert" }, to, value.to_string())
    }
}
