//! A lesson on its way out: to the browser's storage, the clipboard or a file.

use spvlab_protocol::lessons::Packing;
use spvlab_protocol::query::{PackLesson, WriteLesson};

use super::LessonsPane;
use crate::model::Model;
use crate::ports::{Effect, KeptLesson};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Export {
    LessonLink,
    LessonFile,
    HandInLink,
    HandInFile,
}

impl LessonsPane {
    pub(super) fn kept(&self, name: &str) -> Option<&KeptLesson> {
        self.shelf.as_ref()?.iter().find(|it| it.name == name)
    }

    /// Has the open lesson stored as it is now. Another's hand-in must not pass for the visitor's progress.
    pub(super) fn keep(&mut self) {
        if let Some(study) = self.study.as_ref().filter(|it| !it.is_handed_in) {
            self.unsaved.retain(|it| it.name != study.name);
            self.unsaved.push(study.clone());
        }
    }

    pub(super) fn remove(&mut self, name: String, model: &mut Model) {
        if self.study.as_ref().is_some_and(|it| it.name == name) {
            self.update(super::Action::Close, model);
        }
        self.unsaved.retain(|it| it.name != name);
        self.shelf.iter_mut().for_each(|shelf| shelf.retain(|it| it.name != name));
        model.perform(Effect::RemoveLesson(name));
    }

    pub(super) fn fetch_saving(&mut self, model: &mut Model) -> Option<()> {
        while let Some(study) = self.unsaved.last() {
            match model.want(&PackLesson { study: study.clone(), packing: Packing::Progress })? {
                Ok(progress) => {
                    let kept = KeptLesson {
                        name: study.name.clone(),
                        title: study.lesson.title.clone(),
                        goals: study.lesson.exercises().count(),
                        met: study.answers.iter().flatten().filter(|it| it.is_met).count(),
                        progress: progress.to_string(),
                    };
                    let shelf = self.shelf.get_or_insert_default();
                    shelf.retain(|it| it.name != kept.name);
                    shelf.push(kept.clone());
                    model.perform(Effect::KeepLesson(kept));
                }
                Err(error) => model.report("keep the lesson", &error),
            }
            self.unsaved.pop();
        }
        Some(())
    }

    /// It waits for the last edit to be an answer, or a part of the page.
    pub(super) fn fetch_export(&mut self, model: &mut Model) -> Option<()> {
        self.export.take_if(|_| self.study.is_none());
        let is_checking = self.is_status_outdated
            && self.open_page()?.goal.is_some()
            && model.reduction.is_none();
        let export = self.export.filter(|_| !is_checking && !self.is_capturing)?;
        let study = self.study.clone()?;
        let is_hand_in = matches!(export, Export::HandInLink | Export::HandInFile);
        let name = file_stem(if is_hand_in { &study.student } else { &study.lesson.title });
        let packing = if is_hand_in { Packing::HandIn } else { Packing::Lesson };
        let text = match export {
            Export::LessonFile => model.want(&WriteLesson { lesson: study.lesson })?,
            _ => model.want(&PackLesson { study, packing })?,
        };
        self.export = None;
        let text = text.inspect_err(|error| model.report("share the lesson", error)).ok()?;
        let (text, name) = match export {
            Export::LessonFile => (text.to_string(), name + ".json"),
            _ => (format!("{}#{}\n", model.documents.address, *text), name + ".spvlab"),
        };
        model.perform(match export {
            Export::LessonFile | Export::HandInFile => {
                Effect::SaveFile { name, bytes: text.into_bytes().into() }
            }
            _ => Effect::Copy { text: text.trim_end().into(), name },
        });
        Some(())
    }
}

/// A browser takes out what its file system forbids.
fn file_stem(text: &str) -> String {
    Some(text.trim()).filter(|it| !it.is_empty()).unwrap_or("lesson").into()
}
