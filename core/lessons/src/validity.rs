//! The limits of a lesson, and what it needs before students can have it.

use spvlab::permalink::check_passes;
use spvlab::session::Engine;
use spvlab::timeline::Step;

use crate::lesson::is_of_rules;
use crate::requirement::Requirement;
use crate::{Behaviour, Goal, Lesson, Page, Part, Result, Work};

pub const MAX_PAGES: usize = 100;
/// Also of a summary, and of a student's name.
pub const MAX_TITLE_CHARACTERS: usize = 200;
/// Of a page's text, of its task, and of all its hints.
const MAX_TEXT_CHARACTERS: usize = 20_000;
const MAX_REQUIREMENTS: usize = 20;
/// A shader counts once for each page that shows it, as it does in the page's memory.
const MAX_BYTES: usize = 4 << 20;

/// The pages so far.
#[derive(Default)]
pub(crate) struct Size {
    pages: usize,
    bytes: usize,
}

impl Size {
    pub fn add(&mut self, page: &Page) -> Result<()> {
        self.pages += 1;
        self.bytes += serde_json::to_vec(page).map_or(0, |json| json.len());
        let hints = page.hints.iter().map(|hint| hint.chars().count().max(1)).sum();
        let longest = page.text.chars().count().max(page.task.chars().count()).max(hints);
        if self.pages > MAX_PAGES {
            Err(format!("a lesson has at most {MAX_PAGES} pages"))
        } else if self.bytes > MAX_BYTES {
            Err(format!(
                "the pages of a lesson hold at most {} MiB, with their shaders",
                MAX_BYTES >> 20
            ))
        } else if longest > MAX_TEXT_CHARACTERS {
            Err(format!(
                "page {} has a text of more than {MAX_TEXT_CHARACTERS} characters",
                self.pages
            ))
        } else {
            check_passes(&page.work.session).map_err(|why| format!("on page {}, {why}", self.pages))
        }
    }
}

impl Lesson {
    /// A draft need meet only these.
    pub(crate) fn check_limits(&self) -> Result<()> {
        if self.pages.is_empty() {
            return Err("the lesson has no pages".into());
        }
        let mut size = Size::default();
        self.pages.iter().try_for_each(|page| size.add(page))
    }

    pub(crate) fn validate(&self) -> Result<()> {
        self.check_limits()?;
        if self.title.trim().is_empty() {
            return Err("the lesson has no title".into());
        }
        if [&self.title, &self.summary].iter().any(|it| it.chars().count() > MAX_TITLE_CHARACTERS) {
            return Err(format!(
                "a title or a summary has at most {MAX_TITLE_CHARACTERS} characters"
            ));
        }
        for (number, page) in (1..).zip(&self.pages) {
            if let Some(Err(why)) = page.goal.as_ref().map(|goal| goal.requirements(&page.work)) {
                return Err(format!("the goal of page {number} can't be checked: {why}"));
            }
        }
        Ok(())
    }
}

impl Goal {
    /// Fails if the goal does not suit the work of its page.
    pub(crate) fn requirements(
        &self,
        Work { session, compiled }: &Work,
    ) -> Result<Vec<Requirement<'_>>> {
        let pinned = session.pinned.iter().flat_map(|pinned| &pinned.plan.passes);
        if session
            .passes
            .iter()
            .chain(pinned)
            .any(|it| it.enabled && it.engine() == Engine::SpirvOpt)
        {
            return Err("`spvlab grade` can't run the passes of spirv-opt".into());
        }
        if let Some(language) = session.language.filter(|_| compiled.is_none()) {
            return Err(format!(
                "its {language} is not compiled: capture the view in the page, without errors"
            ));
        }
        let has_two_modules = session.pinned.is_some()
            || session.view.step != Step::Input && !session.passes.is_empty();
        match (self.change, self.behaviour) {
            (Part::Inputs, _) if has_two_modules => return Ok(Vec::new()),
            (Part::Inputs, _) => return Err(
                "inputs need two modules to tell apart: select a pass, or pin a module in Compare"
                    .into(),
            ),
            (Part::Rules, _) if !session.passes.iter().any(is_of_rules) => {
                return Err("the passes have no `apply-rules`: choose Write a rule before you capture the view".into());
            }
            (_, Behaviour::Pinned) if session.pinned.is_none() => {
                return Err(
                    "nothing is pinned: pin a module in Compare before you capture the view".into(),
                );
            }
            _ => {}
        }
        let lines = self.require.iter().map(|line| line.trim()).filter(|line| !line.is_empty());
        if lines.clone().count() > MAX_REQUIREMENTS {
            return Err(format!("it has more than {MAX_REQUIREMENTS} requirements"));
        }
        lines.map(Requirement::parse).collect()
    }
}
