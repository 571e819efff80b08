//! All of the page's state, and the one function that changes it.
//!
//! An action only changes what is wanted. After each, `schedule` compares that with what the
//! engine has answered, and asks for the first thing that is missing.

mod action;
mod answers;
mod checks;
mod graph;
mod listing;
mod reduction;
mod schedule;
#[cfg(test)]
mod tests;
mod trial;
mod view;
mod work;

use std::collections::VecDeque;
use std::sync::Arc;

use spvlab_protocol::{Catalog, Detail, Diagnostic, Format, Handle, Job, PassSummary, Request};
use spvlab_protocol::{Session, Step, Summary};

pub use self::action::{Action, Effect, Event};
use self::checks::Checks;
pub use self::checks::Verdict;
pub use self::graph::{Drawing, GraphAction, GraphState};
pub use self::listing::{ListingState, Scroll};
pub use self::reduction::{Phase, ReduceAction, Reduction, Shown};
use self::schedule::Channel;
pub use self::schedule::Worker;
pub use self::trial::TrialState;

#[derive(Default)]
pub struct State {
    pub catalog: Option<Catalog>,
    pub session: Session,
    /// The visitor's own work, if an example, a file or a link has replaced it.
    pub replaced: Option<Session>,
    /// The last run that succeeded.
    pub run: Option<Run>,
    /// Why the source did not assemble, the last time that it was tried.
    pub errors: Vec<Diagnostic>,
    /// The rules that the source broke, the last time that it was validated.
    pub faults: Vec<Diagnostic>,
    pub failure: Option<Failure>,
    /// A problem that stays on screen until it is dismissed or the work changes.
    pub alert: Option<String>,
    /// A line for the status bar.
    pub notice: Option<String>,
    pub listing: ListingState,
    pub graph: GraphState,
    pub trial: TrialState,
    /// Present while the Reduce view is open.
    pub reduction: Option<Reduction>,
    pub detail: Option<Detail>,
    pub shows_reference: bool,
    pub maximized: Option<Pane>,
    /// Changes each time that a run's views have all arrived.
    pub settled_runs: u32,

    /// Whether the session has been loaded from an example, a draft or a link.
    has_session: bool,
    /// Whether the address bar holds the work, which the draft then need not.
    is_linked: bool,
    /// The source as it was opened. A draft has none, since it may hold edits.
    opened_source: Option<Arc<str>>,
    /// Whether `replaced` holds edits, which only other edits may displace.
    replaced_is_edited: bool,
    source_is_rejected: bool,
    is_busy: bool,
    is_settling: bool,
    wants_link: bool,
    wants_file: Option<Format>,
    detail_is_for: Option<(Step, Handle)>,
    /// Files and links to open.
    errands: VecDeque<Request>,
    checks: Checks,
    viewer: Channel,
    checker: Channel,
    reducer: Channel,
    effects: Vec<Effect>,
}

pub struct Run {
    pub job: Job,
    pub summary: Summary,
}

/// The engine crashed or hung. The input is then run without passes, so that it can be read.
pub struct Failure {
    pub message: String,
    /// That failed too, so nothing more is tried until the visitor acts.
    pub is_total: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    Input,
    Result,
    Graph,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Working,
    Ready,
    Error,
}

impl State {
    pub fn reduce(&mut self, action: Action) -> Vec<Effect> {
        let view = self.has_session.then(|| self.session.view.clone());
        self.apply(action);
        if view.is_some_and(|view| view != self.session.view)
            && !self.is_linked
            && self.reduction.is_none()
        {
            self.save_draft();
        }
        self.schedule();
        if self.is_settling && self.status() != Status::Working {
            self.is_settling = false;
            self.settled_runs += 1;
        }
        std::mem::take(&mut self.effects)
    }

    fn apply(&mut self, action: Action) {
        match action {
            Action::Event(event) => self.handle(event),

            Action::LoadExample(index) => self.load_example(index),
            Action::RestoreReplaced => self.restore_replaced(),
            Action::ChooseRecipe(index) => self.choose_recipe(index),
            Action::TogglePass(index) => self.switch_passes(|at, enabled| enabled != (at == index)),
            Action::EnableAll(enabled) => self.switch_passes(|_, _| enabled),
            Action::AddPass(name) => self.add_pass(name),
            Action::ShowReference(shows) => self.shows_reference = shows,

            Action::SelectStep(step) => self.select_step(step),
            Action::MoveStep { forward, skip_idle } => self.move_step(forward, skip_idle),
            Action::ShowTab(tab) => self.relist(|view| view.tab = tab),
            Action::ToggleSideBySide => self.relist(|view| view.side_by_side ^= true),
            Action::ToggleReasons => self.relist(|view| view.hide_reasons ^= true),
            Action::Graph(action) => self.apply_to_graph(action),
            Action::Maximize(pane) => self.maximized = pane,

            Action::SelectRow { row, inst } => self.select_row(row, inst),
            Action::MoveRow { forward } => self.move_row(forward),
            Action::SelectInGraph(inst) => self.select_in_graph(inst),
            Action::Deselect => self.select(None),
            Action::Unfold(inst) => self.listing.unfold(inst),
            Action::Scrolled(rows) => self.listing.visible = rows,

            Action::ShowFailure(step, aspect) => self.show_failure(step, aspect),
            Action::Reveal(inst) => self.reveal(inst),
            Action::EditInputs(edit) => self.edit_inputs(edit),
            Action::ResetInputs => self.set_inputs(None),
            Action::Reduce(action) => self.apply_to_reduction(action),

            Action::Share => self.wants_link = self.has_session,
            Action::Download(format) => self.wants_file = Some(format),
            Action::GoToSource { line, column } => {
                self.maximized = self.maximized.filter(|&pane| pane == Pane::Input);
                self.effects.push(Effect::GoToSource { line, column });
            }
            Action::ToggleTheme => self.effects.push(Effect::ToggleTheme),
            Action::Retry => self.failure = None,
            Action::DismissAlert => self.alert = None,
        }
    }

    fn handle(&mut self, event: Event) {
        match event {
            Event::Started { fragment, draft } => self.start(fragment, draft),
            Event::Navigated(fragment) => self.follow_link(fragment),
            Event::Reading => self.is_busy = true,
            Event::Typing => {
                self.is_busy = true;
                self.work_changed();
            }
            Event::Edited(source) => self.edit(source),
            Event::FileRead(file) => {
                self.is_busy = false;
                self.errands.push_back(Request::Open(file));
            }
            Event::Problem(message) => {
                self.is_busy = false;
                self.alert = Some(message);
            }
            Event::Published(is_copied) => {
                let place = if is_copied { "on the clipboard and " } else { "" };
                self.notice = Some(format!("The link is {place}in the address bar."));
            }
            Event::Answered(worker, response) => self.accept(worker, *response),
            Event::Slow(worker) => self.channel(worker).is_slow = true,
            Event::Failed(worker, message) => self.fail(worker, message),
        }
    }

    pub fn status(&self) -> Status {
        let is_starting = !self.has_session && self.failure.is_none();
        if is_starting || self.is_busy || self.viewer.asked.is_some() {
            Status::Working
        } else if self.is_stale() || self.alert.is_some() {
            Status::Error
        } else {
            Status::Ready
        }
    }

    /// Whether an error keeps the result on screen from being that of the visitor's work.
    pub fn is_stale(&self) -> bool {
        !self.errors.is_empty() || self.failure.is_some()
    }

    /// What is marked in the editor.
    pub fn marks(&self) -> &[Diagnostic] {
        if self.errors.is_empty() { &self.faults } else { &self.errors }
    }

    /// What the pipeline's entry number `index` did in the last run, if that run had it.
    pub fn pass_summary(&self, index: usize) -> Option<PassSummary> {
        let run = self.run.as_ref()?;
        let is_same_pass = run.job.passes.get(index)?.name == self.session.passes.get(index)?.name;
        is_same_pass.then(|| run.summary.passes[index])
    }
}
