//! One lane of any operation that works lane by lane, and where it is undefined.

use smallvec::SmallVec;
use spvlab_eval::Operation;
use spvlab_ir::Op;
use spvlab_ir::spirv::GlslStd450Op as Glsl;

use super::{Function, Sort, Term, Terms};

impl Terms {
    /// `has_floats` says whether the operation takes or gives any.
    pub fn lane(
        &mut self,
        operation: Operation,
        has_floats: bool,
        sort: Sort,
        lanes: &[Term],
    ) -> Term {
        match (operation, lanes) {
            (Operation::Core(Op::LogicalNot), &[operand]) => self.not(operand),
            (Operation::Core(Op::LogicalAnd), &[left, right]) => self.and(left, right),
            (Operation::Core(Op::LogicalOr), &[left, right]) => self.or(left, right),
            (Operation::Core(Op::LogicalNotEqual), &[left, right]) => self.xor(left, right),
            (Operation::Core(Op::LogicalEqual), &[left, right]) => {
                let differs = self.xor(left, right);
                self.not(differs)
            }
            _ if has_floats => self.float(operation, sort, lanes),
            _ => self.integer(operation, sort, lanes),
        }
    }

    /// Whether the operation divides by zero, and whether its quotient overflows. Either may trap,
    /// so it is no mere value that is undefined.
    pub fn division_faults(
        &mut self,
        operation: Operation,
        sort: Sort,
        lanes: &[Term],
    ) -> [Term; 2] {
        let Operation::Core(op @ (Op::UDiv | Op::UMod | Op::SDiv | Op::SRem | Op::SMod)) =
            operation
        else {
            return [Term::FALSE; 2];
        };
        let least = 1 << (self.width(lanes[0]) - 1);
        let [is_zero, is_minus_one, is_least] =
            [(1, 0), (1, u64::MAX), (0, least)].map(|(at, bits)| {
                let constant = self.constant(sort, bits);
                self.equal(lanes[at], constant)
            });
        let is_signed = !matches!(op, Op::UDiv | Op::UMod);
        [is_zero, if is_signed { self.both(is_minus_one, is_least) } else { Term::FALSE }]
    }

    /// The condition under which an operation has no defined result.
    pub fn is_outside_domain(&mut self, operation: Operation, sort: Sort, lanes: &[Term]) -> Term {
        use Glsl::*;
        let mut lanes = SmallVec::<[Term; 4]>::from(lanes);
        match operation {
            Operation::Core(
                Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic,
            ) => {
                let fits = self.is_below(lanes[1], self.width(lanes[0]).into());
                return self.not(fits);
            }
            // Only the offset and the count matter.
            Operation::Core(Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract) => {
                let values = lanes.len() - 2;
                lanes[..values].fill(self.constant(sort, 0));
            }
            Operation::Glsl(UClamp | SClamp) => lanes[0] = self.constant(sort, 0),
            Operation::Core(Op::FRem | Op::FMod | Op::ConvertFToU | Op::ConvertFToS)
            | Operation::Glsl(
                FSign | FMin | FMax | FClamp | NClamp | SmoothStep | Ldexp | Sqrt | InverseSqrt
                | Asin | Acos | Acosh | Atanh | Log | Log2 | Atan2 | Pow,
            ) => {}
            _ => return Term::FALSE,
        }
        self.invoke(Function::Outside(operation, sort), Sort::Bool, &lanes)
    }
}
