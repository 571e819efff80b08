//! What is known of the selected instruction, of the lit id and of the word under the pointer.

use serde::{Deserialize, Serialize};
use spvlab_protocol::{Detail, Handle, Insight, Language, Operand, Request, Step, Uses};

use super::lesson::LessonPlace;
use super::{Effect, Fetched, State};

#[derive(Default)]
pub struct InspectState {
    pub detail: Fetched<Detail>,
    pub insight: Fetched<Insight>,
    pub uses: Fetched<Uses>,
    pub(super) hovered: Fetched<Vec<Operand>>,
    pub(super) hover: Option<Hover>,
    decor: Decor,
}

#[derive(Debug, Deserialize)]
pub struct Hover {
    pub inst: Handle,
    pub token: String,
}

/// What the browser draws beside Yew: in the editor, and on every token of the lit id.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Decor {
    pub language: Option<Language>,
    pub lit: Option<String>,
    /// The source line of the selected instruction.
    pub line: Option<usize>,
    /// For the address bar.
    pub lesson: Option<LessonPlace>,
}

impl State {
    /// An id can be several operands of one instruction.
    pub fn hovered_operands(&self) -> Vec<&Operand> {
        let Some(Hover { inst, token }) = &self.inspect.hover else { return Vec::new() };
        let all =
            self.inspect.hovered.for_request(&Request::Operands(self.session.view.step, *inst));
        all.into_iter().flatten().filter(|it| it.text == *token || it.compact == *token).collect()
    }

    pub(super) fn missing_detail(&mut self) -> Option<Request> {
        let view = &self.session.view;
        self.inspect.detail.missing(view.selected.map(|inst| Request::Detail(view.step, inst)))
    }

    pub(super) fn missing_insight(&mut self) -> Option<Request> {
        let (view, inspect) = (&self.session.view, &mut self.inspect);
        let hovered = inspect.hover.as_ref().map(|hover| Request::Operands(view.step, hover.inst));
        (inspect.insight.missing(view.selected.map(|inst| Request::Inspect(view.step, inst))))
            .or(inspect.uses.missing(view.lit.clone().map(|name| Request::Uses(view.step, name))))
            .or(inspect.hovered.missing(hovered))
    }

    pub(super) fn accept_detail(&mut self, step: Step, inst: Handle, detail: Option<Detail>) {
        if self.session.view.selected != Some(inst) {
            return;
        }
        if std::mem::take(&mut self.graph.follows_selection)
            && let Some(function) = detail.as_ref().and_then(|detail| detail.function)
        {
            self.session.view.function = Some(function);
        }
        let is_new = self.inspect.detail.value.as_ref().is_none_or(|old| old.line.inst != inst);
        // The detail takes its room from the listing, and must not push the selected row out.
        if let Some(row) = self.listing.cursor.filter(|_| is_new) {
            self.listing.scroll_to(row, false);
        }
        self.inspect.detail.accept(Request::Detail(step, inst), detail);
    }

    /// Goes to what a pass did to an instruction.
    pub(super) fn show_event(&mut self, step: Step, inst: Handle) {
        self.select_step(step);
        self.session.view.rewrite = None;
        self.reveal(inst);
    }

    pub(super) fn decorate(&mut self) {
        let is_linked = self.session.view.selected.is_some() && !self.is_stale();
        let insight = self.inspect.insight.value.as_ref().filter(|_| is_linked);
        let decor = Decor {
            language: self.session.language,
            lit: self.session.view.lit.clone(),
            line: insight.and_then(|insight| insight.source_line),
            lesson: self.lesson_place(),
        };
        if decor != self.inspect.decor {
            self.inspect.decor = decor.clone();
            self.effects.push(Effect::Decorate { decor });
        }
    }
}
