//! A lesson with one student's answers, as a link. The browser keeps progress in the same form.
//!
//! The link is packed as a permalink is, and its JSON has a `lesson` where that has a `source`.

use std::hash::Hasher;
use std::sync::Arc;

use fnv::FnvHasher;
use serde::{Deserialize, Serialize};
use spvlab::permalink::{check_passes, pack_json, unpack_json};
use spvlab::session::Session;

use crate::file::LessonFile;
use crate::validity::MAX_TITLE_CHARACTERS;
use crate::{COURSE, Lesson, Part, Result, Work, course_lesson};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Study {
    /// What the address and the browser's storage call the lesson.
    pub name: String,
    pub lesson: Lesson,
    pub student: String,
    /// One for each page.
    pub answers: Vec<Option<Answer>>,
    /// Whether it came as a student's hand-in.
    pub is_handed_in: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub work: Work,
    /// What the page last found. A hand-in does not carry it.
    #[serde(default)]
    pub is_met: bool,
}

/// What a study is packed for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Packing {
    /// The lesson alone, for students.
    Lesson,
    HandIn,
    /// For the browser's storage. The lesson may be an unfinished draft.
    Progress,
}

#[derive(Serialize, Deserialize)]
struct Link {
    purpose: Packing,
    /// It is left out if the course has it.
    lesson: Option<LessonFile>,
    #[serde(default)]
    course: String,
    #[serde(default)]
    student: String,
    /// One for each goal, so that a page of words can be added without moving any.
    #[serde(default)]
    answers: Vec<Option<Answer>>,
}

impl Study {
    pub fn new(lesson: Lesson) -> Study {
        Study::named(fingerprint(&lesson), lesson)
    }

    /// A lesson of the course.
    pub fn of_course(name: &str) -> Result<Study> {
        let lesson = course_lesson(name)
            .ok_or_else(|| format!("there is no lesson called \"{name:.100}\""))?;
        Ok(Study::named(name.into(), lesson?))
    }

    fn named(name: String, lesson: Lesson) -> Study {
        Study { name, answers: vec![None; lesson.pages.len()], lesson, ..Study::default() }
    }

    /// Gives a link's fragment, and refuses what [`Study::unpack`] would refuse.
    pub fn pack(&self, purpose: Packing) -> Result<String> {
        purpose.admit(&self.lesson)?;
        let is_of_course = COURSE.iter().any(|it| it.0 == self.name);
        let mut link = Link {
            purpose,
            lesson: (!is_of_course).then(|| LessonFile::of(&self.lesson)),
            course: if is_of_course { self.name.clone() } else { String::new() },
            student: String::new(),
            answers: Vec::new(),
        };
        if purpose != Packing::Lesson {
            let answer = |page: usize| {
                let Answer { work, is_met } = self.answers.get(page)?.as_ref()?;
                let work = only_part(work, self.lesson.pages[page].goal.as_ref()?.change);
                Some(Answer { work, is_met: *is_met && purpose == Packing::Progress })
            };
            link.student = self.student.trim().chars().take(MAX_TITLE_CHARACTERS).collect();
            link.answers = self.lesson.exercises().map(answer).collect();
        }
        pack_json(&link).map_err(|error| error.to_string())
    }

    /// Reads a link that somebody else has made. It can hold no progress but a hand-in's.
    pub fn unpack(link: &str) -> Result<Study> {
        let (study, purpose) = Study::read_link(link)?;
        study.lesson.validate()?;
        let forget = |answer: Option<Answer>| {
            Some(Answer { is_met: false, ..answer.filter(|_| purpose == Packing::HandIn)? })
        };
        let answers = study.answers.into_iter().map(forget).collect();
        let student = if purpose == Packing::HandIn { study.student } else { String::new() };
        Ok(Study { answers, student, is_handed_in: purpose == Packing::HandIn, ..study })
    }

    /// Reads what the browser has kept under a name.
    pub fn resume(name: &str, progress: &str) -> Result<Study> {
        Ok(Study { name: name.into(), ..Study::read_link(progress)?.0 })
    }

    fn read_link(link: &str) -> Result<(Study, Packing)> {
        let link: Link =
            unpack_json(link).map_err(|error| match spvlab::permalink::unpack(link) {
                Ok(_) => "this is the link of one view, and not of a lesson or a hand-in".into(),
                Err(_) => error.to_string(),
            })?;
        let mut study = match link.lesson {
            Some(file) => Study::new(file.into_lesson()?),
            None => Study::of_course(&link.course)?,
        };
        study.lesson.check_limits()?;
        study.student = link.student.chars().take(MAX_TITLE_CHARACTERS).collect();
        for (page, answer) in study.lesson.exercises().zip(link.answers) {
            let mut sessions = answer.iter().map(|it| &it.work.session);
            sessions.try_for_each(check_passes).map_err(|error| error.to_string())?;
            study.answers[page] = answer;
        }
        Ok((study, link.purpose))
    }

    /// The answer to each goal, in order.
    pub fn answers_by_goal(&self) -> impl Iterator<Item = Option<&Answer>> {
        self.lesson.exercises().map(|page| self.answers.get(page)?.as_ref())
    }
}

impl Packing {
    fn admit(self, lesson: &Lesson) -> Result<()> {
        if self == Packing::Progress { lesson.check_limits() } else { lesson.validate() }
    }
}

/// Leaves out what the goal takes from the lesson anyway, which keeps a link short.
fn only_part(work: &Work, part: Part) -> Work {
    let session = work.session.clone();
    match part {
        Part::Shader => {
            let session = Session { passes: Vec::new(), pinned: None, ..session };
            Work { session, compiled: work.compiled.clone() }
        }
        _ => {
            let passes = if part == Part::Inputs { Vec::new() } else { session.passes };
            let session = Session {
                source: Arc::default(),
                passes,
                view: session.view,
                ..Session::default()
            };
            Work { session, compiled: None }
        }
    }
}

/// Equal for two versions of a lesson that differ only in their words, so that a teacher can mend
/// a sentence and students keep their progress. Stored progress is found by it, so it must never change.
fn fingerprint(lesson: &Lesson) -> String {
    let mut hasher = FnvHasher::default();
    let mut add =
        |text: &str| [text.as_bytes(), &[0xFF]].iter().for_each(|bytes| hasher.write(bytes));
    add(&lesson.title);
    for page in &lesson.pages {
        add(&page.work.session.source);
        if let Some(goal) = &page.goal {
            add(&format!("{} {}", goal.change as u8, goal.behaviour as u8));
            goal.require.iter().for_each(|line| add(line));
        }
    }
    format!("{:016x}", hasher.finish())
}
