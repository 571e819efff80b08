//! Tries a rule on numbers, with the evaluator.

use smallvec::SmallVec;
use spvlab_eval::float_from_bits;
use spvlab_eval::{Lane, Operation, Scalar, Shape, Value, evaluate, float_to_bits, truncate};
use spvlab_ir::Op;
use spvlab_rules::notation::{Condition, Identity, MAX_NAMES, Node, Term};

use super::Decision;
use crate::solver::scramble;

/// What it costs to evaluate one term.
const STEPS_PER_TERM: u64 = 3;

/// An identity at one choice of its types.
pub struct Instance<'a> {
    pub identity: &'a Identity,
    types: &'a [Scalar],
    /// By the number of the name.
    pub names: Vec<Name>,
}

#[derive(Clone, Copy)]
pub struct Name {
    pub scalar: Scalar,
    /// Unlike a named constant, a variable may be poison.
    pub is_variable: bool,
}

/// A value for each name. One that is undefined is poison.
pub type Values = [Lane; MAX_NAMES];

/// Values on which a rule fails, with what its two sides give.
#[derive(Clone, Copy)]
pub struct Trial {
    pub values: Values,
    pub pattern: u64,
    pub result: Evaluated,
}

#[derive(Clone, Copy, Default)]
pub struct Evaluated {
    pub bits: u64,
    pub is_poison: bool,
    /// A division in it has undefined behaviour, which no `Select` takes back.
    pub traps: bool,
    /// No standard fixes the last bits of some operation in it.
    is_approximate: bool,
}

impl Evaluated {
    fn defined(self) -> Option<u64> {
        (!self.is_poison && !self.traps).then_some(self.bits)
    }
}

impl<'a> Instance<'a> {
    pub fn new(identity: &'a Identity, types: &'a [Scalar]) -> Instance<'a> {
        let mut names = Vec::new();
        for term in identity.pattern.subterms() {
            // Names are numbered in the order that they first appear.
            if let Node::Variable(name) | Node::Constant(name) = term.node
                && usize::from(name) == names.len()
            {
                let is_variable = matches!(term.node, Node::Variable(_));
                names.push(Name { scalar: types[usize::from(term.ty)], is_variable });
            }
        }
        Instance { identity, types, names }
    }

    pub fn scalar(&self, term: &Term) -> Scalar {
        self.types[usize::from(term.ty)]
    }

    /// The bits of a term that has no name and no operand.
    pub fn literal(&self, term: &Term) -> u64 {
        let bits = term.evaluate(self.types, &[]).map(|value| value.lanes()[0]);
        bits.unwrap_or_default()
    }

    /// False if a cast is between widths, which scalars do not allow.
    pub fn is_well_typed(&self) -> bool {
        self.identity.terms().all(|term| term.evaluate(self.types, &Values::default()).is_some())
    }

    /// The parts of the result that the matcher computes. The rule applies only if they are defined.
    pub fn folded_terms(&self) -> impl Iterator<Item = &'a Term> + use<'a> {
        let result = &self.identity.result;
        let unfolded = result.subterms().filter(|term| !term.is_constant());
        unfolded.flat_map(Term::operands).chain([result]).filter(|term| term.is_constant())
    }

    /// Gives nothing if the rule does not apply to the values, or holds on them.
    pub fn refute(&self, values: &Values) -> Option<Trial> {
        let [pattern, result] = self.sides(values)?;
        let is_nan = |bits| match self.scalar(&self.identity.pattern) {
            Scalar::Float(width) => float_from_bits(bits, width).is_nan(),
            _ => false,
        };
        let agrees = |bits| bits == pattern.bits || is_nan(bits) && is_nan(pattern.bits);
        let trial = Trial { values: *values, pattern: pattern.bits, result };
        (!result.defined().is_some_and(agrees)).then_some(trial)
    }

    /// The pattern and the result, if the rule applies.
    fn sides(&self, values: &Values) -> Option<[Evaluated; 2]> {
        let bits = |term| self.evaluate(term, values).defined();
        let named = |name: &u8| values[usize::from(*name)];
        let holds = |condition: &'a Condition| match condition {
            Condition::Holds(term) => bits(term) == Some(1),
            Condition::Defined(name) => !named(name).undefined,
            Condition::Within(name, mask) => {
                bits(mask).is_some_and(|it| named(name).bits & !it == 0)
            }
            Condition::NotConstant(_) | Condition::Guard(_) => true,
        };
        self.identity.conditions.iter().all(holds).then_some(())?;
        let [pattern, result] =
            [&self.identity.pattern, &self.identity.result].map(|it| self.evaluate(it, values));
        pattern.defined()?;
        let is_folded = || self.folded_terms().all(|term| bits(term).is_some());
        (result.defined().is_some() || is_folded()).then_some([pattern, result])
    }

    /// Poison spreads through all but the side that a `Select` does not pick. The evaluator alone
    /// would let `false && poison` be false.
    fn evaluate(&self, term: &Term, values: &Values) -> Evaluated {
        let leaf = |bits, is_poison| Evaluated { bits, is_poison, ..Evaluated::default() };
        let (operation, terms) = match &term.node {
            Node::Apply(operation, terms) => (*operation, terms),
            Node::Variable(name) | Node::Constant(name) => {
                let lane = values[usize::from(*name)];
                return leaf(lane.bits, lane.undefined);
            }
            node => return leaf(self.literal(term), *node == Node::Undefined),
        };
        let operands =
            SmallVec::<[_; 4]>::from_iter(terms.iter().map(|it| self.evaluate(it, values)));
        let shape = |term| Shape::scalar(self.scalar(term));
        let arguments = terms
            .iter()
            .zip(&operands)
            .filter_map(|(it, value)| Value::new(shape(it), &[value.bits]));
        let value = evaluate(operation, shape(term), &SmallVec::<[_; 4]>::from_iter(arguments));
        let Some(value) = value else { return leaf(0, true) };
        let inherits_poison = match (operation, &operands[..]) {
            (Operation::Core(Op::Select), [condition, yes, no]) => {
                condition.is_poison
                    || if condition.bits == 1 { yes.is_poison } else { no.is_poison }
            }
            _ => operands.iter().any(|it| it.is_poison),
        };
        let traps = is_division(operation) && (!value.is_defined() || operands[1].is_poison);
        Evaluated {
            bits: value.lanes()[0],
            is_poison: inherits_poison || !value.is_defined(),
            traps: traps || operands.iter().any(|it| it.traps),
            is_approximate: !value.is_exact() || operands.iter().any(|it| it.is_approximate),
        }
    }

    fn steps_per_trial(&self) -> u64 {
        STEPS_PER_TERM * self.identity.terms().flat_map(Term::subterms).count() as u64
    }

    /// Tries every combination of edge values if the steps allow, and else some of them.
    pub fn try_edge_values(&self, steps: u64) -> Option<Trial> {
        let lists = Vec::from_iter(self.names.iter().map(|name| self.edge_values(name.scalar)));
        let combinations =
            lists.iter().fold(1u64, |count, it| count.saturating_mul(it.len() as u64));
        let allowed = steps / self.steps_per_trial();
        (0..combinations.min(allowed)).find_map(|number| {
            let mut rest = if combinations > allowed { scramble(number) } else { number };
            let mut values = Values::default();
            for (value, list) in values.iter_mut().zip(&lists) {
                *value = Lane::new(list[(rest % list.len() as u64) as usize]);
                rest /= list.len() as u64;
            }
            self.refute(&values)
        })
    }

    /// The plainest come first, since they make the most readable counterexamples.
    fn edge_values(&self, scalar: Scalar) -> Vec<u64> {
        let (width, sign) = (scalar.width(), 1u64 << (scalar.width() - 1));
        let mut sizes = match scalar {
            Scalar::Bool => return vec![0, 1],
            Scalar::Int(_) => {
                let width = u64::from(width);
                vec![
                    0,
                    1,
                    2,
                    3,
                    4,
                    7,
                    8,
                    width - 1,
                    width,
                    100,
                    sign - 1,
                    sign,
                    0x9E37_79B9_7F4A_7C15,
                ]
            }
            Scalar::Float(_) => {
                let numbers =
                    [0.0, 1.0, 2.0, 0.5, 3.0, 0.1, 0.3, 5.0, 49.0, 1e4, f64::INFINITY, f64::NAN];
                let infinity = float_to_bits(f64::INFINITY, width);
                let ends = [1, infinity - 1, infinity + 1];
                numbers.iter().map(|&it| float_to_bits(it, width)).chain(ends).collect()
            }
        };
        for term in self.identity.terms().flat_map(Term::subterms) {
            if matches!(term.node, Node::Bits(_) | Node::Float(_)) && self.scalar(term) == scalar {
                let bits = self.literal(term);
                sizes.extend([bits, bits.wrapping_add(1), bits.wrapping_sub(1)]);
            }
        }
        let negated = |bits: u64| if scalar.is_float() { bits ^ sign } else { bits.wrapping_neg() };
        let mut values = Vec::new();
        for bits in sizes.into_iter().flat_map(|it| [it, negated(it)]).map(|it| truncate(it, width))
        {
            values.extend((!values.contains(&bits)).then_some(bits));
        }
        values
    }

    /// Tries all values, poison too. Gives nothing if they are too many, or their results are not fixed.
    pub fn exhaust(&self, steps_left: &mut u64) -> Option<Decision> {
        let count = |name: &Name| {
            Some(1u64.checked_shl(name.scalar.width().into())? + u64::from(name.is_variable))
        };
        let counts = self.names.iter().map(count).collect::<Option<Vec<u64>>>()?;
        let combinations = counts.iter().try_fold(1u64, |all, &it| all.checked_mul(it))?;
        *steps_left = steps_left.checked_sub(combinations.checked_mul(self.steps_per_trial())?)?;
        let mut is_fixed = true;
        for mut rest in 0..combinations {
            let mut values = Values::default();
            for ((value, count), name) in values.iter_mut().zip(&counts).zip(&self.names) {
                let bits = truncate(rest % count, name.scalar.width());
                *value = Lane::new(bits).undefined_if(bits != rest % count);
                rest /= count;
            }
            let Some([pattern, result]) = self.sides(&values) else { continue };
            is_fixed &= !pattern.is_approximate && !result.is_approximate;
            if result.defined() != Some(pattern.bits)
                && let Some(trial) = self.refute(&values)
            {
                return Some(Decision::Fails(trial));
            }
        }
        is_fixed.then_some(Decision::Holds)
    }
}

pub fn is_division(operation: Operation) -> bool {
    matches!(operation, Operation::Core(Op::UDiv | Op::UMod | Op::SDiv | Op::SRem | Op::SMod))
}
