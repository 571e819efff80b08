//! The list of passes, and changes to the pipeline.

mod controls;
mod flags;
mod removals;
mod view;

use spvlab_protocol::{Engine, PassChoice, Plan, Step};
use yew::Html;

use self::flags::TypedFlags;
use self::removals::Removal;
use super::Pane;
use crate::model::{Change, Model, Run};
use crate::widgets::Sender;

#[derive(Debug)]
pub enum Action {
    ChooseRecipe(usize),
    ChooseEngine(Engine),
    Toggle(usize),
    EnableAll,
    DisableAll,
    /// Puts a pass after the selected step.
    Add(String),
    Remove(usize),
    UndoRemoval,
    Move {
        from: usize,
        to: usize,
    },
    SetArgument(usize, String),
    /// The text of the flags has changed.
    EditFlags(String),
    ApplyFlags,
    ToggleEditing,
    ToggleIdle,
}

#[derive(Default)]
pub struct PassesPane {
    /// Whether the rows show their arguments and buttons, and the flags can be typed.
    is_editing: bool,
    /// Whether runs of idle passes have a row for each.
    shows_idle: bool,
    typed_flags: Option<TypedFlags>,
    /// The pass that has just been turned off, and what the output was with it.
    turned_off: Option<TurnedOff>,
    /// The latest is last.
    removals: Vec<Removal>,
}

struct TurnedOff {
    index: usize,
    was_idle: bool,
    digest: String,
    later_work: Vec<(isize, usize)>,
}

impl PassesPane {
    pub fn update(&mut self, action: Action, model: &mut Model) {
        if let Action::ToggleIdle = action {
            return self.shows_idle ^= true;
        }
        if model.log().is_some() {
            return;
        }
        self.turned_off = None;
        let (is_loaded, present) = (model.catalog.is_some(), model.engine());
        let passes = &mut model.session.passes;
        match action {
            Action::ToggleEditing => {
                self.drop_unapplied_flags();
                return self.is_editing ^= true;
            }
            Action::EditFlags(line) => return self.edit_flags(line),
            Action::ApplyFlags => return self.apply_flags(),
            Action::ChooseRecipe(index) => {
                let Some(recipe) = model.recipes().into_iter().nth(index) else { return };
                return set_plan(Plan { passes: recipe.passes, ..model.session.plan() }, model);
            }
            Action::ChooseEngine(engine) if is_loaded && engine != present => {
                return set_plan(
                    Plan { passes: model.passes_on(engine), ..model.session.plan() },
                    model,
                );
            }
            Action::Toggle(index) if index < passes.len() => self.toggle(index, model),
            Action::EnableAll => passes.iter_mut().for_each(|pass| pass.enabled = true),
            Action::DisableAll => passes.iter_mut().for_each(|pass| pass.enabled = false),
            Action::Add(name) => add(name, model),
            Action::Remove(index) if index < passes.len() => self.remove(index, model),
            Action::UndoRemoval => {
                let Some(()) = self.undo_removal(model) else { return };
            }
            Action::Move { from, to } if from.max(to) < passes.len() => {
                let pass = passes.remove(from);
                passes.insert(to, pass);
                model.select_step(Step::Pass(to));
            }
            Action::SetArgument(index, argument) if let Some(pass) = passes.get_mut(index) => {
                pass.name =
                    pass.engine().pass(&PassChoice::spelled(pass.parts().0, &argument)).name;
            }
            _ => return,
        }
        self.drop_unapplied_flags();
        model.work_changed();
    }

    fn toggle(&mut self, index: usize, model: &mut Model) {
        let pass = &model.session.passes[index];
        let run = model.current_run().filter(|run| pass.enabled && run.summary.obstacle.is_none());
        self.turned_off = run.map(|run| TurnedOff {
            index,
            later_work: work_after(index, run),
            was_idle: !run.summary.passes[index].changed,
            digest: run.summary.digest.clone(),
        });
        model.session.passes[index].enabled ^= true;
    }

    /// Once the run without a pass has come back.
    fn say_if_output_is_same(&mut self, model: &mut Model) {
        let Some(run) = model.current_run() else { return };
        if let Some(pass) = self.turned_off.take().filter(|it| it.digest == run.summary.digest) {
            let why = match pass.was_idle {
                true => ": it had nothing to do",
                false if pass.later_work != work_after(pass.index, run) => {
                    ": later passes make up for it"
                }
                false => ", apart from the numbers of its ids",
            };
            let name = model.pass_name(pass.index);
            model.notify(format!("Without {name}, the output is the same{why}."));
        }
    }
}

impl Pane for PassesPane {
    fn hear(&mut self, change: Change, _: &mut Model) {
        match change {
            Change::Opened => {
                (self.typed_flags, self.turned_off, self.removals) = Default::default()
            }
            Change::Edited => self.turned_off = None,
            _ => {}
        }
    }

    fn fetch(&mut self, model: &mut Model) {
        self.fetch_flags(model);
        self.say_if_output_is_same(model);
    }

    fn view(&self, model: &Model, send: &Sender) -> Html {
        view::passes(self, model, send)
    }
}

fn set_plan(Plan { passes, options }: Plan, model: &mut Model) {
    (model.session.passes, model.session.options) = (passes, options);
    model.select_step(Step::Output);
    model.work_changed();
}

fn add(name: String, model: &mut Model) {
    let count = model.session.passes.len();
    let index = match model.session.view.step {
        Step::Input => 0,
        Step::Pass(index) if index < count => index + 1,
        _ => count,
    };
    model.session.passes.insert(index, PassChoice { name, enabled: true });
    model.select_step(Step::Pass(index));
}

/// How much each pass after this one changed the size, and in how many rewrites.
fn work_after(index: usize, run: &Run) -> Vec<(isize, usize)> {
    run.summary.passes.iter().skip(index + 1).map(|it| (it.delta, it.rewrites)).collect()
}
