//! What a lesson is, once it has been read.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use spvlab::session::{PassChoice, Session, View};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    pub title: String,
    pub summary: String,
    pub pages: Vec<Page>,
}

/// One live view, with its words. The text, the task and the hints are Markdown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Page {
    pub text: String,
    pub task: String,
    pub hints: Vec<String>,
    pub work: Work,
    pub goal: Option<Goal>,
}

/// A session that can be checked without a compiler.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub session: Session,
    /// If the source is GLSL, HLSL or WGSL, the assembly that the page made of it.
    #[serde(default)]
    pub compiled: Option<Arc<str>>,
}

/// It is part of the file format, so nothing in it is ever renamed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Goal {
    /// The rest is the lesson's, whatever the student has done to it.
    pub change: Part,
    #[serde(default)]
    pub behaviour: Behaviour,
    /// Such as `under 40 instructions`.
    #[serde(default)]
    pub require: Vec<String>,
}

/// What a student changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    #[default]
    Shader,
    Passes,
    Rules,
    /// Those of the Run view, which must tell two modules apart. Nothing else is asked.
    Inputs,
}

/// What the output must do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Behaviour {
    /// What the page's own shader does.
    #[default]
    Same,
    /// The same, or different by rounding.
    Close,
    /// What the module does that the page has pinned.
    Pinned,
    /// Something else than its own input, which is a fault of a pass.
    Miscompiled,
    Any,
}

impl Lesson {
    /// The index of each page that has a goal.
    pub fn exercises(&self) -> impl Iterator<Item = usize> {
        (0..self.pages.len()).filter(|&index| self.pages[index].goal.is_some())
    }
}

impl Page {
    /// The page's own work, with the part of `answer` that the goal lets a student change.
    pub fn with_answer(&self, answer: &Work) -> Work {
        let (mut work, given) = (self.work.clone(), answer.session.clone());
        let own = &mut work.session;
        match self.goal.as_ref().map(|goal| goal.change) {
            Some(Part::Shader) => {
                // Handles count instructions, so in another text they name others.
                let view = View { selected: None, function: None, ..own.view.clone() };
                let (passes, options) = (own.passes.clone(), own.options.clone());
                *own = Session { passes, options, view, pinned: own.pinned.clone(), ..given };
                work.compiled.clone_from(&answer.compiled);
            }
            Some(Part::Passes) => own.passes = given.passes,
            Some(Part::Rules) => {
                let mut written = given.passes.into_iter().filter(is_of_rules);
                for pass in own.passes.iter_mut().filter(|it| is_of_rules(it)) {
                    *pass = written.next().unwrap_or_else(|| PassChoice::of_rules(""));
                }
            }
            Some(Part::Inputs) => own.view.inputs = given.view.inputs,
            None => {}
        }
        work
    }
}

pub(crate) fn is_of_rules(pass: &PassChoice) -> bool {
    pass.rules().is_some()
}
