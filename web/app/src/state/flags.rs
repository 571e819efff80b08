//! Flags that have been typed, and are not yet the pipeline.

use spvlab_protocol::{PassChoice, Plan, Request};

use super::{Action, PipelineAction, State};

#[derive(Default)]
pub struct TypedFlags {
    pub line: String,
    /// Why they were refused.
    pub complaint: Option<String>,
    /// Whether the engine is to read them.
    is_applying: bool,
    /// What the visitor has asked for since, which must be of these flags.
    waiting: Vec<Action>,
}

impl State {
    pub(super) fn edit_flags(&mut self, line: String) {
        self.pipeline.typed_flags = Some(TypedFlags { line, ..TypedFlags::default() });
    }

    pub(super) fn apply_flags(&mut self) {
        if let Some(typed) = &mut self.pipeline.typed_flags {
            typed.is_applying = true;
        }
    }

    /// Gives the action back, unless it uses the pipeline and so has to wait for the flags.
    pub(super) fn after_flags(&mut self, action: Action) -> Option<Action> {
        let uses_pipeline = matches!(
            action,
            Action::Export(_)
                | Action::Share(_)
                | Action::Pin
                | Action::Reduce(_)
                | Action::Pipeline(PipelineAction::ChooseRecipe(_))
        );
        let Some(typed) = self.pipeline.typed_flags.as_mut().filter(|_| uses_pipeline) else {
            return Some(action);
        };
        typed.is_applying = true;
        typed.waiting.push(action);
        None
    }

    pub(super) fn missing_flags(&self) -> Option<Request> {
        let typed = self.pipeline.typed_flags.as_ref().filter(|typed| typed.is_applying)?;
        Some(Request::ReadFlags(typed.line.clone()))
    }

    pub(super) fn accept_flags(&mut self, line: &str, plan: Result<Plan, String>) {
        let Some(typed) = self.pipeline.typed_flags.take_if(|typed| typed.line == line) else {
            return;
        };
        let TypedFlags { line, waiting, .. } = typed;
        match plan {
            Ok(plan) => self.set_typed_plan(plan),
            // A recipe takes the place of flags that are wrong.
            Err(_) if matches!(waiting[..], [Action::Pipeline(_), ..]) => {}
            Err(cause) => {
                if !waiting.is_empty() {
                    self.alert = Some(format!("Correct the flags first: {cause}"));
                }
                // A box that was closed meanwhile opens again, so that the refusal is seen.
                self.pipeline.is_editing = true;
                self.pipeline.typed_flags =
                    Some(TypedFlags { line, complaint: Some(cause), ..TypedFlags::default() });
                return;
            }
        }
        waiting.into_iter().for_each(|action| self.apply(action));
    }

    fn set_typed_plan(&mut self, plan: Plan) {
        let count_off = |passes: &[PassChoice]| passes.iter().filter(|pass| !pass.enabled).count();
        let loses_rows = count_off(&plan.passes) < count_off(&self.session.passes);
        self.set_plan(plan);
        if loses_rows {
            self.notice = Some(
                "Flags name only passes that run, so those that were off have left the list."
                    .into(),
            );
        }
    }

    /// The box goes back to the pipeline's own flags, unless the typed ones are being read.
    pub(super) fn drop_unapplied_flags(&mut self) {
        self.pipeline.typed_flags.take_if(|typed| !typed.is_applying);
    }
}
