//! Checks the work on screen against the page's goal, and notes it as the student's answer.

use spvlab_protocol::lessons::{Answer, Page, Study, Work};
use spvlab_protocol::query::{CheckGoal, ListCompiled};
use spvlab_protocol::{Session, View};

use super::LessonsPane;
use crate::model::Model;

impl LessonsPane {
    /// Gives nothing while the status on screen is not of the work on screen.
    pub(super) fn fetch_goal(&mut self, model: &mut Model) -> Option<()> {
        let Some(page) = self.open_page().filter(|page| page.goal.is_some()) else {
            self.status = None;
            return None;
        };
        // So neither a click in a view nor a teacher's typing starts another check.
        let Work { session, compiled } = present_work(model)?;
        let view = View { inputs: session.view.inputs.clone(), ..View::default() };
        let work = Work { session: Session { view, pinned: None, ..session }, compiled };
        let page = Page { work: page.work.clone(), goal: page.goal.clone(), ..Page::default() };
        let is_untouched = {
            let [own, given] = [&page.work.session, &work.session]
                .map(|it| (&it.source, &it.files, &it.passes, &it.view.inputs));
            own == given
        };
        let status = model.want(&CheckGoal { page, answer: work.clone() });
        if !self.is_editing {
            let is_met = status.as_ref().map(|status| status.as_ref().is_ok_and(|it| it.is_met));
            self.note_answer(work, is_met, is_untouched);
        }
        self.status = Some(status?);
        Some(())
    }

    /// An answer that meets the goal gives way only to another that does, so trying things loses nothing.
    fn note_answer(&mut self, work: Work, is_met: Option<bool>, is_untouched: bool) {
        let Some(Study { lesson, answers, .. }) = &mut self.study else { return };
        let (page, kept) = (&lesson.pages[self.page], &mut answers[self.page]);
        let is_same =
            kept.as_ref().is_some_and(|it| page.with_answer(&it.work) == page.with_answer(&work));
        let was_met = kept.as_ref().is_some_and(|it| it.is_met);
        let is_met = is_met.unwrap_or(was_met && is_same);
        if was_met && !is_met && !is_same {
            return;
        }
        let answer = (is_met || !is_untouched).then_some(Answer { work, is_met });
        if std::mem::replace(kept, answer) != *kept {
            self.keep();
        }
    }
}

/// The session, with what its source was compiled to. Gives nothing until that is known.
pub(super) fn present_work(model: &mut Model) -> Option<Work> {
    (model.reduction.is_none() && !model.documents.is_arriving).then_some(())?;
    let needs_compiler = model.session.language.is_some() && !model.is_stale();
    let bytes = if needs_compiler { model.current_run()?.job.compiled.clone() } else { None };
    let compiled = match bytes {
        Some(bytes) => model.want(&ListCompiled { bytes })?.ok().map(|text| text.as_str().into()),
        None => None,
    };
    Some(Work { session: model.session.clone(), compiled })
}
