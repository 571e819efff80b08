//! How a pane asks about what is on screen. The job and the timeline are filled in for it.

use spvlab_protocol::query::{MakeTimeline, Query, Scope, Worker};
use spvlab_protocol::wire::{Basis, Numbered};
use spvlab_protocol::{Comparison, Step, TimelineKind};

use super::{Model, Run};
use crate::queries::{Answer, QueryError, Urgency};
use crate::shared::Shared;

/// A larger module's views take long enough to hold up what the visitor asks for.
const MAX_PREFETCHED_INSTRUCTIONS: usize = 10_000;

/// What the diff and the graph are of, if not the pipeline.
#[derive(Default)]
pub struct ShownTimeline {
    pub wanted: Numbered<TimelineKind>,
    /// The one before, which keeps its number in case the visitor goes back to it.
    earlier: Numbered<TimelineKind>,
    /// Whether it could be made of the last run, once that is known.
    pub made: Option<Answer<Option<Comparison>>>,
}

impl Model {
    /// Gives the answer if it has come, and else has it asked for.
    pub fn want<Q: Query>(&mut self, query: &Q) -> Option<Answer<Q::Answer>> {
        let basis = self.basis(Q::SCOPE)?;
        if Q::WORKER == Worker::Viewer && self.is_changing(Q::SCOPE) {
            // It is looked up only to keep it, since the edit that is being run may fail.
            return self.queries.get(&basis, query).and(None);
        }
        self.queries.want(&basis, query, Urgency::Now)
    }

    /// The same, for an answer that the page can't do without.
    pub fn need<Q: Query>(&mut self, query: &Q) -> Option<Shared<Q::Answer>> {
        self.want(query)?.inspect_err(|error| self.give_up(error)).ok()
    }

    /// The same, for one that stays on screen until the next comes. With no query, it goes.
    pub fn refresh<Q: Query>(&mut self, shown: &mut Option<Shared<Q::Answer>>, query: Option<Q>) {
        match query.map(|query| self.want(&query)) {
            Some(None) => {}
            answer => *shown = answer.flatten().and_then(Result::ok),
        }
    }

    /// Gives the answer if it has come, and asks nothing.
    pub fn get<Q: Query>(&self, query: &Q) -> Option<Answer<Q::Answer>> {
        self.queries.get(&self.basis(Q::SCOPE)?, query)
    }

    pub fn prefetch<Q: Query>(&mut self, query: &Q) {
        if let Some(basis) = self.basis(Q::SCOPE) {
            self.queries.want(&basis, query, Urgency::Prefetch);
        }
    }

    /// The steps whose first views are worth fetching before they are selected.
    ///
    /// After a click, a browser draws a frame before it lets a worker's answer in. So only what the
    /// page already has can be in that frame.
    pub fn likely_steps(&self) -> Vec<Step> {
        let view = &self.session.view;
        let is_plain =
            self.timeline.wanted.number == 0 && view.selected.is_none() && !self.is_stepping();
        let run = self.current_run().filter(|run| {
            is_plain
                && self.has_rows()
                && run.summary.input.instructions <= MAX_PREFETCHED_INSTRUCTIONS
        });
        let is_likely = |&step: &Step| match (step, view.step) {
            (Step::Pass(index), Step::Pass(shown)) if shown.abs_diff(index) == 1 => true,
            _ => self.has_changed(step),
        };
        run.map_or_else(Vec::new, |_| self.steps().filter(is_likely).collect())
    }

    /// Whether something that the visitor has asked for is not yet on screen, apart from checks.
    pub fn is_working(&self) -> bool {
        let workers = [Worker::Viewer, Worker::Compiler, Worker::Decompiler];
        self.documents.is_arriving
            || workers.iter().any(|&it| self.queries.awaits(it, Urgency::Now))
    }

    pub fn is_checking(&self) -> bool {
        self.queries.awaits(Worker::Checker, Urgency::Now)
            || self.queries.awaits(Worker::Viewer, Urgency::Prefetch)
    }

    /// Tells the visitor that a task has failed, once.
    pub fn report(&mut self, task: &str, error: &QueryError) {
        if let Some(cause) = error.report() {
            self.alert(format!("Could not {task}: {cause}"));
        }
    }

    /// A timeline that can't be made gives way to the pipeline's.
    pub fn basis(&self, scope: Scope) -> Option<Basis> {
        let job = || self.run().map(Run::numbered_job);
        let is_made = !matches!(self.timeline.made, Some(Err(_)));
        Some(match scope {
            Scope::Nothing => Basis::default(),
            Scope::Timeline if is_made => {
                Basis { job: job()?, timeline: self.timeline.wanted.clone() }
            }
            _ => Basis { job: job()?, ..Basis::default() },
        })
    }

    /// Whether an answer about the last run would be out of date before it came.
    fn is_changing(&self, scope: Scope) -> bool {
        let awaits_timeline = self.timeline.wanted.number != 0 && self.timeline.made.is_none();
        scope != Scope::Nothing && !self.build.has_wanted_run()
            || scope == Scope::Timeline && awaits_timeline
    }

    pub(super) fn fetch_timeline(&mut self) {
        let wanted = self.wanted_timeline();
        if wanted.as_ref() != self.timeline.wanted.value.as_deref() {
            let ShownTimeline { wanted: shown, earlier, .. } = &mut self.timeline;
            std::mem::swap(shown, earlier);
            if wanted.as_ref() != shown.value.as_deref() {
                *shown = self.queries.number(wanted);
            }
        }
        self.timeline.made = None;
        let is_wanted = self.timeline.wanted.number != 0 && self.build.has_wanted_run();
        let Some(basis) = self.basis(Scope::Timeline).filter(|_| is_wanted) else { return };
        self.timeline.made = self.queries.want(&basis, &MakeTimeline {}, Urgency::Now);
        // The Compare view says so itself.
        if let Some(Err(error)) = self.timeline.made.clone().filter(|_| !self.is_comparing()) {
            self.report("show that", &error);
        }
    }

    fn wanted_timeline(&self) -> Option<TimelineKind> {
        let step = self.session.view.step;
        let replay = self.reduction.as_ref().and_then(|reduction| reduction.replay.clone());
        Some(match (replay, &self.session.pinned, step, self.rewrites()) {
            (Some(replay), ..) => TimelineKind::Reduction(replay),
            (_, Some(pinned), ..) if self.is_comparing() => {
                TimelineKind::Comparison(pinned.clone(), step)
            }
            (.., Step::Pass(pass), Some((_, Some(rewrite)))) => {
                TimelineKind::Rewrite { pass, rewrite }
            }
            _ => return None,
        })
    }
}
