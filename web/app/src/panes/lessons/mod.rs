//! Lessons: choosing one, following it, and writing one. The engine reads, packs and checks them.

mod editing;
mod editor_view;
mod goal;
mod keeping;
mod picker;
mod view;

use spvlab_protocol::Session;
use spvlab_protocol::lessons::{CourseEntry, GoalStatus, Page, Part, Study};
use spvlab_protocol::query::{GetCourse, GetLesson, RenderMarkdown};
use yew::Html;

pub use self::editing::Edit;
pub use self::keeping::Export;
use super::Pane;
use crate::model::{Change, Model};
use crate::ports::{Effect, KeptLesson, LessonPlace, Origin};
use crate::queries::Answer;
use crate::shared::Shared;
use crate::widgets::Sender;

/// What the address calls a student's hand-in, which the browser does not keep.
const HAND_IN: &str = "hand-in";

#[derive(Clone, Debug)]
pub enum Action {
    ShowDialog(Option<Dialog>),
    /// What the browser keeps.
    Loaded(Vec<KeptLesson>),
    /// The page's address names one.
    Want(LessonPlace),
    /// Opens the first page of the lesson with this name.
    Choose(String),
    /// With the index of a page.
    Turn(usize),
    StartOver,
    Close,
    SetStudent(String),
    Export(Export),
    /// It can't be undone, so it takes two of these.
    Remove(String),
    Edit(Edit),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialog {
    Picker,
    HandIn,
}

#[derive(Default)]
pub struct LessonsPane {
    /// The lesson that is open, and the index of its page.
    pub study: Option<Study>,
    pub page: usize,
    /// While it is being written, the panes show the visitor's own work, which a page can capture.
    pub is_editing: bool,
    /// The document that a lesson stands in front of.
    before: Option<Session>,
    wanted: Option<Wanted>,
    dialog: Option<Dialog>,
    course: Option<Shared<Vec<CourseEntry>>>,
    shelf: Option<Vec<KeptLesson>>,
    /// Those that have changed, and are yet to be packed for the browser.
    unsaved: Vec<Study>,
    export: Option<Export>,
    is_capturing: bool,
    /// What another press would remove: a lesson by its name, or the open page.
    removing: Option<String>,
    /// The page's text, task and hints, as HTML. They stay until the next ones come.
    html: Option<Shared<Vec<String>>>,
    pub status: Option<Answer<GoalStatus>>,
    is_status_outdated: bool,
}

/// A lesson that is to be opened.
struct Wanted {
    place: LessonPlace,
    /// Present if it came as a link or a file.
    read: Option<Study>,
    /// False if the address already leads to it. Back would then come straight here again.
    is_new_entry: bool,
}

impl LessonsPane {
    pub fn update(&mut self, action: Action, model: &mut Model) {
        let removing = self.removing.take();
        match action {
            Action::ShowDialog(dialog) => {
                self.dialog = dialog;
                model.perform(Effect::LoadLessons);
            }
            Action::Loaded(shelf) => self.shelf = Some(shelf),
            Action::Want(place) => {
                self.want(Wanted { place, read: None, is_new_entry: false }, model)
            }
            Action::Choose(name) => self.want(
                Wanted { place: LessonPlace { name, page: 1 }, read: None, is_new_entry: true },
                model,
            ),
            Action::Turn(page) if self.is_editing => self.edit_page(page, model),
            Action::Turn(page) => self.show(page, true, model),
            Action::StartOver => self.start_over(model),
            Action::Close => {
                (self.study, self.wanted, self.is_editing) = (None, None, false);
                if model.lesson.take().is_some() {
                    self.before.take().into_iter().for_each(|before| model.restore(before));
                    model.work_changed();
                }
            }
            Action::SetStudent(name) => {
                self.study.iter_mut().for_each(|study| study.student.clone_from(&name));
                self.keep();
            }
            Action::Export(export) => self.export = Some(export),
            Action::Remove(name) if removing.as_ref() == Some(&name) => self.remove(name, model),
            Action::Remove(name) => self.removing = Some(name),
            Action::Edit(Edit::RemovePage) if removing.is_none() => {
                self.removing = Some(String::new())
            }
            Action::Edit(edit) => self.edit(edit, model),
        }
    }

    pub fn is_opening(&self) -> bool {
        self.wanted.is_some()
    }

    pub fn open_page(&self) -> Option<&Page> {
        self.study.as_ref()?.lesson.pages.get(self.page)
    }

    fn want(&mut self, wanted: Wanted, model: &mut Model) {
        self.wanted = Some(wanted);
        model.perform(Effect::LoadLessons);
    }

    /// Gives nothing until the lesson has come, with the progress that the browser keeps of it.
    fn fetch_wanted(&mut self, model: &mut Model) -> Option<()> {
        let Wanted { place: LessonPlace { name, .. }, read, .. } = self.wanted.as_ref()?;
        self.shelf.as_ref().filter(|_| self.unsaved.is_empty())?;
        let is_open = read.is_none() && self.study.as_ref().is_some_and(|it| it.name == *name);
        let kept = match is_open {
            true => Ok(None),
            false => {
                let progress = self.kept(name).map(|it| it.progress.clone());
                model
                    .want(&GetLesson { name: name.clone(), progress })?
                    .map(|it| Some(Study::clone(&it)))
            }
        };
        let Wanted { place, read, is_new_entry } = self.wanted.take()?;
        let is_read = read.is_some();
        let study = match (read, kept) {
            // Its words may be newer than those that were kept.
            (Some(read), Ok(Some(kept))) if read.answers.len() == kept.answers.len() => {
                Study { lesson: read.lesson, ..kept }
            }
            (Some(study), _) | (_, Ok(Some(study))) => study,
            (_, Ok(None)) => self.study.take()?,
            (_, Err(error)) => {
                model.alert(format!("Could not open the lesson: {}", error.cause));
                return None;
            }
        };
        let page = place.page.min(study.lesson.pages.len()).saturating_sub(1);
        self.study = Some(study);
        self.show(page, is_new_entry, model);
        // The address has only its name, so a reload needs it kept.
        is_read.then(|| self.keep())
    }

    /// Puts a page on screen as a student has it, with the answer so far.
    fn show(&mut self, index: usize, is_new_entry: bool, model: &mut Model) {
        let Some(study) = self.study.as_ref().filter(|it| index < it.lesson.pages.len()) else {
            return;
        };
        let page = &study.lesson.pages[index];
        let work = study.answers[index].as_ref().map(|answer| page.with_answer(&answer.work));
        if is_new_entry {
            model.perform(Effect::NewHistoryEntry);
        }
        self.page = index;
        self.load(work.map_or_else(|| page.work.session.clone(), |it| it.session), model);
    }

    fn start_over(&mut self, model: &mut Model) {
        if let Some(page) = self.open_page().filter(|_| !self.is_editing) {
            self.load(page.work.session.clone(), model);
        }
    }

    fn load(&mut self, session: Session, model: &mut Model) {
        let Some(Study { name, .. }) = &self.study else { return };
        model.close_reduction();
        if model.lesson.is_none() {
            self.before = model.documents.is_open.then(|| model.session.clone());
        }
        model.load(session, Origin::Lesson);
        let page = self.page + 1;
        model.lesson = Some(LessonPlace { name: name.clone(), page });
        // An embed of a lesson's link has no other way to that lesson.
        if !model.documents.location.starts_with('#') {
            model.documents.location = format!("?lesson={name}&page={page}");
        }
        let goal = self.open_page().and_then(|page| page.goal.as_ref());
        model.is_shader_an_answer = goal.is_some_and(|goal| goal.change == Part::Shader);
        model.perform(Effect::ForgetLink);
        (self.is_editing, self.is_capturing, self.status) = (false, false, None);
    }
}

impl Pane for LessonsPane {
    fn hear(&mut self, change: Change, model: &mut Model) {
        match change {
            Change::Opened if model.lesson.is_none() && !self.is_editing => self.study = None,
            Change::Problem => self.wanted = None,
            _ => {}
        }
    }

    fn fetch(&mut self, model: &mut Model) {
        if let Some((mut study, is_new_entry)) = model.documents.lesson_read.take() {
            if study.is_handed_in {
                study.name = HAND_IN.into();
            }
            let first = study.lesson.exercises().next().filter(|_| study.is_handed_in);
            let place = LessonPlace { name: study.name.clone(), page: first.unwrap_or(0) + 1 };
            self.want(Wanted { place, read: Some(study), is_new_entry }, model);
        }
        self.fetch_wanted(model);
        // The other panes have yet to hear of a page that has just been opened.
        if !model.inbox.is_empty() {
            return;
        }
        let texts = self.open_page().filter(|_| !self.is_editing).map(|page| {
            Vec::from_iter([&page.text, &page.task].into_iter().chain(&page.hints).cloned())
        });
        model.refresh(&mut self.html, texts.map(|texts| RenderMarkdown { texts }));
        let needs_course = self.dialog.is_some() || self.study.is_some();
        model.refresh(&mut self.course, needs_course.then_some(GetCourse {}));
        self.fetch_capture(model);
        self.is_status_outdated = self.fetch_goal(model).is_none();
        self.fetch_saving(model);
        self.fetch_export(model);
    }

    fn view(&self, model: &Model, send: &Sender) -> Html {
        let view = if self.is_editing { self.editor(model, send) } else { self.bar(send) };
        view.unwrap_or_default()
    }
}
