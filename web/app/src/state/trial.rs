//! The Run view: which inputs it uses, and edits to them.

use std::collections::VecDeque;

use spvlab_protocol::{Aspect, Execution, InputEdit, Request, Tab, Trial};

use super::carry_inputs::Carry;
use super::{State, Verdict};
use crate::shared::Shared;

#[derive(Default)]
pub struct TrialState {
    pub execution: Option<Shared<Execution>>,
    /// Why the last edit was refused.
    pub complaint: Option<String>,
    /// That edit, whose text stays in its field.
    pub last_edit: Option<InputEdit>,
    pub search: String,
    /// Typed inputs that the page has put others in the place of.
    pub dropped: Option<String>,
    pub(super) carry: Carry,
    /// The trial that `execution` is of, unless a run has outdated it.
    pub(super) answered: Option<Trial>,
    /// The inputs on screen, with the edits that have been made to them since.
    inputs: String,
    /// The edits that are yet to be made.
    pub(super) edits: VecDeque<InputEdit>,
}

impl State {
    /// Unless the visitor has chosen inputs, those that show a difference, if there are any.
    pub(super) fn missing_trial(&self) -> Option<Trial> {
        let view = &self.session.view;
        let inputs = match (&view.inputs, self.verdict(view.step, Aspect::Behaviour)) {
            _ if view.tab != Tab::Run => return None,
            (Some(inputs), _) => Some(inputs.clone()),
            (None, Verdict::Pending) => return None,
            (None, Verdict::Unchanged) => None,
            (None, Verdict::Found(finding)) => finding.inputs.clone(),
        };
        Some(Trial { step: view.step, inputs, search: self.trial.search.clone() })
            .filter(|it| Some(it) != self.trial.answered.as_ref())
    }

    /// Whether the outputs on screen are of other inputs or another module than those on screen.
    pub fn is_trial_outdated(&self) -> bool {
        self.missing_trial().is_some() || !self.trial.edits.is_empty()
    }

    pub(super) fn edit_inputs(&mut self, edit: InputEdit) {
        self.trial.edits.push_back(edit);
    }

    pub(super) fn next_edit(&mut self) -> Option<Request> {
        let edit = self.trial.edits.pop_front()?;
        (self.trial.last_edit, self.trial.complaint) = (Some(edit.clone()), None);
        Some(Request::EditInputs(self.trial.inputs.clone(), edit))
    }

    pub(super) fn set_inputs(&mut self, inputs: Option<String>) {
        if let Some(inputs) = &inputs {
            self.trial.inputs.clone_from(inputs);
        }
        self.session.view.inputs = inputs;
        self.trial.complaint = None;
        self.work_changed();
    }

    /// They can be brought back.
    pub(super) fn drop_typed_inputs(&mut self) {
        if let Some(typed) = self.session.view.inputs.take() {
            self.trial.dropped = Some(typed);
        }
    }

    pub(super) fn restore_inputs(&mut self) {
        let dropped = self.trial.dropped.take();
        self.set_inputs(dropped);
    }

    pub(super) fn accept_execution(&mut self, trial: Trial, execution: Execution) {
        // A pending edit is of the inputs that are on screen, so those must stay.
        if self.missing_trial().as_ref() == Some(&trial) && self.trial.edits.is_empty() {
            self.trial.inputs.clone_from(&execution.inputs);
            self.carry_inputs(&execution);
            self.trial.execution = Some(Shared::new(execution));
            self.trial.answered = Some(trial);
        }
    }
}
