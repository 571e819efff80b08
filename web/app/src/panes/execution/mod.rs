//! The Run view: which inputs it uses, and edits to them.

mod carry;
mod scene;
mod specialize;
mod view;

use std::collections::VecDeque;

use spvlab_protocol::query::{EditInputs, Execute};
use spvlab_protocol::{Aspect, Execution, InputEdit, Pictures, Tab, TextureFile};
use yew::Html;

use self::carry::Carry;
use super::Pane;
use crate::model::{Change, CheckState, Executed, Model};
use crate::queries::Answer;
use crate::shared::Shared;
use crate::widgets::Sender;

#[derive(Debug)]
pub enum Action {
    Edit(InputEdit),
    FindFields(String),
    Reset,
    /// Brings back typed inputs that the page has put others in the place of.
    Restore,
    /// Optimizes again, with the constants' present values.
    Specialize,
    /// The same, once those values are known.
    SpecializeWith(String),
    /// For the texture of this number, or else for that of the colour.
    UseImage(TextureFile, Option<usize>),
}

#[derive(Default)]
pub struct ExecutionPane {
    pub execution: Option<Shared<Execution>>,
    /// Those of `execution`.
    pub pictures: Option<Shared<Pictures>>,
    /// The last edit, if it moved a slider. The slider stays there while answers catch up.
    slide: Option<InputEdit>,
    /// What waits for a current execution: an image needs its textures, and specializing its constants.
    waiting: Vec<Action>,
    /// The last edit and what is wrong with it, if it was refused. Its text stays in its field.
    pub refusal: Option<(InputEdit, String)>,
    /// What `execution` was made from.
    answer: Option<Answer<Execution>>,
    /// Whether the outputs on screen are of other inputs or another module than those on screen.
    pub is_outdated: bool,
    search: String,
    /// Typed inputs that can be brought back.
    dropped: Option<String>,
    carry: Carry,
    /// The inputs on screen, with the edits that have been made to them since.
    inputs: String,
    /// The edits that are yet to be made.
    edits: VecDeque<InputEdit>,
}

impl ExecutionPane {
    pub fn update(&mut self, action: Action, model: &mut Model) {
        self.slide = None;
        match action {
            Action::Edit(edit) => self.queue(edit),
            Action::Specialize => self.waiting.push(action),
            Action::SpecializeWith(values) => specialize::specialize(&values, model),
            Action::UseImage(..) => {
                model.show_tab(Tab::RUN);
                self.waiting.push(action);
            }
            Action::FindFields(name) => self.search = name,
            Action::Reset => self.set_inputs(None, model),
            Action::Restore => {
                let dropped = self.dropped.take();
                self.set_inputs(dropped, model)
            }
        }
    }

    /// Of the moves of a slider that wait their turn, only the last counts.
    fn queue(&mut self, edit: InputEdit) {
        if let InputEdit::Slide { target, component, .. } = &edit {
            if matches!(self.edits.back(), Some(InputEdit::Slide { target: last, component: its, .. }) if (last, its) == (target, component))
            {
                self.edits.pop_back();
            }
            self.slide = Some(edit.clone());
        }
        self.edits.push_back(edit);
    }

    /// Carries out what has waited for `execution`.
    fn resume(&mut self, execution: &Execution, model: &mut Model) {
        for action in std::mem::take(&mut self.waiting) {
            match (action, &execution.scene) {
                (Action::UseImage(file, texture), Some(scene))
                    if let Some(it) = scene.textures.get(texture.unwrap_or(scene.main_texture)) =>
                {
                    model.send(Action::Edit(InputEdit::Image { target: it.target.clone(), file }));
                }
                (image @ Action::UseImage(..), None)
                    if matches!(execution.pictures, Some(Ok(_))) =>
                {
                    model.send(Action::Edit(InputEdit::AddScene));
                    self.waiting.push(image);
                }
                (Action::UseImage(file, _), _) => {
                    model.alert(format!(
                        "{} is an image, and no fragment shader here has a texture for it.",
                        file.name
                    ));
                }
                _ if execution.specialization.is_empty() => {}
                _ => model.send(Action::SpecializeWith(execution.specialization.clone())),
            }
        }
    }

    fn set_inputs(&mut self, inputs: Option<String>, model: &mut Model) {
        if let Some(inputs) = &inputs {
            self.inputs.clone_from(inputs);
        }
        (model.session.view.inputs, self.refusal) = (inputs, None);
        model.work_changed();
    }

    fn drop_typed_inputs(&mut self, model: &mut Model) {
        self.slide = None;
        self.dropped = model.session.view.inputs.take().or(self.dropped.take());
    }

    /// Gives nothing until all have been made.
    fn fetch_edits(&mut self, model: &mut Model) -> Option<()> {
        while let Some(edit) = self.edits.front().cloned() {
            match model.want(&EditInputs { inputs: self.inputs.clone(), edit: edit.clone() })? {
                Ok(inputs) => self.set_inputs(Some(inputs.to_string()), model),
                Err(error) if !matches!(edit, InputEdit::Field { .. } | InputEdit::Json(_)) => {
                    self.waiting.clear();
                    model.alert(error.cause.clone());
                }
                Err(error) => self.refusal = Some((edit, error.cause.clone())),
            }
            self.edits.pop_front();
        }
        Some(())
    }

    /// Unless the visitor has chosen inputs, it runs those that show a difference, if there are any.
    fn fetch_execution(&mut self, model: &mut Model) -> Option<()> {
        let step = model.session.view.step;
        let inputs = match model.session.view.inputs.clone() {
            None => match model.want_check(step, Aspect::Behaviour) {
                CheckState::Pending => return None,
                CheckState::Unchanged => None,
                CheckState::Found(finding) => finding.inputs.clone(),
            },
            typed => typed,
        };
        let query =
            Execute { step, rewrite: model.shown_rewrite(), inputs, search: self.search.clone() };
        let answer = model.want(&query)?;
        if self.answer.replace(answer.clone()).as_ref() != Some(&answer) {
            let execution = answer.unwrap_or_else(|error| {
                let endings = [(); 2].map(|()| format!("No result: {}", error.cause));
                let inputs = query.inputs.unwrap_or_default();
                Shared::new(Execution { inputs, endings, ..Execution::default() })
            });
            self.inputs.clone_from(&execution.inputs);
            self.carry_inputs(&execution, model);
            self.pictures = execution.pictures.clone().and_then(Result::ok).map(Shared::new);
            self.execution = Some(execution);
        }
        let execution = self.execution.clone()?;
        self.resume(&execution, model);
        Some(())
    }
}

impl Pane for ExecutionPane {
    fn hear(&mut self, change: Change, model: &mut Model) {
        match change {
            Change::Opened => *self = ExecutionPane::default(),
            Change::Edited => self.watch_inputs(model),
            Change::CounterexampleWanted => self.drop_typed_inputs(model),
            _ => {}
        }
    }

    fn fetch(&mut self, model: &mut Model) {
        // An edit is of the inputs that are on screen, so those must stay until it is made.
        let is_shown = self.fetch_edits(model).is_some()
            && [Tab::RUN, Tab::DEBUG].contains(&model.session.view.tab);
        let is_due = is_shown && !model.build.is_new_document;
        self.is_outdated = !is_due || self.fetch_execution(model).is_none();
        let (pictures, is_current) = (self.pictures.clone(), !self.is_outdated);
        model.executed =
            self.execution.clone().map(|execution| Executed { execution, pictures, is_current });
    }

    fn view(&self, model: &Model, send: &Sender) -> Html {
        view::execution(self, model, send)
    }

    fn tabs(&self) -> &'static [(Tab, &'static str)] {
        const { &[(Tab::RUN, "Run")] }
    }
}
