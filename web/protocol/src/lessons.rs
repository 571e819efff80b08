//! What the page needs of lessons.

use serde::{Deserialize, Serialize};
pub use spvlab_lessons::{
    Answer, Behaviour, Goal, Lesson, MAX_PAGES, Packing, Page, Part, Study, Work,
};

use crate::Finding;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CourseEntry {
    pub name: String,
    pub title: String,
    pub summary: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GoalStatus {
    pub is_met: bool,
    /// Such as `not met`.
    pub standing: String,
    /// One for each thing that the goal asks for.
    pub findings: Vec<Finding>,
    /// Present if the student has changed something that does not count.
    pub remark: Option<String>,
}
