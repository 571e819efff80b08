//! The page's state, and the one function that changes it.
//!
//! An action changes only what is wanted. After each, the model and the panes say which queries
//! they want, and take in the answers that the cache has. The workers are then asked for the rest.

use crate::model::{Command, Message, Model};
use crate::panes::{
    PaneAction, Panes, execution, graph, inspector, lessons, listing, passes, player,
};
use crate::ports::{Decor, Effect, Event, LineNote};

#[derive(Debug)]
pub enum Action {
    /// From the browser.
    Event(Event),
    /// For the model.
    Command(Command),
    /// For one pane.
    Pane(PaneAction),
}

impl From<Command> for Action {
    fn from(command: Command) -> Action {
        Action::Command(command)
    }
}

/// Most events are for the model. These are a pane's actions, which only the browser can see.
impl From<Event> for Action {
    fn from(event: Event) -> Action {
        match event {
            Event::LessonWanted(place) => lessons::Action::Want(place).into(),
            Event::LessonsLoaded(lessons) => lessons::Action::Loaded(lessons).into(),
            Event::LessonLeft => lessons::Action::Close.into(),
            Event::Hovered(hover) => inspector::Action::Hover(hover).into(),
            Event::SourceLineClicked(line) => listing::Action::FindSourceLine(line).into(),
            Event::BreakpointClicked(line) => player::Action::ToggleLineBreakpoint(line).into(),
            Event::PassDragged { from, to } => passes::Action::Move { from, to }.into(),
            Event::ImageRead { file, texture } => execution::Action::UseImage(file, texture).into(),
            event => Action::Event(event),
        }
    }
}

#[derive(Default)]
pub struct State {
    pub model: Model,
    pub panes: Panes,
    /// Changes each time that a run's views have all arrived.
    pub settled_runs: u32,
    decor: Decor,
    notes: Vec<LineNote>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Working,
    Ready,
    Error,
}

impl State {
    pub fn reduce(&mut self, action: Action) -> Vec<Effect> {
        let view = self.model.documents.is_open.then(|| self.model.session.view.clone());
        self.model.send(action);
        // An answer may lead to other queries, whose answers may be in the cache too.
        for round in 1.. {
            debug_assert!(round < 100, "a pane changes something in every round");
            while let Some(message) = self.model.inbox.pop_front() {
                self.deliver(message);
            }
            self.model.queries.start_round();
            self.fetch();
            if self.model.inbox.is_empty() && self.model.queries.repeats_last_round() {
                break;
            }
        }

        let (status, model) = (self.status(), &mut self.model);
        if view.is_some_and(|view| view != model.session.view) && model.reduction.is_none() {
            model.withdraw_link();
            model.perform(Effect::SaveView(model.session.view.clone()));
        }
        if self.decor != model.decor() {
            self.decor = model.decor();
            model.perform(Effect::Decorate(model.decor()));
        }
        // Notes on another text than the editor's would stand at the wrong lines.
        if model.current_run().is_some() && !model.is_estimating() || model.build.is_new_document {
            let notes = model.line_notes();
            if std::mem::replace(&mut self.notes, notes) != self.notes {
                model.perform(Effect::Annotate(self.notes.clone()));
            }
        }
        if status != Status::Working && std::mem::take(&mut model.is_settling) {
            self.settled_runs += 1;
            if self.settled_runs == 1 && model.is_stale() {
                model.perform(Effect::LoadTheRest);
            }
        }
        // A worker can start while the page does the rest, which may be to show a long text.
        let mut effects = model.queries.schedule();
        effects.append(&mut model.effects);
        effects
    }

    fn deliver(&mut self, message: Message) {
        let (model, panes) = (&mut self.model, &mut self.panes);
        match message {
            Message::Change(change) => {
                panes.all_mut().into_iter().for_each(|pane| pane.hear(change, model))
            }
            Message::Action(action) => match panes.passes.after_flags(action) {
                Some(Action::Event(event)) => model.handle(event),
                Some(Action::Command(command)) => model.update(command),
                Some(Action::Pane(action)) => panes.update(action, model),
                None => {}
            },
        }
    }

    /// The order is that in which a worker is asked.
    fn fetch(&mut self) {
        let model = &mut self.model;
        model.fetch();
        // A link from a later release may name a tab that this one lacks.
        if self.panes.tabs().all(|(tab, _)| tab != model.session.view.tab) {
            model.session.view.tab = Default::default();
        }
        for pane in self.panes.all_mut() {
            // No pane goes on before it has heard what has changed.
            if model.catalog.is_some() && model.inbox.is_empty() {
                pane.fetch(model);
            }
        }
        model.fetch_checks();
        model.fetch_preview();
    }

    pub fn status(&self) -> Status {
        let model = &self.model;
        let is_starting = !model.documents.is_open || self.panes.lessons.is_opening();
        if model.is_working() || (is_starting && model.build.failure.is_none()) {
            Status::Working
        } else if model.is_stale() || model.messages.alert.is_some() {
            Status::Error
        } else {
            Status::Ready
        }
    }

    /// Whether an action changes nothing on screen, except perhaps the status.
    pub fn is_unseen(&self, action: &Action) -> bool {
        match action {
            Action::Pane(PaneAction::Listing(listing::Action::Scrolled(_)))
            | Action::Pane(PaneAction::Graph(graph::Action::Panned(_))) => true,
            Action::Event(Event::Heard(ticket, _)) => self.model.queries.is_prefetch(*ticket),
            _ => false,
        }
    }
}
