//! Decides what to ask the engine next.
//!
//! A worker has one request at a time, so a burst of edits ends in one run, of the last.

use serde::{Deserialize, Serialize};
use spvlab_protocol::{Job, Request, Scene, wire};

use super::foresight::{Foresight, Guess};
use super::{Effect, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Worker {
    /// Runs the pipeline and serves what is on screen.
    Viewer,
    /// Runs it again, to validate and interpret each step. That may take long, and holds up no view.
    Checker,
    /// Searches for a smaller input.
    Reducer,
}

/// What the page knows of a worker.
#[derive(Default)]
pub(super) struct Channel {
    pub asked: Option<Request>,
    /// That of its last request. No two requests share one.
    pub ticket: Option<u32>,
    pub is_slow: bool,
    /// The job whose timeline it keeps.
    pub holds: Option<Job>,
    /// What its rows and graphs are of.
    pub shows: Scene,
    pub foresight: Foresight,
}

impl Channel {
    /// Whether it is bogged down in work for a job other than `wanted`.
    fn is_wasted(&self, wanted: Option<&Job>) -> bool {
        self.is_slow
            && match &self.asked {
                Some(Request::Run(job)) => Some(job) != wanted,
                None
                | Some(
                    Request::Catalog
                    | Request::Open(_)
                    | Request::OpenToPin(_)
                    | Request::Unpack(_)
                    | Request::ReadFlags(_)
                    | Request::Pack(_),
                ) => false,
                Some(_) => self.holds.as_ref() != wanted,
            }
    }
}

impl State {
    pub(super) fn schedule(&mut self) {
        self.open_wanted_lesson();
        self.schedule_compiler();
        self.drop_foreign_run();
        let job = self.wanted_job();
        let is_in_the_way = self.viewer.is_slow
            && (!self.errands.is_empty() || self.missing_flags().is_some())
            && matches!(self.viewer.asked, Some(Request::Run(_)));
        if is_in_the_way || self.viewer.is_wasted(job.as_ref()) {
            self.stop(Worker::Viewer);
        }
        while self.viewer.asked.is_none()
            && let Some(request) = self.next_request(job.clone())
        {
            if !self.recall(&request) {
                self.ask(Worker::Viewer, request);
            }
        }

        let is_in_the_way = self.checker.is_slow
            && matches!(&self.checker.asked, Some(Request::Execute(asked)) if !self.trial.edits.is_empty() || self.missing_trial().as_ref() != Some(asked));
        if is_in_the_way || self.checker.is_wasted(self.checked_job()) {
            self.stop(Worker::Checker);
        }
        if self.viewer.asked.is_none()
            && self.checker.asked.is_none()
            && let Some(request) = self.next_edit().or_else(|| self.next_check())
        {
            self.ask(Worker::Checker, request);
        }
        if self.viewer.asked.is_none()
            && self.checker.asked.is_none()
            && let Some(request) = self.next_guess()
        {
            self.ask(Worker::Viewer, request);
            self.viewer.foresight.guess = Some(Guess::Unnoticed);
        }
    }

    fn next_request(&mut self, job: Option<Job>) -> Option<Request> {
        let has_given_up = self.failure.as_ref().is_some_and(|failure| failure.is_total);
        if self.catalog.is_none() {
            return (!has_given_up).then_some(Request::Catalog);
        }
        if let Some(errand) = self.missing_flags().or_else(|| self.errands.pop_front()) {
            return Some(errand);
        }
        if !self.has_session {
            self.open_default();
            return self.wanted_job().map(Request::Run);
        }
        let Some(job) = job.filter(|_| !has_given_up) else { return self.missing_share() };
        if self.viewer.holds.as_ref() != Some(&job) {
            return Some(Request::Run(job));
        }
        (self.missing_scene())
            .or_else(|| self.missing_share())
            .or_else(|| self.missing_export())
            .or_else(|| self.graph.wanted_export.take().map(Request::ExportGraph))
            .or_else(|| self.listing.missing(&self.session.view).map(Request::Rows))
            .or_else(|| self.missing_detail())
            .or_else(|| self.graph.missing(&self.session.view).map(Request::Graph))
            .or_else(|| self.missing_search())
            .or_else(|| self.missing_insight())
    }

    pub(super) fn channel(&mut self, worker: Worker) -> &mut Channel {
        match worker {
            Worker::Viewer => &mut self.viewer,
            Worker::Checker => &mut self.checker,
            Worker::Reducer => &mut self.reducer,
        }
    }

    pub(super) fn ask(&mut self, worker: Worker, request: Request) {
        // A worker can start while the page does the rest, which may be to show a long text.
        let is_for_worker =
            |effect: &Effect| matches!(effect, Effect::Ask { .. } | Effect::StopWorker { .. });
        let place = self.effects.iter().rposition(is_for_worker).map_or(0, |last| last + 1);
        self.last_ticket += 1;
        let ticket = self.last_ticket;
        self.effects
            .insert(place, Effect::Ask { worker, ticket, request: wire::encode(&request).into() });
        let channel = self.channel(worker);
        (channel.asked, channel.ticket, channel.is_slow) = (Some(request), Some(ticket), false);
    }

    pub(super) fn stop(&mut self, worker: Worker) {
        *self.channel(worker) = Channel::default();
        self.effects.push(Effect::StopWorker { worker });
    }
}
