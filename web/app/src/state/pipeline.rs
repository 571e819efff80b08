//! Changes to the pipeline.

use spvlab_protocol::{PassChoice, PassSummary, Plan, Step};

use super::State;
use super::flags::TypedFlags;

#[derive(Debug)]
pub enum PipelineAction {
    ChooseRecipe(usize),
    Toggle(usize),
    EnableAll(bool),
    /// Puts a pass after the selected step.
    Add(String),
    Remove(usize),
    Move {
        from: usize,
        to: usize,
    },
    SetArgument(usize, String),
    /// The text of the flags has changed.
    EditFlags(String),
    ApplyFlags,
    ToggleEditing,
}

#[derive(Default)]
pub struct PipelineState {
    /// Whether the rows show their arguments and buttons, and the flags can be typed.
    pub is_editing: bool,
    pub typed_flags: Option<TypedFlags>,
    /// The pass that has just been turned off, and what the output was with it.
    turned_off: Option<TurnedOff>,
}

struct TurnedOff {
    name: String,
    was_idle: bool,
    digest: String,
}

impl State {
    /// The rows of the list: the visitor's passes, or those of an imported log.
    pub fn passes(&self) -> &[PassChoice] {
        self.log().map_or(&self.session.passes, |log| &log.passes)
    }

    pub fn pass_name(&self, index: usize) -> &str {
        self.passes().get(index).map_or("", |pass| &pass.name)
    }

    /// What the pass in row `index` did in the last run, if that run had it.
    pub fn pass_summary(&self, index: usize) -> Option<PassSummary> {
        let run = self.run.as_ref()?;
        let is_same_pass = run.passes().get(index)?.name == self.passes().get(index)?.name;
        is_same_pass.then(|| run.summary.passes[index])
    }

    pub(super) fn apply_to_pipeline(&mut self, action: PipelineAction) {
        if self.log().is_some() {
            return;
        }
        let count = self.session.passes.len();
        self.forget_toggle();
        match action {
            PipelineAction::ToggleEditing => {
                self.drop_unapplied_flags();
                return self.pipeline.is_editing ^= true;
            }
            PipelineAction::EditFlags(line) => return self.edit_flags(line),
            PipelineAction::ApplyFlags => return self.apply_flags(),
            PipelineAction::ChooseRecipe(index) => {
                let Some(catalog) = &self.catalog else { return };
                let passes = catalog.recipes[index].passes.clone();
                return self.set_plan(Plan { passes, options: self.session.options.clone() });
            }
            PipelineAction::Toggle(index) if index < count => self.toggle(index),
            PipelineAction::EnableAll(enabled) => {
                self.session.passes.iter_mut().for_each(|pass| pass.enabled = enabled);
            }
            PipelineAction::Add(name) => self.add(name),
            PipelineAction::Remove(index) if index < count => self.remove(index),
            PipelineAction::Move { from, to } if from < count && to < count => {
                let pass = self.session.passes.remove(from);
                self.session.passes.insert(to, pass);
                self.select_step(Step::Pass(to));
            }
            PipelineAction::SetArgument(index, argument) if index < count => {
                let pass = &mut self.session.passes[index];
                pass.name = PassChoice::spelled(pass.parts().0, &argument);
            }
            _ => return,
        }
        self.drop_unapplied_flags();
        self.work_changed();
    }

    pub(super) fn set_plan(&mut self, Plan { passes, options }: Plan) {
        (self.session.passes, self.session.options) = (passes, options);
        self.select_step(Step::Output);
        self.work_changed();
    }

    fn toggle(&mut self, index: usize) {
        let pass = &self.session.passes[index];
        let run = self.current_run().filter(|run| pass.enabled && run.summary.obstacle.is_none());
        self.pipeline.turned_off = run.map(|run| TurnedOff {
            name: pass.name.clone(),
            was_idle: !run.summary.passes[index].changed,
            digest: run.summary.digest.clone(),
        });
        self.session.passes[index].enabled ^= true;
    }

    fn add(&mut self, name: String) {
        let count = self.session.passes.len();
        let index = match self.session.view.step {
            Step::Input => 0,
            Step::Pass(index) if index < count => index + 1,
            _ => count,
        };
        self.session.passes.insert(index, PassChoice { name, enabled: true });
        self.select_step(Step::Pass(index));
    }

    fn remove(&mut self, index: usize) {
        self.session.passes.remove(index);
        match self.session.view.step {
            Step::Pass(shown) if shown > index => self.session.view.step = Step::Pass(shown - 1),
            Step::Pass(shown) if shown == self.session.passes.len() => {
                self.select_step(Step::Output)
            }
            _ => {}
        }
    }

    /// Once the run without a pass has come back.
    pub(super) fn say_if_output_is_same(&mut self) {
        let Some(digest) = self.current_run().map(|run| run.summary.digest.clone()) else { return };
        if let Some(pass) = self.pipeline.turned_off.take().filter(|pass| pass.digest == digest) {
            let why =
                if pass.was_idle { "it had nothing to do" } else { "later passes make up for it" };
            self.notice = Some(format!("Without {}, the output is the same: {why}.", pass.name));
        }
    }

    pub(super) fn forget_toggle(&mut self) {
        self.pipeline.turned_off = None;
    }
}
