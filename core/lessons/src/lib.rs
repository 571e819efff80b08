//! Lessons as documents. `docs/lessons.md` describes them for teachers.
//!
//! A [`Lesson`] is a list of pages, each with words and a view, and perhaps a [`Goal`]. A [`Study`]
//! is a lesson with one student's answers. The page and `spvlab grade` both ask [`check`] whether
//! an answer meets its goal, so they agree.

mod check;
mod course;
mod file;
mod grade;
mod lesson;
mod markdown;
mod requirement;
mod study;
mod validity;

pub use check::{Finding, GoalReport, Standing, check};
pub use course::{COURSE, course_lesson};
pub use file::is_lesson_file;
pub use grade::{Grade, grade};
pub use lesson::{Behaviour, Goal, Lesson, Page, Part, Work};
pub use markdown::to_html;
pub use study::{Answer, Packing, Study};
pub use validity::MAX_PAGES;

/// An error is a clause for the user, such as "page 2 names the example `x`, which spvlab lacks".
pub type Result<T> = std::result::Result<T, String>;
