//! A rule as formulas over the prover's terms. They say what [`Instance::refute`] computes.

use spvlab_eval::{Operation, float_from_bits, float_to_bits};
use spvlab_ir::Op;
use spvlab_rules::notation::{self, Condition, Node};

use super::values::{Instance, is_division};
use crate::terms::{Sort, Symbol, Term, Terms};

pub struct Formulas {
    /// The conditions hold, and the pattern is defined.
    pub applies: Term,
    /// It applies, and the result is undefined or has other bits.
    pub fails: Term,
    /// By the number of the name: its bits, and whether it is poison.
    pub names: Vec<[Term; 2]>,
}

#[derive(Clone, Copy)]
struct Translated {
    bits: Term,
    is_poison: Term,
    traps: Term,
}

/// `fixed` has the bits of those names that are not to be symbols.
pub fn translate(terms: &mut Terms, instance: &Instance, fixed: &[Option<u64>]) -> Formulas {
    let names = (0..).zip(&instance.names).zip(fixed).map(|((number, name), fixed)| {
        let sort = Sort::of(name.scalar);
        let bits = match *fixed {
            Some(bits) => terms.constant(sort, bits),
            None => terms.symbol(Symbol::Name(number), sort),
        };
        let may_be_poison =
            name.is_variable.then(|| terms.symbol(Symbol::Poison(number), Sort::Bool));
        [bits, may_be_poison.unwrap_or(Term::FALSE)]
    });
    let names = names.collect();
    let mut translator = Translator { terms, instance, names };

    let identity = instance.identity;
    let (mut excuses, pattern) = translator.checked(&identity.pattern);
    for condition in identity.conditions.iter() {
        let excuse = translator.violation(condition);
        excuses = translator.terms.either(excuses, excuse);
    }
    for term in instance.folded_terms() {
        let (is_undefined, _) = translator.checked(term);
        excuses = translator.terms.either(excuses, is_undefined);
    }
    let (is_undefined, result) = translator.checked(&identity.result);
    let Translator { terms, names, .. } = translator;
    let differs = terms.differs(pattern, result);
    let is_wrong = terms.either(is_undefined, differs);
    let applies = terms.unless(Term::TRUE, excuses);
    Formulas { applies, fails: terms.both(applies, is_wrong), names }
}

struct Translator<'a> {
    terms: &'a mut Terms,
    instance: &'a Instance<'a>,
    names: Vec<[Term; 2]>,
}

impl Translator<'_> {
    /// Whether a term is undefined in any way, and its bits.
    fn checked(&mut self, term: &notation::Term) -> (Term, Term) {
        let Translated { bits, is_poison, traps } = self.term(term);
        (self.terms.either(is_poison, traps), bits)
    }

    /// Whether a condition does not hold.
    fn violation(&mut self, condition: &Condition) -> Term {
        let (is_undefined, holds) = match condition {
            Condition::Holds(term) => self.checked(term),
            Condition::Within(name, mask) => {
                let ([bits, _], (is_undefined, mask)) =
                    (self.names[usize::from(*name)], self.checked(mask));
                let masked = self.terms.arithmetic(Op::BitwiseAnd, bits, mask);
                (is_undefined, self.terms.equal(bits, masked))
            }
            Condition::Defined(name) => return self.names[usize::from(*name)][1],
            Condition::NotConstant(_) | Condition::Guard(_) => return Term::FALSE,
        };
        let is_false = self.terms.not(holds);
        self.terms.either(is_undefined, is_false)
    }

    fn term(&mut self, term: &notation::Term) -> Translated {
        let [bits, is_poison] = match &term.node {
            Node::Apply(operation, operands) => {
                return self.instruction(*operation, term, operands);
            }
            Node::Variable(name) | Node::Constant(name) => self.names[usize::from(*name)],
            node => {
                let sort = Sort::of(self.instance.scalar(term));
                [
                    self.terms.constant(sort, self.instance.literal(term)),
                    (*node == Node::Undefined).into(),
                ]
            }
        };
        Translated { bits, is_poison, traps: Term::FALSE }
    }

    fn instruction(
        &mut self,
        operation: Operation,
        term: &notation::Term,
        operands: &[notation::Term],
    ) -> Translated {
        let has_floats =
            operands.iter().chain([term]).any(|it| self.instance.scalar(it).is_float());
        let sort = Sort::of(self.instance.scalar(term));
        let operands = Vec::from_iter(operands.iter().map(|it| self.term(it)));
        let terms = &mut *self.terms;
        let mut traps = terms.any(operands.iter().map(|it| it.traps));
        match (operation, &operands[..]) {
            (Operation::Core(Op::Bitcast), &[operand]) => return operand,
            (Operation::Core(Op::Select), &[condition, yes, no]) => {
                let picked = terms.formula(condition.bits, yes.is_poison, no.is_poison);
                let is_poison = terms.either(condition.is_poison, picked);
                return Translated {
                    bits: terms.choose(condition.bits, yes.bits, no.bits),
                    is_poison,
                    traps,
                };
            }
            _ => {}
        }
        let lanes = Vec::from_iter(operands.iter().map(|it| it.bits));
        if is_division(operation) {
            let [is_zero, overflows] = terms.division_faults(operation, sort, &lanes);
            traps = terms.any([traps, is_zero, overflows, operands[1].is_poison]);
        }
        let is_outside = terms.is_outside_domain(operation, sort, &lanes);
        let is_poison = terms.any(operands.iter().map(|it| it.is_poison).chain([is_outside]));
        let bits = as_product(terms, operation, &lanes)
            .unwrap_or_else(|| terms.lane(operation, has_floats, sort, &lanes));
        Translated { bits, is_poison, traps }
    }
}

/// `x + x` is `x * 2.0`, and `x / 4.0` is `x * 0.25`: each pair rounds the same real number once.
fn as_product(terms: &mut Terms, operation: Operation, lanes: &[Term]) -> Option<Term> {
    let (Operation::Core(op), &[left, right]) = (operation, lanes) else { return None };
    let (sort, width) = (terms.sort(left), terms.width(left));
    let factor = match op {
        Op::FAdd if left == right => 2.0,
        Op::FDiv => {
            let divisor = float_from_bits(terms.as_constant(right)?, width);
            let is_power_of_two = divisor.is_normal() && divisor.to_bits() << 12 == 0;
            is_power_of_two.then_some(1.0 / divisor)?
        }
        _ => return None,
    };
    let bits =
        Some(float_to_bits(factor, width)).filter(|&it| float_from_bits(it, width) == factor)?;
    let factor = terms.constant(sort, bits);
    Some(terms.float(Operation::Core(Op::FMul), sort, &[left, factor]))
}
