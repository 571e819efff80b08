//! Changes to the visitor's work as a whole.

use std::sync::Arc;

use spvlab_protocol::{Plan, Session, Tab};

use super::action::{Origin, Start};
use super::{Effect, State};
use crate::examples::EXAMPLES;

impl State {
    pub(super) fn start(&mut self, Start { address, fragment, lesson, document }: Start) {
        self.share.address = address;
        // The document is shown at once, so that it is there even if the engine never loads.
        if let Some(document) = document {
            self.load(document, Origin::Stored);
        }
        if let Some(place) = lesson.filter(|_| fragment.is_empty()) {
            self.want_lesson(place);
        }
        self.follow_link(fragment);
    }

    pub(super) fn open_default(&mut self) {
        if let Some(catalog) = &self.catalog {
            let alert = self.alert.take();
            self.load(EXAMPLES[0].session(catalog), Origin::Default);
            self.alert = alert;
        }
    }

    pub(super) fn load_example(&mut self, index: usize) {
        if let Some(catalog) = &self.catalog {
            self.load(EXAMPLES[index].session(catalog), Origin::Example);
            self.work_changed();
        }
    }

    pub(super) fn open_file(&mut self, name: String, source: Arc<str>) {
        self.load(self.session_for(name, source), Origin::Opened);
        self.work_changed();
    }

    /// A session for another shader, with as much of the present one as suits any.
    pub(super) fn session_for(&self, name: String, source: Arc<str>) -> Session {
        let Plan { mut passes, mut options } = self.session.plan();
        // What an example switched on, or a wrong pass, must not follow the visitor to their shader.
        if let Some(catalog) = &self.catalog {
            let is_sound = |name: &str| catalog.pass(name).is_some_and(|pass| !pass.is_broken);
            let is_an_examples = EXAMPLES
                .iter()
                .filter(|example| example.file == self.session.name)
                .any(|example| example.session(catalog).passes == passes);
            if is_an_examples
                || self.lessons.open.is_some()
                || passes.is_empty()
                || !passes.iter().all(|pass| is_sound(&pass.name))
            {
                passes.clone_from(&catalog.recipes[0].passes);
            }
        }
        if self.lessons.open.is_some() {
            options.clear();
        }
        let mut view = self.session.view.preferences();
        // A module that is pinned stays only while it is in sight, since a link would hold it too.
        let is_in_sight = self.is_comparing() && self.lessons.open.is_none();
        let pinned = self.session.pinned.clone().filter(|it| it.source.is_some() && is_in_sight);
        if pinned.is_some() {
            view.tab = Tab::Compare;
        }
        Session { passes, options, pinned, view, ..Session::of_file(name, source) }
    }

    pub(super) fn edit(&mut self, source: Arc<str>) {
        self.watch_inputs();
        self.session.source = source;
        self.has_session = true;
        self.is_busy = false;
        self.source.restart();
        self.search.line = None;
        self.forget_toggle();
        // Handles count instructions, so after an edit they may name others.
        self.forget_handles();
        self.work_changed();
    }

    /// Puts a session on screen, and its source in the editor.
    pub(super) fn load(&mut self, session: Session, origin: Origin) {
        self.end_lesson();
        self.switch_to(session);
        self.replaced = None;
        self.effects.push(Effect::ShowSession { session: self.session.clone(), origin });
    }

    /// Drops all that is known of the present session, and gives that session.
    pub(super) fn switch_to(&mut self, session: Session) -> Session {
        self.close_reduction();
        let old = std::mem::replace(&mut self.session, session);
        // The viewer may still hold this very work, whose run the page has dropped since.
        (self.is_new_document, self.viewer.holds) = (true, None);
        self.errors.clear();
        (self.has_session, self.is_busy) = (true, false);
        self.source.restart();
        self.clear_messages();
        self.forget_toggle();
        (self.pipeline.typed_flags, self.export.wanted) = (None, None);

        (self.faults, self.trial, self.graph.follows_selection) = Default::default();
        (self.inspect.detail, self.inspect.insight, self.inspect.uses) = Default::default();
        (self.search, self.comparison) = Default::default();
        self.listing.restart(self.session.view.selected);
        self.listing.unfolded.extend(self.session.view.selected);
        self.graph.restart(self.session.view.selected);
        self.graph.documents += 1;
        old
    }

    /// The last good result is of no use if it is another file's.
    pub(super) fn drop_foreign_run(&mut self) {
        if self.is_new_document && (!self.errors.is_empty() || self.needs_stage()) {
            (self.run, self.checks, self.listing.rows, self.graph.drawing) = Default::default();
            self.export.wanted = None;
        }
    }

    /// From here on a reload must give the document, and not an older link.
    pub(super) fn work_changed(&mut self) {
        self.close_reduction();
        self.clear_messages();
        let session = Session { source: Arc::default(), ..self.session.clone() };
        let is_lesson = self.lessons.open.is_some();
        self.effects.extend([Effect::ForgetLink, Effect::SaveDocument { session, is_lesson }]);
    }

    fn clear_messages(&mut self) {
        (self.failure, self.alert, self.caution, self.notice) = (None, None, None, None);
        self.export.saved = None;
        self.forget_sharing();
    }
}
