//! Moves a choice below what both its sides do: `c ? f(a, x) : f(b, x)` is `f(c ? a : b, x)`.
//!
//! An optimizer does this when it merges the tails of two arms. Integers need no such help, since
//! the solver knows their meaning. Two nestings of the same choices may factor differently, and are
//! then left to the solver too.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spvlab_eval::Operation;
use spvlab_ir::Op;

use super::{Operator, Term, Terms};

/// How many operations deep two sides are compared.
const DEPTH: usize = 32;

/// What each condition and pair of sides has come to.
pub type Factored = FxHashMap<[Term; 3], Term>;

impl Terms {
    /// As [`Terms::choose`], for the bits of a value.
    pub(super) fn choose_bits(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        self.factor(condition, [then, otherwise], DEPTH)
    }

    fn factor(&mut self, condition: Term, [then, otherwise]: [Term; 2], depth: usize) -> Term {
        let is_alike = depth > 0
            && then != otherwise
            && self.as_constant(condition).is_none()
            && self.operator(then) == self.operator(otherwise)
            && self.operand_sorts(then).eq(self.operand_sorts(otherwise));
        let (true, Operator::Float(operation)) = (is_alike, self.operator(then)) else {
            return self.choose(condition, then, otherwise);
        };
        let key = [condition, then, otherwise];
        if let Some(&known) = self.factored.get(&key) {
            return known;
        }
        let [ours, mut theirs] =
            [then, otherwise].map(|it| SmallVec::<[Term; 4]>::from(self.operands(it)));
        if matches!(operation, Operation::Core(Op::FAdd | Op::FMul))
            && self.pairs_better_swapped(&ours, &theirs)
        {
            theirs.reverse();
        }
        let pairs = ours.into_iter().zip(theirs);
        let operands: SmallVec<[Term; 4]> =
            pairs.map(|(one, other)| self.factor(condition, [one, other], depth - 1)).collect();
        let factored = self.float(operation, self.sort(then), &operands);
        self.factored.insert(key, factored);
        factored
    }

    fn operand_sorts(&self, term: Term) -> impl Iterator<Item = super::Sort> {
        self.operands(term).iter().map(|&operand| self.sort(operand))
    }

    /// The operands of a sum or a product are sorted, so like may stand opposite unlike.
    fn pairs_better_swapped(&self, ours: &[Term], theirs: &[Term]) -> bool {
        let likeness = |(&one, &other): (&Term, &Term)| {
            2 * u8::from(one == other) + u8::from(self.operator(one) == self.operator(other))
        };
        let swapped: u8 = ours.iter().zip(theirs.iter().rev()).map(likeness).sum();
        swapped > ours.iter().zip(theirs).map(likeness).sum()
    }
}
