//! What the diff and the graph are of: the run, one rewrite, a comparison or a reduction.

use std::sync::Arc;

use spvlab_protocol::{Comparison, Finding, Pinned, Plan, Request, Scene, Step, Tab};

use super::{Fetched, State};

#[derive(Default)]
pub struct ComparisonState {
    /// The error says why there is no comparison.
    pub figures: Option<Result<Comparison, String>>,
    pub(super) behaviour: Fetched<Finding>,
}

impl State {
    /// How many rewrites the selected pass has to step through, and which is shown.
    pub fn rewrites(&self) -> Option<(usize, Option<usize>)> {
        let view = &self.session.view;
        let (Step::Pass(index), Tab::Diff | Tab::Listing, None) =
            (view.step, view.tab, self.replayed())
        else {
            return None;
        };
        let count = self.pass_summary(index)?.rewrites;
        (count > 0).then(|| (count, view.rewrite.filter(|number| (1..=count).contains(number))))
    }

    pub(super) fn show_rewrite(&mut self, number: Option<usize>) {
        self.select(None);
        self.regraph(|view| view.function = None);
        self.relist(|view| view.rewrite = number);
    }

    /// The whole pass stands before its first rewrite and after its last.
    pub(super) fn move_rewrite(&mut self, forward: bool) {
        if let Some((count, shown)) = self.rewrites() {
            let next = (shown.unwrap_or(0) + if forward { 1 } else { count }) % (count + 1);
            self.show_rewrite((next > 0).then_some(next));
        }
    }

    pub fn is_comparing(&self) -> bool {
        self.session.view.tab == Tab::Compare && self.session.pinned.is_some()
    }

    pub fn pinned_behaviour(&self) -> Option<&Finding> {
        self.comparison.behaviour.for_request(&self.pinned_check()?)
    }

    pub(super) fn pinned_check(&self) -> Option<Request> {
        let pinned = self.session.pinned.clone().filter(|_| self.is_comparing())?;
        Some(Request::CheckPinned(pinned, self.session.view.step))
    }

    pub(super) fn pin_pipeline(&mut self) {
        self.pin(Some(match self.log() {
            Some(_) => pinned_text(self.session.name.clone(), self.session.source.clone()),
            None => Pinned { plan: self.session.plan(), ..Pinned::default() },
        }));
    }

    pub(super) fn pin(&mut self, pinned: Option<Pinned>) {
        self.session.pinned = pinned.map(Arc::new);
        self.comparison = ComparisonState::default();
        self.forget_handles();
        self.select_step(Step::Output);
        self.relist(|view| view.tab = Tab::Compare);
        self.work_changed();
    }

    fn wanted_scene(&self) -> Scene {
        let step = self.session.view.step;
        if let Some(replay) = self.reduction.as_ref().and_then(|reduction| reduction.replay()) {
            return Scene::Reduction(replay);
        }
        match (&self.session.pinned, step, self.rewrites()) {
            (Some(pinned), ..) if self.is_comparing() => Scene::Comparison(pinned.clone(), step),
            (_, Step::Pass(pass), Some((_, Some(rewrite)))) => Scene::Rewrite { pass, rewrite },
            _ => Scene::Run,
        }
    }

    pub(super) fn missing_scene(&mut self) -> Option<Request> {
        let scene = self.wanted_scene();
        if scene == self.viewer.shows {
            return None;
        }
        if let Scene::Reduction(replay) = &scene {
            let step = if replay.step.is_some() { Step::Pass(0) } else { Step::Input };
            self.forget_handles();
            self.relist(|view| (view.step, view.tab) = (step, Tab::Diff));
            // The graph shrinks with the module, so it is fitted afresh.
            self.graph.documents += 1;
        }
        self.outdate_views();
        self.viewer.shows = scene.clone();
        Some(Request::Show(scene))
    }
}

pub(super) fn pinned_text(name: String, source: Arc<str>) -> Pinned {
    Pinned { name, source: Some(source), plan: Plan::default() }
}
