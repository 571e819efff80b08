//! Validity and behaviour, which a second worker fills in once the views are on screen.

use std::collections::BTreeMap;

use spvlab_protocol::{Aspect, Finding, Job, Outcome, Request, Step, Tab};

use super::State;

#[derive(Default)]
pub(super) struct Checks {
    /// Those of the last run. An idle pass has none of its own.
    pub findings: BTreeMap<(Step, Aspect), Finding>,
    /// Why the checker could not even run the pipeline.
    pub failure: Option<Finding>,
}

/// What is known of one aspect of a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict<'a> {
    Pending,
    /// The step changed nothing, so there is no behaviour to compare.
    Unchanged,
    Found(&'a Finding),
}

impl State {
    pub fn verdict(&self, step: Step, aspect: Aspect) -> Verdict<'_> {
        let checked = match aspect {
            // Only the output must be legal, where the steps on its way need not be.
            Aspect::Validity if step == Step::Output => step,
            // A module is as valid as when it last changed.
            Aspect::Validity => {
                self.changed_steps().take_while(|&it| it <= step).last().unwrap_or(Step::Input)
            }
            Aspect::Behaviour
                if self.changed_steps().any(|it| it == step || step == Step::Output) =>
            {
                step
            }
            Aspect::Behaviour => return Verdict::Unchanged,
        };
        let finding = self.checks.findings.get(&(checked, aspect)).or(self.checks.failure.as_ref());
        finding.map_or(Verdict::Pending, Verdict::Found)
    }

    pub fn first_failure(&self) -> Option<(Step, Aspect)> {
        let mut findings = self.checks.findings.iter();
        findings.find(|(_, finding)| finding.outcome == Outcome::Bad).map(|(&key, _)| key)
    }

    pub fn is_checking(&self) -> bool {
        self.checker.asked.is_some()
            || self.viewer.foresight.guess.is_some()
            || self.next_check().is_some()
    }

    pub(super) fn show_failure(&mut self, step: Step, aspect: Aspect) {
        self.select_step(step);
        match aspect {
            Aspect::Validity => {
                self.show_tab(Tab::Diff);
                let faults = self.checks.findings.get(&(step, aspect)).map(|it| &it.faults);
                faults.and_then(|faults| faults.first()?.inst).inspect(|&inst| self.reveal(inst));
            }
            Aspect::Behaviour => {
                self.drop_typed_inputs();
                self.show_tab(Tab::Run);
            }
        }
    }

    pub(super) fn checked_job(&self) -> Option<&Job> {
        self.run.as_ref().filter(|_| self.checks.failure.is_none()).map(|run| &run.job)
    }

    pub(super) fn next_check(&self) -> Option<Request> {
        let job = self.checked_job()?;
        let request = self
            .missing_trial()
            .map(Request::Execute)
            .or_else(|| self.pinned_check().filter(|_| self.pinned_behaviour().is_none()))
            .or_else(|| self.missing_check().map(|(step, aspect)| Request::Check(step, aspect)))?;
        Some(if self.checker.holds.as_ref() == Some(job) {
            request
        } else {
            Request::Run(job.clone())
        })
    }

    /// The step on screen goes first, and then validity, which is quick.
    fn missing_check(&self) -> Option<(Step, Aspect)> {
        let shown = self.session.view.step;
        let is_compared = self.verdict(shown, Aspect::Behaviour) != Verdict::Unchanged;
        let whole = self.changed_steps().next().map(|_| Step::Output);
        let mut checks = [(Step::Input, Aspect::Validity)]
            .into_iter()
            .chain(
                (is_compared && self.session.view.tab == Tab::Run)
                    .then_some((shown, Aspect::Behaviour)),
            )
            .chain(self.changed_steps().chain([Step::Output]).map(|step| (step, Aspect::Validity)))
            .chain(self.changed_steps().chain(whole).map(|step| (step, Aspect::Behaviour)));
        checks.find(|key| !self.checks.findings.contains_key(key))
    }

    fn changed_steps(&self) -> impl Iterator<Item = Step> {
        let passes = self.run.iter().flat_map(|run| run.summary.passes.iter().enumerate());
        passes.filter(|(_, pass)| pass.changed).map(|(index, _)| Step::Pass(index))
    }

    pub(super) fn accept_finding(&mut self, step: Step, aspect: Aspect, finding: Finding) {
        let is_of_the_editors_text = self.run.as_ref().is_some_and(|run| self.is_current(&run.job));
        if (step, aspect) == (Step::Input, Aspect::Validity) && is_of_the_editors_text {
            self.faults.clone_from(&finding.marks);
            self.mark_errors();
        }
        self.checks.findings.insert((step, aspect), finding);
    }
}
