//! The Debug view and the Watch view: where they stand in a recording, and moves along it.
//!
//! The engine does the stepping. Its frame goes in the model, since the listing, the graph and the
//! editor all show a part of it.

mod transport;
mod view;

use std::collections::VecDeque;

use spvlab_protocol::query::{DebugRun, Query, WatchAnalysis};
use spvlab_protocol::{Analysis, Frame, Handle, Motion, Playing, RunSubject, Sides, Step, Tab};
use yew::Html;

pub use self::transport::{dock, key_action};
pub use self::view::pixel_at;
use super::Pane;
use crate::model::{Area, Change, Model};
use crate::queries::Answer;
use crate::shared::Shared;
use crate::widgets::Sender;

#[derive(Clone, Copy, Debug)]
pub enum Action {
    Move(Motion),
    TogglePlay,
    /// It is time for the next step of playing.
    Tick,
    /// Without a handle, on the selected instruction.
    ToggleBreakpoint(Option<Handle>),
    /// On a line of the file on screen.
    ToggleLineBreakpoint(usize),
    ClearBreakpoints,
    ToggleByLine,
    /// A click on or beside a picture, in any view.
    DebugPixel(Option<(u32, u32)>),
    /// Runs the inputs on which a step was found to differ, up to the first value that does.
    FindParting(Step),
    WatchPass,
}

#[derive(Default)]
pub struct PlayerPane {
    /// Those that are yet to be made.
    motions: VecDeque<Motion>,
    /// What led to the model's frame, so that it need not be asked for again.
    answered: (Playing, Motion),
    /// What the position is in: the tab, the step, the rewrite, and the graph's sides.
    place: Option<(Tab, Step, Option<usize>, Sides)>,
    is_playing: bool,
    is_outdated: bool,
    error: Option<String>,
}

#[derive(Clone, Copy)]
enum Need {
    Now,
    IfKnown,
    Later,
}

impl PlayerPane {
    pub fn update(&mut self, action: Action, model: &mut Model) {
        let (file, selected) = (model.shown_tab(), model.session.view.selected);
        let playing = &mut model.session.view.playing;
        match action {
            Action::Move(motion) => {
                // Of a slider's moves that wait their turn, only the last counts.
                if self.motions.len() > 1 && matches!(motion, Motion::To(_)) {
                    self.motions.pop_back();
                }
                self.motions.push_back(motion);
                self.is_playing = false;
            }
            Action::TogglePlay => {
                self.is_playing ^= true;
                let is_over = model.frame.as_ref().is_some_and(|it| it.last == playing.position);
                self.motions.extend((is_over && self.is_playing).then_some(Motion::To(0)));
            }
            Action::Tick if self.motions.is_empty() => self.motions.push_back(Motion::Forward),
            Action::Tick => {}
            Action::ToggleBreakpoint(inst) => {
                inst.or(selected).into_iter().for_each(|it| toggle(&mut playing.breakpoints, it))
            }
            Action::ToggleLineBreakpoint(line) => {
                toggle(&mut playing.line_breakpoints, (file, line))
            }
            Action::ClearBreakpoints => {
                (playing.breakpoints, playing.line_breakpoints) = Default::default()
            }
            Action::ToggleByLine => playing.by_line ^= true,
            Action::DebugPixel(None) => {}
            Action::DebugPixel(pixel) => self.open(Tab::DEBUG, Motion::ToPixel(pixel), model),
            Action::FindParting(step) => {
                (playing.pixel, playing.invocation) = (None, None);
                (model.session.view.graph, model.session.view.rewrite) = (Sides::Both, None);
                model.select_step(step);
                model.announce(Change::CounterexampleWanted);
                self.open(Tab::DEBUG, Motion::ToParting, model);
            }
            Action::WatchPass => {
                playing.analysis = Analysis::OfPass;
                self.open(Tab::WATCH, Motion::To(0), model);
            }
        }
    }

    fn open(&mut self, tab: Tab, motion: Motion, model: &mut Model) {
        model.show_tab(tab);
        model.phone_area = Area::Result;
        self.update(Action::Move(motion), model);
    }

    /// A position means nothing in another recording.
    fn follow_view(&mut self, model: &mut Model) {
        let rewrite = model.shown_rewrite();
        let view = &mut model.session.view;
        let sides = if view.tab == Tab::DEBUG { view.graph } else { Sides::After };
        let place = (view.tab.clone(), view.step, rewrite, sides);
        if self.place.replace(place.clone()).is_some_and(|old| old != place) {
            (view.playing.position, self.is_playing) = (0, false);
        }
    }

    /// Gives nothing until every motion has been made.
    fn fetch_frame(&mut self, model: &mut Model) -> Option<()> {
        loop {
            let playing = model.session.view.playing.clone();
            let is_settled = model.frame.as_ref().is_some_and(|it| it.playing == playing);
            if self.motions.is_empty() && is_settled {
                let known = ask(model, self.answered.clone(), Need::IfKnown);
                if known.and_then(Result::ok) == model.frame {
                    return Some(());
                }
            }
            let question = (playing, self.motions.front().copied().unwrap_or_default());
            let answer = ask(model, question.clone(), Need::Now)?;
            self.motions.pop_front();
            self.answered = question;
            self.error = answer.as_ref().err().map(|error| error.cause.clone());
            let Ok(frame) = answer else {
                (model.frame, self.is_playing) = (None, false);
                self.motions.clear();
                return Some(());
            };
            self.accept(frame, model);
        }
    }

    fn accept(&mut self, frame: Shared<Frame>, model: &mut Model) {
        let (view, motion) = (&mut model.session.view, self.answered.1);
        view.playing = frame.playing.clone();
        if let Some((file, _)) = frame.line.filter(|_| motion != Motion::Stay) {
            view.file = Some(file);
        }
        if view.tab == Tab::WATCH {
            model.select_step(frame.step);
        }
        let is_halt = frame.is_at_breakpoint || frame.playing.position == frame.last;
        self.is_playing &= !(is_halt && motion == Motion::Forward);
        if motion != Motion::Stay
            || model.frame.as_ref().is_none_or(|old| old.current() != frame.current())
        {
            model.announce(Change::Stepped);
        }
        model.frame = Some(frame);
    }
}

fn toggle<T: PartialEq>(items: &mut Vec<T>, item: T) {
    match items.iter().position(|it| *it == item) {
        Some(index) => drop(items.remove(index)),
        None => items.push(item),
    }
}

/// The debugger runs the inputs of the Run view, once those are known.
fn ask(
    model: &mut Model,
    (playing, motion): (Playing, Motion),
    need: Need,
) -> Option<Answer<Frame>> {
    fn ask_for<Q: Query>(model: &mut Model, query: Q, need: Need) -> Option<Answer<Q::Answer>> {
        match need {
            Need::Now => model.want(&query),
            Need::IfKnown => model.get(&query),
            Need::Later => {
                model.prefetch(&query);
                None
            }
        }
    }
    if model.session.view.tab == Tab::WATCH {
        return ask_for(
            model,
            WatchAnalysis { step: model.session.view.step, playing, motion },
            need,
        );
    }
    let executed = model.executed.as_ref().filter(|it| it.is_current)?;
    let (step, sides) = model.shown_step();
    let subject = RunSubject {
        step,
        is_pair: sides == Sides::Both,
        inputs: executed.execution.inputs.clone(),
        picture_size: executed.pictures.as_ref().map(|it| it.size),
    };
    ask_for(model, DebugRun { subject, shows_code: model.shows_code(), playing, motion }, need)
}

impl Pane for PlayerPane {
    fn hear(&mut self, change: Change, model: &mut Model) {
        if change == Change::Opened {
            (*self, model.frame) = Default::default();
        }
    }

    fn fetch(&mut self, model: &mut Model) {
        let is_other_tab = self.place.as_ref().is_some_and(|it| it.0 != model.session.view.tab);
        if is_other_tab || !model.is_stepping() {
            (model.frame, self.error, self.is_playing) = Default::default();
        }
        if !model.is_stepping() {
            return self.motions.clear();
        }
        if model.run().is_none() || model.build.is_new_document {
            return;
        }
        self.follow_view(model);
        self.is_outdated = self.fetch_frame(model).is_none();
        // Only a frame that the page already has can be drawn right after a click.
        for motion in [Motion::Forward, Motion::Back] {
            if !self.is_outdated && model.frame.is_some() {
                ask(model, (model.session.view.playing.clone(), motion), Need::Later);
            }
        }
    }

    fn view(&self, model: &Model, _: &Sender) -> Html {
        model.frame.as_deref().map(view::tables).unwrap_or_default()
    }

    fn tabs(&self) -> &'static [(Tab, &'static str)] {
        const { &[(Tab::DEBUG, "Debug"), (Tab::WATCH, "Watch")] }
    }

    fn heading(&self, model: &Model, send: &Sender) -> Option<Html> {
        (model.is_stepping() && model.run().is_some()).then(|| view::controls(self, model, send))
    }
}
