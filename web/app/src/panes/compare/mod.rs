//! The Compare view: the pinned work beside the visitor's. The listing shows their diff.

mod view;

use std::sync::Arc;

use spvlab_protocol::query::{CheckComparison, DrawComparison, ExportModule, Scope};
use spvlab_protocol::wire::Basis;
use spvlab_protocol::{Comparison, Format, Pictures, Pinned, Step, Tab};
use yew::Html;

use super::Pane;
use crate::model::{Change, CheckState, Model};
use crate::queries::Answer;
use crate::widgets::Sender;

#[derive(Debug)]
pub enum Action {
    Pin,
    PinOtherEngine,
    /// Keeps the input as it is now, with its pipeline.
    PinVersion,
    Unpin,
}

#[derive(Default)]
pub struct ComparePane {
    pub figures: Option<Answer<Option<Comparison>>>,
    /// They stay until the next ones come.
    pictures: Option<Answer<Pictures>>,
    /// What they are of.
    pinned: Option<Arc<Pinned>>,
    /// That of the last check, which is kept while another tab is shown.
    checked: Basis,
    wants_version: bool,
}

impl ComparePane {
    pub fn update(&mut self, action: Action, model: &mut Model) {
        match action {
            Action::Pin => model.pin_work(),
            Action::PinOtherEngine => model.pin_other_engine(),
            Action::PinVersion => self.wants_version = true,
            Action::Unpin => model.pin(None),
        }
    }

    fn fetch_version(&mut self, model: &mut Model) -> Option<()> {
        self.wants_version &= !model.is_stale();
        model.current_run().filter(|_| self.wants_version)?;
        match model.want(&ExportModule {
            step: Step::Input,
            rewrite: None,
            format: Format::Text,
        })? {
            Ok(module) => model.pin_version(String::from_utf8_lossy(&module.bytes).into()),
            Err(error) => model.report("pin this version", &error),
        }
        self.wants_version = false;
        Some(())
    }
}

pub fn behaviour(model: &Model) -> CheckState {
    model.get(&CheckComparison {}).into()
}

impl Pane for ComparePane {
    fn hear(&mut self, change: Change, _: &mut Model) {
        self.figures.take_if(|_| change == Change::Opened);
    }

    fn fetch(&mut self, model: &mut Model) {
        self.fetch_version(model);
        let pinned = model.session.pinned.clone();
        let is_same_pin = self.pinned.as_ref().map(Arc::as_ptr) == pinned.as_ref().map(Arc::as_ptr);
        let latest = model.timeline.made.clone().or(self.figures.take().filter(|_| is_same_pin));
        self.figures = latest.filter(|_| model.is_comparing() && !model.is_replaying());
        self.pinned = pinned;
        let can_draw = matches!(self.figures.as_ref().map(Result::as_deref), Some(Ok(Some(it))) if it.can_draw);
        let last = self.pictures.take().filter(|_| can_draw && is_same_pin);
        let inputs = model.session.view.inputs.clone();
        self.pictures = can_draw.then(|| model.want(&DrawComparison { inputs })).flatten().or(last);
        if let (Some(Ok(_)), Some(basis)) = (&self.figures, model.basis(Scope::Timeline)) {
            model.want(&CheckComparison {});
            self.checked = basis;
        }
        model.queries.get(&self.checked, &CheckComparison {});
    }

    fn view(&self, _: &Model, _: &Sender) -> Html {
        Html::default()
    }

    fn tabs(&self) -> &'static [(Tab, &'static str)] {
        const { &[(Tab::COMPARE, "Compare")] }
    }

    fn heading(&self, model: &Model, send: &Sender) -> Option<Html> {
        let is_shown = model.session.view.tab == Tab::COMPARE && model.run().is_some();
        is_shown.then(|| view::comparison(self, model, send))
    }
}
