//! Validity and behaviour, which a second worker fills in once the views are on screen.

use spvlab_protocol::query::{AskSpirvVal, Check, PrepareChecks};
use spvlab_protocol::{Aspect, Engine, Finding, Handle, Outcome, PassChoice, Step, Stop, Tab};

use super::{Change, Model};
use crate::queries::Answer;
use crate::shared::Shared;

/// What is known of one aspect of a step.
#[derive(Clone, Debug, PartialEq)]
pub enum CheckState {
    Pending,
    /// The step changed nothing, so there is no behaviour to compare.
    Unchanged,
    Found(Shared<Finding>),
}

impl CheckState {
    /// Whether two modules were found to differ, if only by rounding.
    pub fn is_different(&self) -> bool {
        matches!(self, CheckState::Found(it) if it.outcome == Outcome::Bad || it.inputs.is_some())
    }
}

impl From<Option<Answer<Finding>>> for CheckState {
    fn from(answer: Option<Answer<Finding>>) -> CheckState {
        answer.map_or(CheckState::Pending, |answer| {
            CheckState::Found(answer.unwrap_or_else(|error| {
                let summary = format!("Not checked, since {}", error.cause);
                Shared::new(Finding { summary, ..Finding::default() })
            }))
        })
    }
}

impl Model {
    pub fn check_state(&self, step: Step, aspect: Aspect) -> CheckState {
        let Some(check) = self.check_for(step, aspect) else { return CheckState::Unchanged };
        self.get(&check).or_else(|| self.get(&PrepareChecks {})?.err().map(Err)).into()
    }

    /// The same, and has it checked before the steps that no pane has asked about.
    pub fn want_check(&mut self, step: Step, aspect: Aspect) -> CheckState {
        let state = self.check_state(step, aspect);
        if let Some(check) = self.check_for(step, aspect).filter(|_| state == CheckState::Pending) {
            self.want(&check);
        }
        state
    }

    pub fn finding(&self, step: Step, aspect: Aspect) -> Option<Shared<Finding>> {
        match self.check_state(step, aspect) {
            CheckState::Found(finding) => Some(finding),
            CheckState::Pending | CheckState::Unchanged => None,
        }
    }

    pub fn has_failed(&self, step: Step, aspect: Aspect) -> bool {
        self.finding(step, aspect).is_some_and(|finding| finding.outcome == Outcome::Bad)
    }

    pub fn first_failure(&self) -> Option<(Step, Aspect)> {
        let mut checks = self.checked_steps().flat_map(|step| Aspect::ALL.map(|it| (step, it)));
        checks.find(|&(step, aspect)| self.has_failed(step, aspect))
    }

    /// The pass in which spirv-opt failed, if it did.
    pub fn stop(&self) -> Option<&Stop> {
        self.run()?.summary.stop.as_ref().filter(|stop| self.pass_summary(stop.pass).is_some())
    }

    /// spirv-val's word on the selected step. It is asked unbidden only once spirv-opt is here.
    pub fn second_opinion(&self) -> Option<CheckState> {
        Some(self.get(&self.question_for_spirv_val()?).into())
    }

    fn question_for_spirv_val(&self) -> Option<AskSpirvVal> {
        let is_theirs = |it: &PassChoice| it.enabled && it.engine() == Engine::SpirvOpt;
        let is_wanted = self.asks_spirv_val || self.run()?.passes().iter().any(is_theirs);
        let step = self.check_for(self.session.view.step, Aspect::Validity)?.step;
        (is_wanted && !self.is_replaying()).then_some(AskSpirvVal { step })
    }

    pub(super) fn prepare_checks(&mut self) {
        self.want(&PrepareChecks {});
    }

    /// Validity is quick, and goes first.
    pub fn fetch_checks(&mut self) {
        self.question_for_spirv_val().inspect(|question| _ = self.want(question));
        let steps = Vec::from_iter(self.checked_steps());
        for aspect in Aspect::ALL {
            steps.iter().for_each(|&step| _ = self.want_check(step, aspect));
        }
    }

    /// In the Run view if inputs show it, and otherwise in the diff.
    pub(super) fn show_failure(&mut self, step: Step, aspect: Aspect) {
        let finding = self.finding(step, aspect);
        self.phone_area = super::Area::Result;
        if aspect == Aspect::Behaviour && finding.as_ref().is_none_or(|it| it.inputs.is_some()) {
            self.select_step(step);
            self.session.view.rewrite = None;
            self.show_tab(Tab::RUN);
            return self.announce(Change::CounterexampleWanted);
        }
        self.show_in_diff(step, finding.and_then(|it| it.faults.first()?.inst));
    }

    pub(super) fn show_in_diff(&mut self, step: Step, inst: Option<Handle>) {
        self.select_step(step);
        self.show_tab(Tab::DIFF);
        inst.inspect(|&inst| self.reveal(inst));
    }

    /// The check that speaks for a step. An idle pass has none of its own.
    fn check_for(&self, step: Step, aspect: Aspect) -> Option<Check> {
        let mut changes = self.checked_steps().filter(|it| matches!(it, Step::Pass(_)));
        let step = match aspect {
            // Only the output must be legal, where the steps on its way need not be.
            Aspect::Validity if step == Step::Output => step,
            // A module is as valid as when it last changed.
            Aspect::Validity => changes.take_while(|&it| it <= step).last().unwrap_or(Step::Input),
            Aspect::Behaviour => {
                changes.any(|it| it == step || step == Step::Output).then_some(step)?
            }
        };
        Some(Check { step, aspect })
    }

    /// The two ends of the last run, and the passes between them that made changes.
    fn checked_steps(&self) -> impl Iterator<Item = Step> {
        let passes = self.run().into_iter().flat_map(|run| run.summary.passes.iter().enumerate());
        let changes = passes.filter(|(_, pass)| pass.changed).map(|(index, _)| Step::Pass(index));
        [Step::Input].into_iter().chain(changes).chain([Step::Output])
    }
}
