//! The work that an example, a file or a link has replaced, and the way back to it.

use std::collections::VecDeque;

use spvlab_protocol::Session;

use super::work::Work;
use super::{Effect, State};
use crate::examples::EXAMPLES;

const MOST_KEPT: usize = 20;

#[derive(Default)]
pub struct Aside {
    /// Texts with the visitor's edits, the next to come back first.
    edited: VecDeque<Session>,
    /// The last text that was only looked at. Edited ones come before it.
    unedited: Option<Session>,
    is_unstored: bool,
}

impl Aside {
    pub(super) fn stored(edited: impl IntoIterator<Item = Session>) -> Aside {
        Aside { edited: edited.into_iter().collect(), ..Aside::default() }
    }

    pub fn next(&self) -> Option<&Session> {
        self.edited.front().or(self.unedited.as_ref())
    }

    pub(super) fn keep_unedited(&mut self, session: Session) {
        self.unedited = self.edited.is_empty().then_some(session);
    }
}

impl State {
    pub(super) fn set_aside(&mut self, Work { session, opened_source }: Work) {
        let source = &session.source;
        if source.is_empty() || EXAMPLES.iter().any(|example| *example.source == **source) {
            return;
        }
        if opened_source.as_ref() == Some(source) {
            return self.aside.keep_unedited(session);
        }
        let Aside { edited, unedited, is_unstored } = &mut self.aside;
        edited.retain(|other| other.source != *source);
        edited.push_front(session);
        edited.truncate(MOST_KEPT);
        (*unedited, *is_unstored) = (None, true);
    }

    pub(super) fn restore_replaced(&mut self) {
        let edited = self.aside.edited.pop_front();
        let is_edited = edited.is_some();
        let Some(session) = edited.or_else(|| self.aside.unedited.take()) else { return };
        // What this replaces goes to the back, so that going on reaches every text.
        let others = std::mem::take(&mut self.aside.edited);
        self.load(session);
        self.aside.edited = others.into_iter().chain(self.aside.edited.drain(..)).collect();
        self.opened_source.take_if(|_| is_edited);
        self.aside.is_unstored = true;
        self.work_changed();
    }

    /// Once an action is over, since the list may change more than once within it.
    pub(super) fn store_aside(&mut self) {
        if std::mem::take(&mut self.aside.is_unstored) {
            self.effects.push(Effect::KeepAside { sessions: self.aside.edited.clone().into() });
        }
    }
}
