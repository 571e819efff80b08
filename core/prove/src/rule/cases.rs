//! Asks the solver about a rule at one choice of types.
//!
//! A product or a shift by an unknown is slow to solve, and by a number it is quick. Conditions
//! such as `BitCount(C) == 1` and `C < N` leave a name few values, so each gets a case of its own.

use spvlab_eval::{Lane, truncate};

use super::Decision;
use super::formula::{Formulas, translate};
use super::values::{Instance, Values};
use crate::solver::{Answer, solve};
use crate::terms::{Term, Terms};

/// For a first attempt, before any cases are made.
const QUICK_STEPS: u64 = 5_000;
/// For showing that a name has no value but those of its cases.
const CONFINING_STEPS: u64 = 400_000;

const OUT_OF_STEPS: &str = "the solver used up its steps";
const UNKNOWN_FUNCTION: &str =
    "the solver knows too little of some operation in it, as it does of float arithmetic";

pub fn decide(instance: &Instance, steps_left: &mut u64) -> Decision {
    let mut search = Cases { instance, fixed: vec![None; instance.names.len()], steps_left };
    let decision = match search.attempt(QUICK_STEPS) {
        None | Some(Decision::Open(_)) => {
            let names = 0..instance.names.len();
            let confined =
                Vec::from_iter(names.filter_map(|name| Some((name, search.confine(name)?))));
            search.decide(&confined)
        }
        Some(decision) => decision,
    };
    match decision {
        open @ Decision::Open(_) => instance.exhaust(steps_left).unwrap_or(open),
        decision => decision,
    }
}

/// False if the conditions never hold where the pattern is defined, so that the rule claims nothing.
pub fn may_apply(instance: &Instance) -> bool {
    let (fixed, steps_left) = (vec![None; instance.names.len()], &mut { QUICK_STEPS });
    let is_impossible =
        Cases { instance, fixed, steps_left }.with_formulas(QUICK_STEPS, |terms, it| {
            matches!(solve(terms, it.applies, QUICK_STEPS), Answer::Impossible).then_some(())
        });
    is_impossible.is_none()
}

struct Cases<'a> {
    instance: &'a Instance<'a>,
    /// The names that have one value in the present case.
    fixed: Vec<Option<u64>>,
    steps_left: &'a mut u64,
}

impl Cases<'_> {
    /// `confined` has the names that are yet to be fixed, each with all the values that it may have.
    fn decide(&mut self, confined: &[(usize, Vec<u64>)]) -> Decision {
        let Some((&(name, ref values), rest)) = confined.split_first() else {
            return self.attempt(*self.steps_left).unwrap_or(Decision::Open(OUT_OF_STEPS));
        };
        // A value that the conditions rule out needs no cases for the other names.
        if self.with_formulas(QUICK_STEPS, |_, it| Some(it.fails)) == Some(Term::FALSE) {
            return Decision::Holds;
        }
        let failure = values.iter().find_map(|&bits| {
            self.fixed[name] = Some(bits);
            Some(self.decide(rest)).filter(|decision| !matches!(decision, Decision::Holds))
        });
        self.fixed[name] = None;
        failure.unwrap_or(Decision::Holds)
    }

    /// Gives nothing if the steps are too few.
    fn attempt(&mut self, steps: u64) -> Option<Decision> {
        let instance = self.instance;
        self.with_formulas(steps, |terms, Formulas { fails, names, .. }| {
            let mut model = match solve(terms, fails, steps) {
                Answer::Impossible => return Some(Decision::Holds),
                Answer::Unknown => return None,
                Answer::Possible(model) => model,
            };
            let mut values = Values::default();
            for (value, [bits, is_poison]) in values.iter_mut().zip(names) {
                *value = Lane::new(model.value(terms, bits))
                    .undefined_if(model.value(terms, is_poison) == 1);
            }
            // Poison makes a poor example where a number would do.
            let numbers = values.map(|lane| Lane::new(lane.bits));
            let trial = instance.refute(&numbers).or_else(|| instance.refute(&values));
            Some(trial.map_or(Decision::Open(UNKNOWN_FUNCTION), Decision::Fails))
        })
    }

    /// Few values, outside of which the rule is shown not to apply.
    fn confine(&mut self, name: usize) -> Option<Vec<u64>> {
        let scalar = self.instance.names[name].scalar;
        scalar.is_int().then_some(())?;
        let width = scalar.width();
        let powers = (0..width).flat_map(|place| [1u64 << place, (2u64 << place).wrapping_sub(1)]);
        let mut values =
            Vec::from_iter((0..=width.into()).chain(powers).map(|it| truncate(it, width)));
        values.sort_unstable();
        values.dedup();
        self.with_formulas(CONFINING_STEPS, |terms, Formulas { applies, names, .. }| {
            let bits = names[name][0];
            let mut is_listed = Term::FALSE;
            for &value in &values {
                let value = terms.constant(terms.sort(bits), value);
                let is_value = terms.equal(bits, value);
                is_listed = terms.either(is_listed, is_value);
            }
            let escapes = terms.unless(applies, is_listed);
            let is_translated = !terms.is_exhausted();
            (is_translated && matches!(solve(terms, escapes, CONFINING_STEPS), Answer::Impossible))
                .then_some(())
        })?;
        Some(values)
    }

    /// Lets `work` take up to `steps`. Terms that ran out of steps mean nothing, and it does not see them.
    fn with_formulas<T>(
        &mut self,
        steps: u64,
        work: impl FnOnce(&mut Terms, Formulas) -> Option<T>,
    ) -> Option<T> {
        let allowed = steps.min(*self.steps_left);
        let mut terms = Terms::new(allowed);
        let formulas = translate(&mut terms, self.instance, &self.fixed);
        let outcome = if terms.is_exhausted() { None } else { work(&mut terms, formulas) };
        *self.steps_left -= allowed - terms.steps_left();
        outcome
    }
}
