//! The diffs and graphs of the steps that may be selected next, fetched while nothing else is wanted.
//!
//! After a click, a browser draws a frame before it lets a worker's answer in. So only what the page
//! already has can be in that frame.

use spvlab_protocol::{Request, Response, Scene, Step, View};

use super::{GraphState, State};

/// A larger module's views take long enough to hold up what the visitor asks for.
const MAX_INSTRUCTIONS: usize = 10_000;

#[derive(Default)]
pub(super) struct Foresight {
    /// Present while the viewer is busy with one.
    pub guess: Option<Guess>,
    answers: Vec<(Request, Response)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Guess {
    Unnoticed,
    /// The visitor has since done something, which may be waiting behind it.
    InTheWay,
}

impl Foresight {
    pub fn interrupt(&mut self) {
        self.guess = self.guess.and(Some(Guess::InTheWay));
    }

    pub fn keep(&mut self, request: Request, response: Response) {
        self.answers.push((request, response));
        self.guess = None;
    }

    fn answer(&self, request: &Request) -> Option<&Response> {
        self.answers.iter().find(|(asked, _)| asked == request).map(|(_, response)| response)
    }
}

impl State {
    pub fn is_looking_ahead(&self) -> bool {
        self.viewer.foresight.guess == Some(Guess::Unnoticed)
    }

    /// Answers a request at once, if it was foreseen.
    pub(super) fn recall(&mut self, request: &Request) -> bool {
        let known =
            self.viewer.foresight.answer(request).filter(|_| self.viewer.shows == Scene::Run);
        known.cloned().map(|response| self.accept_from_viewer(request.clone(), response)).is_some()
    }

    pub(super) fn next_guess(&mut self) -> Option<Request> {
        let wanted = self.guesses()?;
        let foresight = &mut self.viewer.foresight;
        foresight.answers.retain(|(request, _)| wanted.contains(request));
        wanted.into_iter().find(|request| foresight.answer(request).is_none())
    }

    fn guesses(&self) -> Option<Vec<Request>> {
        let (run, view) = (self.current_run()?, &self.session.view);
        let is_plain =
            self.viewer.shows == Scene::Run && view.selected.is_none() && self.has_rows();
        if !is_plain
            || self.viewer.holds.is_none()
            || run.summary.input.instructions > MAX_INSTRUCTIONS
        {
            return None;
        }
        let is_near =
            |index: usize| matches!(view.step, Step::Pass(shown) if shown.abs_diff(index) == 1);
        let passes = run.summary.passes.iter().enumerate();
        let passes = passes.filter(|&(index, pass)| pass.changed || is_near(index));
        let steps = passes.map(|(index, _)| Step::Pass(index)).chain([Step::Input, Step::Output]);
        let requests = steps.flat_map(|step| {
            let view = View { step, ..view.clone() };
            [
                Request::Rows(self.listing.first_query(&view)),
                Request::Graph(GraphState::default().query(&view)),
            ]
        });
        Some(requests.collect())
    }
}
