//! Decides what to ask the engine next.
//!
//! A worker has one request at a time, so a burst of edits ends in one run, of the last.

use serde::{Deserialize, Serialize};
use spvlab_protocol::{Job, Request, Session};

use super::{Effect, Shown, State};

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
    pub is_slow: bool,
    /// The job whose timeline it keeps.
    pub holds: Option<Job>,
    /// The part of a reduction that it shows in place of that timeline.
    pub replays: Option<Shown>,
}

impl Channel {
    /// Whether it is bogged down in work for a job other than `wanted`.
    fn is_wasted(&self, wanted: Option<&Job>) -> bool {
        self.is_slow
            && match &self.asked {
                Some(Request::Run(job)) => Some(job) != wanted,
                None | Some(Request::Catalog | Request::Open(_) | Request::Unpack(_)) => false,
                Some(_) => self.holds.as_ref() != wanted,
            }
    }
}

impl State {
    pub(super) fn schedule(&mut self) {
        let job = self.wanted_job();
        let is_in_the_way = self.viewer.is_slow
            && !self.errands.is_empty()
            && matches!(self.viewer.asked, Some(Request::Run(_)));
        if is_in_the_way || self.viewer.is_wasted(job.as_ref()) {
            self.stop(Worker::Viewer);
        }
        if self.viewer.asked.is_none()
            && let Some(request) = self.next_request(job)
        {
            self.ask(Worker::Viewer, request);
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
    }

    fn next_request(&mut self, job: Option<Job>) -> Option<Request> {
        let has_given_up = self.failure.as_ref().is_some_and(|failure| failure.is_total);
        if self.catalog.is_none() {
            return (!has_given_up).then_some(Request::Catalog);
        }
        if let Some(errand) = self.errands.pop_front() {
            return Some(errand);
        }
        if !self.has_session {
            self.open_default();
            return self.wanted_job().map(Request::Run);
        }
        if self.wants_link && !self.is_busy {
            return Some(Request::Pack(self.shared_session()));
        }

        let job = job.filter(|_| !has_given_up)?;
        if self.viewer.holds.as_ref() != Some(&job) {
            return Some(Request::Run(job));
        }
        if let Some(replay) = self.missing_replay() {
            return Some(replay);
        }
        if let Some(format) = self.wants_file.take().filter(|_| !self.is_stale()) {
            return Some(Request::Export(format));
        }
        if let Some(export) = self.graph.wanted_export.take() {
            return Some(Request::ExportGraph(export));
        }
        let view = &self.session.view;
        let selection = view.selected.map(|inst| (view.step, inst));
        let detail = selection.filter(|_| selection != self.detail_is_for);
        (self.listing.missing(view).map(Request::Rows))
            .or(detail.map(|(step, inst)| Request::Detail(step, inst)))
            .or_else(|| self.graph.missing(view).map(Request::Graph))
    }

    /// The visitor's pipeline, on the last source that assembled.
    fn wanted_job(&self) -> Option<Job> {
        let source = match self.source_is_rejected {
            true => &self.run.as_ref()?.job.source,
            false => &self.session.source,
        };
        let mut passes = self.session.passes.clone();
        if self.failure.is_some() {
            passes.iter_mut().for_each(|pass| pass.enabled = false);
        }
        Some(Job { source: source.clone(), passes })
    }

    pub(super) fn shared_session(&self) -> Session {
        let engine = self.catalog.as_ref().map(|catalog| catalog.version.clone());
        let session = self.reduced_session().unwrap_or_else(|| self.session.clone());
        Session { engine: engine.unwrap_or_default(), ..session }
    }

    pub(super) fn channel(&mut self, worker: Worker) -> &mut Channel {
        match worker {
            Worker::Viewer => &mut self.viewer,
            Worker::Checker => &mut self.checker,
            Worker::Reducer => &mut self.reducer,
        }
    }

    pub(super) fn ask(&mut self, worker: Worker, request: Request) {
        let channel = self.channel(worker);
        (channel.asked, channel.is_slow) = (Some(request.clone()), false);
        self.effects.push(Effect::Ask { worker, request });
    }

    pub(super) fn stop(&mut self, worker: Worker) {
        *self.channel(worker) = Channel::default();
        self.effects.push(Effect::StopWorker { worker });
    }
}
