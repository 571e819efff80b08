//! Float expressions with one right answer.
//!
//! A driver may regroup and fuse float operations, and lose the sign of zero. So every float that
//! is offered to later code is a whole number within `LIMIT`: sums of a few products of those are
//! exact in any order. Rounding is exercised apart, by `rounded_float_bits`.

use super::Generator;
use super::declarations::Id;
use super::types::{Basic, FLOAT, INT, Type, UINT};

const LIMIT: i32 = 255;

const COMPARISONS: &[&str] = &[
    "OpFOrdEqual",
    "OpFOrdNotEqual",
    "OpFOrdLessThan",
    "OpFOrdLessThanEqual",
    "OpFOrdGreaterThan",
    "OpFOrdGreaterThanEqual",
    "OpFUnordEqual",
    "OpFUnordNotEqual",
    "OpFUnordLessThan",
    "OpFUnordLessThanEqual",
    "OpFUnordGreaterThan",
    "OpFUnordGreaterThanEqual",
];

impl Generator {
    pub(super) fn float_expression(&mut self, ty: Basic) -> Id {
        match self.random.below(10) {
            0 | 1 => self.float_from_integer(ty),
            2..5 => self.float_within_limit(ty),
            5..8 => {
                let result = self.float_arithmetic(ty);
                self.bring_within_limit(ty, result, 0.5)
            }
            _ => {
                let result = self.linear_algebra(ty);
                self.bring_within_limit(ty, result, 1.0 / 64.0)
            }
        }
    }

    pub(super) fn float_comparison(&mut self, result: Basic) -> Id {
        let ty = FLOAT.with_lanes(result.lanes);
        let (left, right) = (self.operand(ty), self.value(ty));
        let opcode = self.random.pick(COMPARISONS);
        self.binary(opcode, result, left, right)
    }

    pub(super) fn float_from_integer(&mut self, ty: Basic) -> Id {
        let source = self.random.pick(&[UINT, INT]).with_lanes(ty.lanes);
        let (shift, conversion) = self.random.pick(&[
            ("OpShiftRightArithmetic", "OpConvertSToF"),
            ("OpShiftRightLogical", "OpConvertUToF"),
        ]);
        let (value, amount) = (self.value(source), self.module.integer(source, 24));
        let byte = self.binary(shift, source, value, amount);
        self.op(conversion, ty, byte.to_string())
    }

    /// An operation whose result is no larger than its operands.
    fn float_within_limit(&mut self, ty: Basic) -> Id {
        let (first, second) = (self.value(ty), self.value(ty));
        let first = self.perhaps_negated(ty, first);
        let [zero, one, minus_one] = [0, 1, -1].map(|literal| self.module.splat(ty, literal));
        let (opcode, operands) = self.random.pick(&[
            ("OpFNegate", first.to_string()),
            ("OpFAdd", format!("{first} {zero}")),
            ("OpFSub", format!("{first} {zero}")),
            ("OpFSub", format!("{zero} {first}")),
            ("OpFMul", format!("{one} {first}")),
            ("OpFMul", format!("{first} {minus_one}")),
            ("OpExtInst", format!("%glsl FAbs {first}")),
            ("OpExtInst", format!("%glsl FSign {first}")),
            ("OpExtInst", format!("%glsl FMin {first} {second}")),
            ("OpExtInst", format!("%glsl FMax {first} {second}")),
            ("OpExtInst", format!("%glsl Step {first} {second}")),
        ]);
        self.op(opcode, ty, operands)
    }

    fn float_arithmetic(&mut self, ty: Basic) -> Id {
        let (first, second, third) = (self.value(ty), self.value(ty), self.value(ty));
        let (first, second) = (self.perhaps_negated(ty, first), self.perhaps_negated(ty, second));
        let opcode = self.random.pick(&["OpFAdd", "OpFSub", "OpFSub", "OpFMul"]);
        let inner = self.temporary(opcode, ty, format!("{first} {second}"));
        let (opcode, operands) = self.random.pick(&[
            ("OpFAdd", format!("{inner} {third}")),
            ("OpFSub", format!("{inner} {second}")),
            ("OpFSub", format!("{third} {inner}")),
            ("OpFNegate", inner.to_string()),
            ("OpExtInst", format!("%glsl Fma {first} {third} {inner}")),
        ]);
        self.temporary(opcode, ty, operands)
    }

    fn perhaps_negated(&mut self, ty: Basic, value: Id) -> Id {
        if self.random.percent(30) { self.op("OpFNegate", ty, value.to_string()) } else { value }
    }

    fn linear_algebra(&mut self, ty: Basic) -> Id {
        let inner = FLOAT.with_lanes(self.random.between(2, 4));
        let wide = Type::Matrix { column: ty, columns: inner.lanes };
        let tall = Type::Matrix { column: inner, columns: ty.lanes };
        let square = Type::Matrix { column: ty, columns: ty.lanes };
        let (opcode, result, left, right): (_, Type, Type, Type) = match self.random.below(6) {
            _ if ty.lanes == 1 => ("OpDot", ty.into(), inner.into(), inner.into()),
            0 => ("OpVectorTimesScalar", ty.into(), ty.into(), FLOAT.into()),
            1 => ("OpMatrixTimesVector", ty.into(), wide, inner.into()),
            2 => ("OpVectorTimesMatrix", ty.into(), inner.into(), tall),
            3 => ("OpMatrixTimesScalar", wide.clone(), wide, FLOAT.into()),
            4 => ("OpMatrixTimesMatrix", square, wide, tall),
            _ => ("OpOuterProduct", wide, ty.into(), inner.into()),
        };
        let (left, right) = (self.value(left), self.value(right));
        let product = self.temporary(opcode, &result, format!("{left} {right}"));
        let Type::Matrix { columns, .. } = result else { return product };
        let column = self.random.below(columns);
        self.temporary("OpCompositeExtract", ty, format!("{product} {column}"))
    }

    fn bring_within_limit(&mut self, ty: Basic, value: Id, scale: f32) -> Id {
        let scaled = self.with_float("OpFMul", ty, value, scale);
        let rounding = self.random.pick(&["Floor", "Ceil", "Trunc", "RoundEven"]);
        self.round_and_clamp(ty, rounding, scaled)
    }

    /// For a value that would be whole, if drivers were exact.
    pub(super) fn nearest_whole(&mut self, ty: Basic, value: Id) -> Id {
        self.round_and_clamp(ty, "RoundEven", value)
    }

    fn round_and_clamp(&mut self, ty: Basic, rounding: &str, value: Id) -> Id {
        let whole = self.temporary("OpExtInst", ty, format!("%glsl {rounding} {value}"));
        let [low, high] = [-LIMIT, LIMIT].map(|bound| self.module.splat(ty, bound));
        self.op("OpExtInst", ty, format!("%glsl FClamp {whole} {low} {high}"))
    }

    /// The bits of a chain of operations that round. Its operands are positive and moderate, so it
    /// meets no zero, infinity or subnormal, and NoContraction fixes its grouping.
    pub(super) fn rounded_float_bits(&mut self) -> Id {
        let mut result = self.moderate_float();
        for _ in 0..self.random.between(1, 3) {
            let (opcode, operand) =
                (self.random.pick(&["OpFAdd", "OpFMul"]), self.moderate_float());
            result = self.temporary(opcode, FLOAT, format!("{result} {operand}"));
            self.module.decorate(result, "NoContraction");
        }
        self.op("OpBitcast", UINT, result.to_string())
    }

    fn moderate_float(&mut self) -> Id {
        if self.random.percent(55) {
            return self
                .module
                .splat(FLOAT, self.random.pick(&[0.1, 0.3, 1.0, 3.0, 1e-4, 16_777_216.0]));
        }
        let word = self.value(UINT);
        let low_bits = self.mask(UINT, word, 0x03ff_ffff);
        let exponent = self.module.uint(0x3c00_0000);
        let bits = self.binary("OpBitwiseOr", UINT, low_bits, exponent);
        self.temporary("OpBitcast", FLOAT, bits)
    }
}
