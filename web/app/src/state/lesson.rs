//! Guided lessons. They are data, in `www/lessons`, and are fetched when first wanted.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use spvlab_protocol::{Catalog, PassChoice, Pinned, Plan, Session, Step, View};

use super::action::Origin;
use super::{Dialog, Effect, State};
use crate::examples::EXAMPLES;

#[derive(Debug, Deserialize)]
pub struct Lesson {
    pub name: String,
    pub title: String,
    pub summary: String,
    pub pages: Vec<Page>,
}

/// One live view, with its words.
#[derive(Debug, Deserialize)]
pub struct Page {
    pub text: String,
    #[serde(rename = "try")]
    pub task: Option<String>,
    example: String,
    /// Names of passes, and flags of recipes.
    passes: Vec<String>,
    #[serde(default)]
    options: Vec<String>,
    pinned: Option<Vec<String>>,
    /// `input`, `output`, or the name of a pass.
    step: String,
    #[serde(default)]
    view: View,
}

/// A page of a lesson, as an address names it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LessonPlace {
    pub name: String,
    /// Counted from 1.
    pub page: usize,
}

#[derive(Default)]
pub struct LessonState {
    pub all: Vec<Lesson>,
    /// The indices of the lesson and of its page.
    pub open: Option<(usize, usize)>,
    /// The document that it stands in front of.
    before: Option<Session>,
    /// That of the page's address, until it can be opened.
    pub(super) wanted: Option<LessonPlace>,
}

impl State {
    pub(super) fn show_dialog(&mut self, dialog: Option<Dialog>) {
        self.dialog = dialog;
        if dialog == Some(Dialog::Lessons) && self.lessons.all.is_empty() {
            self.effects.push(Effect::LoadLessons);
        }
    }

    pub(super) fn want_lesson(&mut self, place: LessonPlace) {
        self.lessons.wanted = Some(place);
        self.effects.push(Effect::LoadLessons);
    }

    pub(super) fn lesson_place(&self) -> Option<LessonPlace> {
        let (lesson, page) = self.lessons.open?;
        Some(LessonPlace { name: self.lessons.all[lesson].name.clone(), page: page + 1 })
    }

    pub(super) fn open_wanted_lesson(&mut self) {
        let is_ready = self.catalog.is_some() && !self.lessons.all.is_empty();
        let Some(LessonPlace { name, page }) = self.lessons.wanted.take_if(|_| is_ready) else {
            return;
        };
        match self.lessons.all.iter().position(|lesson| lesson.name == name) {
            Some(index) => self.show_lesson(
                index,
                page.min(self.lessons.all[index].pages.len()).saturating_sub(1),
            ),
            None => self.alert = Some(format!("There is no lesson called \"{name}\".")),
        }
    }

    pub(super) fn show_lesson(&mut self, lesson: usize, page: usize) {
        let found = self.lessons.all.get(lesson).and_then(|lesson| lesson.pages.get(page));
        let Some(session) =
            found.zip(self.catalog.as_ref()).and_then(|(page, it)| page.session(it))
        else {
            return;
        };
        self.close_reduction();
        let before = self.end_lesson().or_else(|| self.has_session.then(|| self.session.clone()));
        self.load(session, Origin::Lesson);
        (self.lessons.open, self.lessons.before) = (Some((lesson, page)), before);
        self.share.location =
            format!("?lesson={}&page={}", self.lessons.all[lesson].name, page + 1);
        self.point_at_first_match();
        self.effects.push(Effect::ForgetLink);
    }

    pub(super) fn close_lesson(&mut self) {
        self.close_reduction();
        if let Some(before) = self.end_lesson() {
            self.load(before, Origin::Stored);
        }
        self.work_changed();
    }

    /// Gives the work that the lesson stood in front of.
    pub(super) fn end_lesson(&mut self) -> Option<Session> {
        self.lessons.open = None;
        self.lessons.before.take()
    }
}

impl Page {
    fn session(&self, catalog: &Catalog) -> Option<Session> {
        let example = EXAMPLES.iter().find(|example| example.file == self.example)?;
        let passes = choices(&self.passes, catalog);
        let step = match self.step.as_str() {
            "input" => Step::Input,
            "output" => Step::Output,
            name => Step::Pass(passes.iter().position(|pass| pass.name == name)?),
        };
        let pinned = self.pinned.as_ref().map(|names| {
            let plan = Plan { passes: choices(names, catalog), options: Vec::new() };
            Arc::new(Pinned { plan, ..Pinned::default() })
        });
        let view = View { step, ..self.view.clone() };
        Some(Session { passes, options: self.options.clone(), pinned, view, ..example.input() })
    }
}

fn choices(names: &[String], catalog: &Catalog) -> Vec<PassChoice> {
    let expand = |name: &String| match catalog.recipes.iter().find(|recipe| recipe.name == *name) {
        Some(recipe) => recipe.passes.clone(),
        None => vec![PassChoice { name: name.clone(), enabled: true }],
    };
    names.iter().flat_map(expand).collect()
}
