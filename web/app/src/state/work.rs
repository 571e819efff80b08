//! Changes to the visitor's work: the source and the pipeline.

use std::sync::Arc;

use spvlab_protocol::{PassChoice, Request, Session, Step, View};

use super::{Effect, State};
use crate::examples::EXAMPLES;

impl State {
    pub(super) fn start(&mut self, fragment: String, draft: Option<Session>) {
        // The draft is shown at once, so that it is there even if the engine never loads.
        if let Some(draft) = draft {
            self.load(draft);
            self.opened_source = None;
        }
        self.follow_link(fragment);
    }

    pub(super) fn follow_link(&mut self, fragment: String) {
        if !fragment.is_empty() {
            self.is_linked = true;
            self.errands.push_back(Request::Unpack(fragment));
        }
    }

    pub(super) fn open_link(&mut self, session: Session) {
        let version = self.catalog.as_ref().map_or("", |catalog| &catalog.version);
        let notice = (session.engine != version).then(|| {
            format!(
                "This link was made by spvlab {}. This is {version}, so results may differ.",
                session.engine
            )
        });
        self.load(session);
        self.is_linked = true;
        self.notice = notice;
    }

    /// Opens the first example, without making it the visitor's draft.
    pub(super) fn open_default(&mut self) {
        if let Some(catalog) = &self.catalog {
            let alert = self.alert.take();
            self.load(EXAMPLES[0].session(catalog));
            self.alert = alert;
        }
    }

    pub(super) fn load_example(&mut self, index: usize) {
        if let Some(catalog) = &self.catalog {
            self.load(EXAMPLES[index].session(catalog));
            self.work_changed();
        }
    }

    pub(super) fn open_file(&mut self, name: String, source: Arc<str>) {
        let Some(catalog) = &self.catalog else { return };
        // What an example switched on, or a wrong pass, must not follow the visitor to their shader.
        let is_sound = |name: &str| catalog.pass(name).is_some_and(|pass| !pass.is_broken);
        let mut passes = self.session.passes.clone();
        let is_an_examples = EXAMPLES
            .iter()
            .filter(|example| example.file == self.session.name)
            .any(|example| example.session(catalog).passes == passes);
        if is_an_examples || passes.is_empty() || !passes.iter().all(|pass| is_sound(&pass.name)) {
            passes.clone_from(&catalog.recipes[0].passes);
        }
        let View { side_by_side, hide_reasons, graph, .. } = self.session.view;
        let view = View { side_by_side, hide_reasons, graph, ..View::default() };
        self.load(Session { name, source, passes, view, ..Session::default() });
        self.work_changed();
    }

    pub(super) fn restore_replaced(&mut self) {
        if let Some(session) = self.replaced.take() {
            let is_edited = std::mem::take(&mut self.replaced_is_edited);
            self.load(session);
            self.opened_source.take_if(|_| is_edited);
            self.work_changed();
        }
    }

    pub(super) fn edit(&mut self, source: Arc<str>) {
        self.session.source = source;
        self.has_session = true;
        self.is_busy = false;
        self.source_is_rejected = false;
        // Handles count instructions, so after an edit they may name others.
        self.session.view.function = None;
        self.select(None);
        self.work_changed();
    }

    pub(super) fn choose_recipe(&mut self, index: usize) {
        if let Some(catalog) = &self.catalog {
            self.session.passes.clone_from(&catalog.recipes[index].passes);
            self.select_step(Step::Output);
            self.work_changed();
        }
    }

    pub(super) fn add_pass(&mut self, name: String) {
        let index = match self.session.view.step {
            Step::Input => 0,
            Step::Pass(index) => index + 1,
            Step::Output => self.session.passes.len(),
        };
        self.session.passes.insert(index, PassChoice { name, enabled: true });
        self.select_step(Step::Pass(index));
        self.work_changed();
    }

    /// Sets each toggle to what `enabled` makes of its index and its present state.
    pub(super) fn switch_passes(&mut self, enabled: impl Fn(usize, bool) -> bool) {
        for (index, pass) in self.session.passes.iter_mut().enumerate() {
            pass.enabled = enabled(index, pass.enabled);
        }
        self.work_changed();
    }

    pub(super) fn load(&mut self, mut session: Session) {
        self.close_reduction();
        if matches!(session.view.step, Step::Pass(index) if index >= session.passes.len()) {
            session.view.step = Step::Output;
        }
        let old = std::mem::replace(&mut self.session, session);
        if old.source != self.session.source {
            self.set_aside(old);
            self.opened_source = Some(self.session.source.clone());
        }
        (self.has_session, self.is_busy, self.source_is_rejected) = (true, false, false);
        (self.failure, self.alert, self.notice) = (None, None, None);
        (self.faults, self.trial, self.detail, self.graph.follows_selection) = Default::default();
        self.listing.restart(self.session.view.selected);
        self.listing.unfolded.extend(self.session.view.selected);
        self.graph.restart(self.session.view.selected);
        self.graph.documents += 1;
        self.effects.push(Effect::ShowSession { session: self.session.clone() });
    }

    fn set_aside(&mut self, old: Session) {
        let is_example = EXAMPLES.iter().any(|example| *example.source == *old.source);
        let is_edited = self.opened_source.as_ref() != Some(&old.source);
        if !is_example && !old.source.is_empty() && (is_edited || !self.replaced_is_edited) {
            (self.replaced, self.replaced_is_edited) = (Some(old), is_edited);
        }
    }

    /// From here on a reload must give the draft, and not an older link.
    pub(super) fn work_changed(&mut self) {
        self.close_reduction();
        (self.failure, self.alert, self.notice) = (None, None, None);
        if std::mem::take(&mut self.is_linked) {
            self.effects.push(Effect::ForgetLink);
        }
        self.save_draft();
    }

    pub(super) fn save_draft(&mut self) {
        let session = Session { source: Arc::default(), ..self.session.clone() };
        self.effects.push(Effect::SaveDraft { session });
    }
}
