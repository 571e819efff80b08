//! Float operations are unknown functions, but for the identities here. Each holds for all
//! operands in IEEE 754, if one NaN is as good as another.

use spvlab_eval::{Operation, float_to_bits};
use spvlab_ir::Op;

use super::{Operator, Sort, Term, Terms};

impl Terms {
    /// One lane of an operation that takes or gives floats.
    pub fn float(&mut self, operation: Operation, sort: Sort, operands: &[Term]) -> Term {
        let normal = self.fold(operation, sort, operands).or_else(|| match (operation, operands) {
            (Operation::Core(Op::FNegate), &[operand]) => self.negated(operand),
            (Operation::Core(op), &[left, right]) if sort == Sort::Bool => {
                self.compare_floats(op, left, right)
            }
            (Operation::Core(op), &[left, right]) => self.combine(op, sort, left, right),
            _ => None,
        });
        normal.unwrap_or_else(|| self.make(Operator::Float(operation), sort, operands))
    }

    /// `-(-x)` is `x`.
    fn negated(&self, operand: Term) -> Option<Term> {
        let is_negation = self.operator(operand) == Operator::Float(Operation::Core(Op::FNegate));
        is_negation.then(|| self.operands(operand)[0])
    }

    fn combine(&mut self, op: Op, sort: Sort, left: Term, right: Term) -> Option<Term> {
        let width = self.width(left);
        let is = |term, value: f64| self.as_constant(term) == Some(float_to_bits(value, width));
        Some(match op {
            Op::FAdd if is(left, -0.0) => right,
            Op::FAdd if is(right, -0.0) => left,
            Op::FMul if is(left, 1.0) => right,
            Op::FMul | Op::FDiv if is(right, 1.0) => left,
            Op::FMul if is(left, -1.0) => self.float(Operation::Core(Op::FNegate), sort, &[right]),
            Op::FMul if is(right, -1.0) => self.float(Operation::Core(Op::FNegate), sort, &[left]),
            Op::FAdd | Op::FMul => {
                let operator = Operator::Float(Operation::Core(op));
                self.make(operator, sort, &[left.min(right), left.max(right)])
            }
            Op::FSub => {
                let negated = self.float(Operation::Core(Op::FNegate), sort, &[right]);
                self.float(Operation::Core(Op::FAdd), sort, &[left, negated])
            }
            Op::VectorTimesScalar | Op::MatrixTimesScalar => {
                self.float(Operation::Core(Op::FMul), sort, &[left, right])
            }
            _ => return None,
        })
    }

    /// An unordered comparison is the opposite of an ordered one, and `a > b` is `b < a`.
    fn compare_floats(&mut self, op: Op, left: Term, right: Term) -> Option<Term> {
        let operator = Operator::Float(Operation::Core(op));
        let opposite = match op {
            Op::FOrdEqual | Op::FOrdNotEqual => {
                return Some(self.test(operator, &[left.min(right), left.max(right)]));
            }
            Op::FOrdLessThan | Op::FOrdLessThanEqual => {
                return Some(self.test(operator, &[left, right]));
            }
            Op::FOrdGreaterThan => return self.compare_floats(Op::FOrdLessThan, right, left),
            Op::FOrdGreaterThanEqual => {
                return self.compare_floats(Op::FOrdLessThanEqual, right, left);
            }
            Op::FUnordEqual => Op::FOrdNotEqual,
            Op::FUnordNotEqual => Op::FOrdEqual,
            Op::FUnordLessThan => Op::FOrdGreaterThanEqual,
            Op::FUnordGreaterThan => Op::FOrdLessThanEqual,
            Op::FUnordLessThanEqual => Op::FOrdGreaterThan,
            Op::FUnordGreaterThanEqual => Op::FOrdLessThan,
            _ => return None,
        };
        let opposite = self.float(Operation::Core(opposite), Sort::Bool, &[left, right]);
        Some(self.not(opposite))
    }
}
