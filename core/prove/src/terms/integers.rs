//! Normal forms for integers. What they leave unequal goes to the solver, bit by bit.

use smallvec::SmallVec;
use spvlab_eval::{Operation, truncate};
use spvlab_ir::Op;
use spvlab_ir::spirv::GlslStd450Op as Glsl;

use super::{Operator, Sort, Term, Terms};

/// A longer sum stays whole inside another, or adding up n values would take n² steps.
const MAX_ADDENDS: usize = 16;

/// `constant + factor * term + ...`, with its terms in order.
#[derive(Default)]
pub struct Linear {
    pub constant: u64,
    pub addends: SmallVec<[(Term, u64); 4]>,
}

impl Terms {
    /// One lane of an operation that takes integers, and gives an integer or a boolean.
    pub fn integer(&mut self, operation: Operation, sort: Sort, operands: &[Term]) -> Term {
        if let Some(folded) = self.fold(operation, sort, operands) {
            return folded;
        }
        let normal = match (operation, operands) {
            (Operation::Core(op), &[operand]) => self.unary(op, sort, operand),
            (Operation::Core(op), &[left, right]) if sort == Sort::Bool => {
                self.compare(op, left, right)
            }
            (Operation::Core(op), &[left, right]) => self.binary(op, sort, left, right),
            // No unsigned number is below zero.
            (Operation::Glsl(op @ (Glsl::UMin | Glsl::UMax)), &[left, right]) => {
                let mut orders = [[left, right], [right, left]].into_iter();
                let ordered = orders.find(|it| self.as_constant(it[0]) == Some(0));
                ordered.map(|[zero, other]| if op == Glsl::UMin { zero } else { other })
            }
            _ => None,
        };
        normal.unwrap_or_else(|| {
            let mut operands = SmallVec::<[Term; 4]>::from(operands);
            if is_commutative(operation) {
                operands.sort_unstable();
            }
            self.make(Operator::Integer(operation), sort, &operands)
        })
    }

    /// An operation whose result is as wide as its first operand.
    pub fn arithmetic(&mut self, op: Op, left: Term, right: Term) -> Term {
        self.integer(Operation::Core(op), self.sort(left), &[left, right])
    }

    /// `op` is `UConvert` or `SConvert`.
    pub fn resize(&mut self, op: Op, term: Term, width: u8) -> Term {
        self.integer(Operation::Core(op), Sort::Bits(width), &[term])
    }

    /// Whether a term is less than a bound, as an unsigned number.
    pub fn is_below(&mut self, term: Term, bound: u64) -> Term {
        if truncate(bound, self.width(term)) != bound {
            return Term::TRUE;
        }
        let bound = self.constant(self.sort(term), bound);
        self.integer(Operation::Core(Op::ULessThan), Sort::Bool, &[term, bound])
    }

    pub fn equal(&mut self, mut left: Term, mut right: Term) -> Term {
        if left == right {
            return Term::TRUE;
        }
        if self.sort(left) != Sort::Opaque {
            let gap = self.linear(self.width(left), &[(1, left), (u64::MAX, right)]);
            if gap.addends.is_empty() {
                return (gap.constant == 0).into();
            }
            [left, right] = self.cancel(gap, self.sort(left)).unwrap_or([left, right]);
        }
        let operands = [left.min(right), left.max(right)];
        self.test(Operator::Equal, &operands)
    }

    /// Two terms that are equal just if a sum is 0. An odd factor has an inverse, so it can go.
    fn cancel(&mut self, gap: Linear, sort: Sort) -> Option<[Term; 2]> {
        let &(first, factor) = gap.addends.first().filter(|(_, factor)| factor % 2 == 1)?;
        match gap.addends[1..] {
            [] => {
                let solution = gap.constant.wrapping_neg().wrapping_mul(inverse(factor));
                Some([first, self.constant(sort, solution)])
            }
            [(second, other)] => {
                let are_opposite = truncate(factor.wrapping_add(other), self.width(first)) == 0;
                (are_opposite && gap.constant == 0).then_some([first, second])
            }
            _ => None,
        }
    }

    /// Both halves of `IAddCarry`, `ISubBorrow` or an extended product, if twice the width fits a word.
    pub fn wide_result(&mut self, op: Op, left: Term, right: Term) -> Option<[Term; 2]> {
        let width = Some(self.width(left)).filter(|&width| width <= 32)?;
        let (narrow_op, extension) = match op {
            Op::IAddCarry => (Op::IAdd, Op::UConvert),
            Op::ISubBorrow => (Op::ISub, Op::UConvert),
            Op::UMulExtended => (Op::IMul, Op::UConvert),
            Op::SMulExtended => (Op::IMul, Op::SConvert),
            _ => return None,
        };
        let [wide_left, wide_right] = [left, right].map(|it| self.resize(extension, it, 2 * width));
        let wide = self.arithmetic(narrow_op, wide_left, wide_right);
        // A borrow sets every bit of the upper half, and counts as 1.
        let high = self
            .shifted_right(wide, if op == Op::ISubBorrow { 2 * width - 1 } else { width }.into());
        Some([self.arithmetic(narrow_op, left, right), self.resize(Op::UConvert, high, width)])
    }

    /// The sum of each term times its factor.
    pub fn sum(&mut self, sort: Sort, parts: &[(u64, Term)]) -> Term {
        let width = if let Sort::Bits(width) = sort { width } else { 64 };
        let Linear { constant, addends } = self.linear(width, parts);
        match addends[..] {
            [] => self.constant(sort, constant),
            [(term, 1)] if constant == 0 => term,
            _ => {
                let mut operands = SmallVec::<[Term; 8]>::new();
                operands.push(self.constant(sort, constant));
                for (term, factor) in addends {
                    operands.extend([self.constant(sort, factor), term]);
                }
                self.make(Operator::Sum, sort, &operands)
            }
        }
    }

    pub fn linear(&self, width: u8, parts: &[(u64, Term)]) -> Linear {
        let mut sum = Linear::default();
        let mut add = |factor: u64, term: Term| match self.as_constant(term) {
            Some(bits) => sum.constant = sum.constant.wrapping_add(factor.wrapping_mul(bits)),
            None => match sum.addends.binary_search_by_key(&term, |&(term, _)| term) {
                Ok(at) => sum.addends[at].1 = sum.addends[at].1.wrapping_add(factor),
                Err(at) => sum.addends.insert(at, (term, factor)),
            },
        };
        for &(factor, term) in parts {
            match (self.operator(term), self.operands(term)) {
                (Operator::Sum, [constant, pairs @ ..]) if pairs.len() <= 2 * MAX_ADDENDS => {
                    add(factor, *constant);
                    for pair in pairs.chunks_exact(2) {
                        add(factor.wrapping_mul(self.as_constant(pair[0]).unwrap_or(0)), pair[1]);
                    }
                }
                _ => add(factor, term),
            }
        }
        sum.constant = truncate(sum.constant, width);
        sum.addends.retain(|(_, factor)| {
            *factor = truncate(*factor, width);
            *factor != 0
        });
        sum
    }

    fn unary(&mut self, op: Op, sort: Sort, operand: Term) -> Option<Term> {
        match op {
            Op::SNegate => Some(self.sum(sort, &[(u64::MAX, operand)])),
            Op::Not => {
                let ones = self.constant(sort, u64::MAX);
                Some(self.arithmetic(Op::BitwiseXor, operand, ones))
            }
            Op::UConvert | Op::SConvert => self.convert(op, sort, operand),
            _ => None,
        }
    }

    fn convert(&mut self, op: Op, sort: Sort, operand: Term) -> Option<Term> {
        let (Sort::Bits(to), from) = (sort, self.width(operand)) else { return None };
        if to == from {
            return Some(operand);
        }
        // Both opcodes cut alike.
        if to < from && op == Op::SConvert {
            return Some(self.resize(Op::UConvert, operand, to));
        }
        let Operator::Integer(Operation::Core(inner @ (Op::UConvert | Op::SConvert))) =
            self.operator(operand)
        else {
            return None;
        };
        let source = self.operands(operand)[0];
        let is_extended = self.width(source) < from;
        let is_one_step = to < from || is_extended && (inner == op || inner == Op::UConvert);
        is_one_step.then(|| self.resize(inner, source, to))
    }

    fn binary(&mut self, op: Op, sort: Sort, left: Term, right: Term) -> Option<Term> {
        let is_swapped = is_commutative(Operation::Core(op)) && self.as_constant(left).is_some();
        let (left, right) = if is_swapped { (right, left) } else { (left, right) };
        let width = u64::from(self.width(left));
        let is_shift = (Op::ShiftRightLogical..=Op::ShiftLeftLogical).contains(&op);
        Some(match (op, self.as_constant(right)) {
            (Op::IAdd, _) => self.sum(sort, &[(1, left), (1, right)]),
            (Op::ISub, _) => self.sum(sort, &[(1, left), (u64::MAX, right)]),
            (Op::IMul, Some(factor)) => self.sum(sort, &[(factor, left)]),
            (Op::ShiftLeftLogical, Some(count)) if count < width => {
                self.sum(sort, &[(1 << count, left)])
            }
            (Op::ShiftRightLogical, Some(count)) if count < width => {
                self.shifted_right(left, count as u32)
            }
            (Op::ShiftRightArithmetic, Some(count)) if count < width => {
                self.shift_in_sign(left, count)
            }
            _ if is_shift && self.as_constant(left) == Some(0) => left,
            (Op::UDiv, Some(divisor @ 1..)) => self.quotient(left, divisor),
            (Op::UMod, Some(divisor @ 1..)) => self.remainder(left, divisor),
            (Op::SDiv, Some(1)) => left,
            (Op::SRem | Op::SMod, Some(1)) => self.constant(sort, 0),
            (Op::BitwiseAnd | Op::BitwiseOr, _) if left == right => left,
            (Op::BitwiseXor, _) if left == right => self.constant(sort, 0),
            (Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor, Some(mask)) => {
                return self.mask(op, left, right, mask);
            }
            _ => return None,
        })
    }

    /// `ShiftRightArithmetic` by a count that is less than the width.
    fn shift_in_sign(&mut self, mut term: Term, mut count: u64) -> Term {
        let (op, sort, last) =
            (Op::ShiftRightArithmetic, self.sort(term), u64::from(self.width(term)) - 1);
        if let Some((inner, earlier)) = self.with_constant(op, term).filter(|it| it.1 <= last) {
            (term, count) = (inner, count + earlier);
        }
        if count == 0 {
            return term;
        }
        let count = self.constant(sort, count.min(last));
        self.make(Operator::Integer(Operation::Core(op)), sort, &[term, count])
    }

    /// A bitwise operation with a constant, which is `mask` and has the value `bits`.
    fn mask(&mut self, op: Op, term: Term, mask: Term, bits: u64) -> Option<Term> {
        if let Some((inner, earlier)) = self.with_constant(op, term) {
            let earlier = self.constant(self.sort(term), earlier);
            let gathered = self.arithmetic(op, earlier, mask);
            return Some(self.arithmetic(op, inner, gathered));
        }
        let is_all_ones = bits == truncate(u64::MAX, self.width(term));
        match op {
            Op::BitwiseAnd if self.possible_bits(term) & !bits == 0 => Some(term),
            Op::BitwiseAnd if bits == 0 => Some(mask),
            Op::BitwiseOr if is_all_ones => Some(mask),
            Op::BitwiseOr | Op::BitwiseXor if bits == 0 => Some(term),
            _ => None,
        }
    }

    /// The bits that may be set.
    fn possible_bits(&self, term: Term) -> u64 {
        u64::MAX.unbounded_shr(self.upper_bound(term).leading_zeros())
    }

    /// The operands of a term that is `op` of something and a constant.
    pub(super) fn with_constant(&self, op: Op, term: Term) -> Option<(Term, u64)> {
        let operation = Operation::Core(op);
        let &[left, right] = self.operands(term) else { return None };
        let swapped =
            || Some((right, self.as_constant(left).filter(|_| is_commutative(operation))?));
        (self.operator(term) == Operator::Integer(operation)).then_some(())?;
        self.as_constant(right).map(|bits| (left, bits)).or_else(swapped)
    }

    /// Every comparison is `==` or `<`, perhaps turned round or negated.
    fn compare(&mut self, op: Op, left: Term, right: Term) -> Option<Term> {
        let (opposite, operands) = match op {
            Op::IEqual => return Some(self.equal(left, right)),
            Op::ULessThan | Op::SLessThan if left == right => return Some(Term::FALSE),
            Op::ULessThan if self.as_constant(right) == Some(0) => return Some(Term::FALSE),
            Op::ULessThan if self.as_constant(right) > Some(self.upper_bound(left)) => {
                return Some(Term::TRUE);
            }
            Op::ULessThan | Op::SLessThan => {
                return Some(self.test(Operator::Integer(Operation::Core(op)), &[left, right]));
            }
            Op::UGreaterThan => return self.compare(Op::ULessThan, right, left),
            Op::SGreaterThan => return self.compare(Op::SLessThan, right, left),
            Op::INotEqual => (Op::IEqual, [left, right]),
            Op::UGreaterThanEqual => (Op::ULessThan, [left, right]),
            Op::SGreaterThanEqual => (Op::SLessThan, [left, right]),
            Op::ULessThanEqual => (Op::ULessThan, [right, left]),
            Op::SLessThanEqual => (Op::SLessThan, [right, left]),
            _ => return None,
        };
        let opposite = self.compare(opposite, operands[0], operands[1])?;
        Some(self.not(opposite))
    }

    /// An atom that compares. A flag that is one of several constants is tested case by case, so
    /// that the test of the flag is the condition that set it.
    pub(super) fn test(&mut self, operator: Operator, operands: &[Term]) -> Term {
        let is_choice = |&term: &Term| self.operator(term) == Operator::Choice;
        let is_decidable = operands.iter().all(|&operand| self.has_constant_leaves(operand));
        match operands.iter().position(is_choice).filter(|_| is_decidable) {
            Some(at) => self.map_choice(operands[at], &mut |terms, leaf| {
                let mut operands = SmallVec::<[Term; 2]>::from(operands);
                operands[at] = leaf;
                terms.apply(operator, Sort::Bool, &operands)
            }),
            None => self.make(operator, Sort::Bool, operands),
        }
    }
}

/// The inverse of an odd number modulo 2 to the 64. Each step of Newton's method doubles the right bits.
fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))))
}

pub fn is_commutative(operation: Operation) -> bool {
    matches!(
        operation,
        Operation::Core(Op::IMul | Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor)
            | Operation::Glsl(Glsl::UMin | Glsl::UMax | Glsl::SMin | Glsl::SMax)
    )
}
