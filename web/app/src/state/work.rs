//! Changes to the visitor's work as a whole, and keeping what they replace.

use std::sync::Arc;

use spvlab_protocol::Session;

use super::action::Start;
use super::{Effect, State};
use crate::examples::EXAMPLES;

impl State {
    pub(super) fn start(&mut self, Start { address, fragment, lesson, draft }: Start) {
        self.share.address = address;
        // The draft is shown at once, so that it is there even if the engine never loads.
        if let Some(draft) = draft {
            self.load(draft);
            self.opened_source = None;
        }
        if let Some(name) = lesson.filter(|_| fragment.is_empty()) {
            self.want_lesson(name);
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
        if is_an_examples || passes.is_empty() || !passes.iter().all(|pass| is_sound(&pass.name)) {
            passes.clone_from(&catalog.recipes[0].passes);
        }
        let (options, view) = (self.session.options.clone(), self.session.view.preferences());
        self.load(Session { passes, options, view, ..Session::of_file(name, source) });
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
        self.leave_lesson_for(&source);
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
        let old = std::mem::replace(&mut self.session, session);
        if old.source != self.session.source {
            // What is tried in a lesson must not displace the visitor's own work.
            if self.lessons.open.is_none() {
                self.set_aside(old);
            }
            self.opened_source = Some(self.session.source.clone());
        }
        (self.has_session, self.is_busy) = (true, false);
        self.source.restart();
        self.clear_messages();
        self.forget_toggle();
        (self.faults, self.trial, self.graph.follows_selection) = Default::default();
        (self.inspect.detail, self.inspect.insight, self.inspect.uses) = Default::default();
        (self.search, self.comparison, self.lessons.open) = Default::default();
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
        self.clear_messages();
        if std::mem::take(&mut self.is_linked) {
            self.effects.push(Effect::ForgetLink);
        }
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
