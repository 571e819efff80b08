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
    match search.decide() {
        open @ Decision::Open(_) => instance.exhaust(steps_left).unwrap_or(open),
        decision => decision,
    }
}

struct Cases<'a> {
    instance: &'a Instance<'a>,
    /// The names that have one value in the present case.
    fixed: Vec<Option<u64>>,
    steps_left: &'a mut u64,
}

impl Cases<'_> {
    /// Each call fixes one more name, so this recurses no deeper than there are names.
    fn decide(&mut self) -> Decision {
        let doubt = match self.attempt(QUICK_STEPS) {
            doubt @ (None | Some(Decision::Open(_))) => doubt,
            Some(decision) => return decision,
        };
        let Some((name, values)) =
            (0..self.fixed.len()).find_map(|name| Some((name, self.confine(name)?)))
        else {
            let decision = doubt.or_else(|| self.attempt(*self.steps_left));
            return decision.unwrap_or(Decision::Open(OUT_OF_STEPS));
        };
        let failure = values.into_iter().find_map(|bits| {
            self.fixed[name] = Some(bits);
            Some(self.decide()).filter(|decision| !matches!(decision, Decision::Holds))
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
        (scalar.is_int() && self.fixed[name].is_none()).then_some(())?;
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
