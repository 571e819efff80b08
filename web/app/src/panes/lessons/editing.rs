//! Changes to a lesson that is being written. It is a draft, which the browser keeps at each key.

use spvlab_protocol::lessons::{Behaviour, Goal, Lesson, MAX_PAGES, Page, Part, Study, Work};

use super::LessonsPane;
use super::goal::present_work;
use crate::model::Model;
use crate::ports::Origin;

const DRAFT: &str = "draft-";

#[derive(Clone, Debug)]
pub enum Edit {
    /// Starts a lesson whose first page has the present view.
    New,
    /// Edits the open lesson or, if that is no draft, a copy.
    Open,
    Preview,
    Title(String),
    Summary(String),
    Text(String),
    Task(String),
    /// These two have one a line.
    Hints(String),
    Requirements(String),
    Goal(Option<Part>),
    Behaviour(Behaviour),
    Capture,
    /// The new page comes after the open one, and has the present view.
    AddPage,
    RemovePage,
    /// Changes places with the page before.
    MoveUp,
}

pub(super) fn is_draft(name: &str) -> bool {
    name.starts_with(DRAFT)
}

impl LessonsPane {
    pub(super) fn edit(&mut self, edit: Edit, model: &mut Model) {
        match edit {
            Edit::New => {
                let lesson = Lesson { pages: vec![page_of(model)], ..Lesson::default() };
                self.study = Some(self.draft(lesson));
                (self.page, self.is_editing, self.is_capturing) = (0, true, true);
                if model.lesson.is_some() {
                    model.start_work(model.session.clone(), Origin::Example);
                }
            }
            Edit::Open => {
                if let Some(other) = self.study.take_if(|it| !is_draft(&it.name)) {
                    self.study = Some(self.draft(other.lesson));
                }
                self.edit_page(self.page, model);
            }
            Edit::Preview => {
                self.keep();
                self.show(self.page, true, model);
            }
            edit if self.is_editing => self.change(edit, model),
            _ => {}
        }
    }

    fn draft(&self, lesson: Lesson) -> Study {
        let is_free = |name: &String| {
            self.kept(name).is_none() && self.unsaved.iter().all(|it| it.name != *name)
        };
        let name =
            (1..).map(|number: usize| format!("{DRAFT}{number}")).find(is_free).unwrap_or_default();
        Study { name, answers: vec![None; lesson.pages.len()], lesson, ..Study::default() }
    }

    /// Its view becomes a document, so that changes which were not captured stay under Recent.
    pub(super) fn edit_page(&mut self, index: usize, model: &mut Model) {
        if let Some(page) = self.study.as_ref().and_then(|it| it.lesson.pages.get(index)) {
            model.start_work(page.work.session.clone(), Origin::Example);
            (self.page, self.is_editing, self.is_capturing, self.status) =
                (index, true, false, None);
        }
    }

    fn change(&mut self, edit: Edit, model: &mut Model) {
        let Some(Study { lesson, .. }) = &mut self.study else { return };
        let (index, count) = (self.page, lesson.pages.len());
        let page = &mut lesson.pages[index];
        let lines = |text: String| text.split('\n').map(Into::into).collect();
        match (edit, &mut page.goal) {
            (Edit::Title(text), _) => lesson.title = text,
            (Edit::Summary(text), _) => lesson.summary = text,
            (Edit::Text(text), _) => page.text = text,
            (Edit::Task(text), _) => page.task = text,
            (Edit::Hints(text), _) => page.hints = lines(text),
            (Edit::Goal(part), goal) => {
                *goal = part.map(|change| Goal { change, ..goal.take().unwrap_or_default() })
            }
            (Edit::Requirements(text), Some(goal)) => goal.require = lines(text),
            (Edit::Behaviour(behaviour), Some(goal)) => goal.behaviour = behaviour,
            (Edit::Capture, _) => self.is_capturing = true,
            (Edit::AddPage, _) if count < MAX_PAGES => {
                lesson.pages.insert(index + 1, page_of(model));
                (self.page, self.is_capturing) = (index + 1, true);
            }
            (Edit::RemovePage, _) if count > 1 => {
                lesson.pages.remove(index);
                self.edit_page(index.min(count - 2), model);
            }
            (Edit::MoveUp, _) if index > 0 => {
                lesson.pages.swap(index - 1, index);
                self.page -= 1;
            }
            _ => return,
        }
        // Those of a preview were answers to the lesson as it was.
        self.study.iter_mut().for_each(|it| it.answers = vec![None; it.lesson.pages.len()]);
        self.keep();
    }

    /// A source must have been compiled first, so that a goal can be checked without a compiler.
    pub(super) fn fetch_capture(&mut self, model: &mut Model) -> Option<()> {
        self.is_capturing &= self.is_editing && model.reduction.is_none();
        let work = self.is_capturing.then(|| present_work(model))??;
        let study = self.study.as_mut()?;
        study.lesson.pages[self.page].work = work;
        self.is_capturing = false;
        // A new lesson is not kept until something is written in it.
        let is_written =
            self.kept(&self.study.as_ref()?.name).is_some() || !self.unsaved.is_empty();
        is_written.then(|| self.keep())
    }
}

fn page_of(model: &Model) -> Page {
    Page { work: Work { session: model.session.clone(), compiled: None }, ..Page::default() }
}

impl From<Edit> for crate::state::Action {
    fn from(edit: Edit) -> Self {
        super::Action::Edit(edit).into()
    }
}
