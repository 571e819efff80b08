//! Changes to the visitor's work as a whole.

use std::sync::Arc;

use spvlab_protocol::{Session, Tab};

use super::action::Start;
use super::aside::Aside;
use super::{Effect, State};
use crate::examples::EXAMPLES;

pub(super) struct Work {
    pub session: Session,
    /// See [`State::opened_source`].
    pub opened_source: Option<Arc<str>>,
}

impl State {
    pub(super) fn start(&mut self, Start { address, fragment, lesson, draft, aside }: Start) {
        self.share.address = address;
        // The draft is shown at once, so that it is there even if the engine never loads.
        if let Some(draft) = draft {
            self.load(draft);
            self.opened_source = None;
        }
        self.aside = Aside::stored(aside.into_iter().filter(|it| it.source != self.session.source));
        if let Some(place) = lesson.filter(|_| fragment.is_empty()) {
            self.want_lesson(place);
        }
        self.follow_link(fragment);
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
        if is_an_examples
            || self.lessons.open.is_some()
            || passes.is_empty()
            || !passes.iter().all(|pass| is_sound(&pass.name))
        {
            passes.clone_from(&catalog.recipes[0].passes);
        }
        let options =
            if passes == self.session.passes { self.session.options.clone() } else { Vec::new() };
        let mut view = self.session.view.preferences();
        // A module that is pinned stays only while it is in sight, since a link would hold it too.
        let is_in_sight = self.is_comparing() && self.lessons.open.is_none();
        let pinned = self.session.pinned.clone().filter(|it| it.source.is_some() && is_in_sight);
        if pinned.is_some() {
            view.tab = Tab::Compare;
        }
        self.load(Session { passes, options, pinned, view, ..Session::of_file(name, source) });
        self.work_changed();
    }

    pub(super) fn edit(&mut self, source: Arc<str>) {
        let example = EXAMPLES.iter().find(|example| example.file == self.session.name);
        if example.is_some_and(|example| !example.is_behind(&source)) {
            // The visitor has pasted their own shader over it.
            if let Some(before) = self.end_lesson() {
                self.set_aside(before);
            }
            (self.session.name, self.session.language, self.session.stage) = Default::default();
        }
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

    pub(super) fn load(&mut self, session: Session) {
        self.close_reduction();
        let old = self.end_lesson().unwrap_or_else(|| self.work());
        let opened_source = if old.session.source == session.source {
            old.opened_source
        } else {
            self.set_aside(old);
            Some(session.source.clone())
        };
        self.show(Work { session, opened_source });
    }

    pub(super) fn work(&self) -> Work {
        Work { session: self.session.clone(), opened_source: self.opened_source.clone() }
    }

    /// Puts work on screen, with no thought for what it replaces.
    pub(super) fn show(&mut self, work: Work) {
        (self.session, self.opened_source) = (work.session, work.opened_source);
        // The viewer may still hold this very work, whose run the page has dropped since.
        (self.is_new_document, self.viewer.holds) = (true, None);
        self.errors.clear();
        (self.has_session, self.is_busy) = (true, false);
        self.source.restart();
        self.clear_messages();
        self.forget_toggle();
        (self.faults, self.trial, self.graph.follows_selection) = Default::default();
        (self.inspect.detail, self.inspect.insight, self.inspect.uses) = Default::default();
        (self.search, self.comparison) = Default::default();
        self.listing.restart(self.session.view.selected);
        self.listing.unfolded.extend(self.session.view.selected);
        self.graph.restart(self.session.view.selected);
        self.graph.documents += 1;
        self.effects.push(Effect::ShowSession { session: self.session.clone() });
    }

    /// The last good result is of no use if it is another file's.
    pub(super) fn drop_foreign_run(&mut self) {
        if self.is_new_document && (!self.errors.is_empty() || self.needs_stage()) {
            (self.run, self.checks, self.listing.rows, self.graph.drawing) = Default::default();
        }
    }

    /// From here on a reload must give the draft, and not an older link.
    pub(super) fn work_changed(&mut self) {
        self.close_reduction();
        self.clear_messages();
        self.forget_link();
        self.save_draft();
    }

    fn clear_messages(&mut self) {
        (self.failure, self.alert, self.caution, self.notice) = (None, None, None, None);
        self.forget_sharing();
    }

    pub(super) fn save_draft(&mut self) {
        if self.lessons.open.is_none() {
            let session = Session { source: Arc::default(), ..self.session.clone() };
            self.effects.push(Effect::SaveDraft { session });
        }
    }
}
