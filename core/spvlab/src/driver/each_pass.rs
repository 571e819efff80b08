//! `--validate-after-all` and `--check-after-all`: a review of each pass in turn, which stops at
//! the first fault.

use spvlab_passes::Fidelity;
use spvlab_run::{Baseline, Effort, Verdict};
use spvlab_timeline::Step;

use super::events::{DriverError, Event};
use super::policy::Judgement;
use super::review::{Behaviour, Review};
use super::step_checks::weaker;
use super::validity::Validity;

/// Takes the passes of a timeline in order, as it grows or once it is whole.
///
/// While each pass is proved, so is its result against the input. Any other result is checked against
/// the input, which has to be run only once. After a pass that may change behaviour, its result takes
/// the input's place.
#[derive(Default)]
pub struct EachPass {
    baseline: Option<Baseline>,
    /// Whether a pass changed behaviour, as it may.
    has_excused: bool,
    /// Whether some result has taken the input's place.
    has_new_baseline: bool,
    /// Of the verdicts that were no difference, the one that shows least.
    weakest: Option<Verdict>,
    /// The verdict on the latest result, if that is still compared with `baseline`.
    latest: Option<Verdict>,
}

impl EachPass {
    /// Makes the checks that the configuration asks for, of the pass with this index.
    pub fn check(
        &mut self,
        review: Review,
        index: usize,
        tell: &mut dyn FnMut(Event),
    ) -> Result<(), DriverError> {
        let Review { timeline, config } = review;
        if !timeline.changed(index) {
            return Ok(());
        }
        // A pass may run more than once, so it is numbered, as `--diff` numbers it.
        let steps = &config.pipeline.steps;
        let number = steps[..=index].iter().filter(|step| step.enabled).count();
        let (pass, step) =
            (format!("pass {number} (--{})", steps[index].label()), Step::Pass(index));

        if config.validates_each_pass
            && let Validity::Invalid(problems) = review.validity(step)
        {
            let result = Box::new(timeline.to_input(step));
            return Err(DriverError::InvalidResult { pass, result, problems });
        }
        if !config.checks_each_pass {
            return Ok(());
        }

        let effort =
            Effort { specializes: config.pipeline.keeps_specialization(), ..Effort::default() };
        let baseline = match self.baseline.take() {
            Some(baseline) => baseline,
            None => review.baseline(index, effort)?,
        };
        let proof = match self.latest.take() {
            Some(latest) if latest.is_proved() => {
                review.baseline(index, effort)?.prove(&timeline.after(step).to_module()?)
            }
            _ => None,
        };
        let Behaviour { verdict, judgement, culprit, .. } = match proof.filter(Verdict::is_proved) {
            Some(proof) => Behaviour::plain(proof),
            None => review.against(&baseline, step)?,
        };
        if judgement.is_none() && !review.tolerance(index..index + 1).expects_change() {
            (self.baseline, self.latest) = (Some(baseline), Some(verdict.clone()));
        } else {
            self.has_new_baseline = true;
        }
        match (verdict, judgement) {
            (Verdict::Different(difference), Some(Judgement::Fault)) => {
                let difference =
                    culprit.as_ref().map_or(difference, |it| it.difference.clone().into());
                return Err(DriverError::Miscompile {
                    pass,
                    culprit: culprit.map(Box::new),
                    difference,
                });
            }
            (Verdict::Different(difference), _) => {
                let excuse = match judgement {
                    Some(Judgement::Rounding) => "expected rounding",
                    _ => "changes behaviour on purpose",
                };
                tell(Event::Note(format!("{pass}: {excuse}: {difference}")));
                self.has_excused = true;
            }
            (verdict, _) => self.weakest = Some(weaker(self.weakest.take(), verdict)),
        }
        if steps[index].pass.fidelity == Fidelity::FixesSpecialization {
            tell(Event::Note(format!(
                "{pass}: fixes specialization constants on purpose, \
                so only their default values are checked"
            )));
        }
        Ok(())
    }

    /// What the checks of behaviour have come to.
    pub fn conclusion(&self) -> Event<'static> {
        let pass = if self.has_excused { "other pass" } else { "pass" };
        let proof = self.latest.as_ref().filter(|it| it.is_proved() && !self.has_new_baseline);
        match &self.weakest {
            None => Event::Note(format!("no {pass} changed the module")),
            Some(weakest)
                if let Some(proof) = proof
                    && !weakest.is_proved() =>
            {
                Event::Note(format!(
                    "after the last pass, {proof}; after an earlier one, {weakest}"
                ))
            }
            Some(Verdict::Inconclusive { reason, .. }) => {
                Event::Warning(format!("the check is inconclusive: {reason}"))
            }
            Some(verdict) => Event::Note(format!("after every {pass}, {verdict}")),
        }
    }
}
