//! Finding instructions, by their text or by the source line that they came from.

use spvlab_protocol::query::Find;
use spvlab_protocol::{Found, Listing, Sought, SourcePlace, Step, Tab};

use crate::model::{Change, Direction, Model};
use crate::shared::Shared;

#[derive(Default)]
pub struct Search {
    pub found: Option<Shared<Found>>,
    /// A line of the source that was clicked. It takes the place of the text.
    pub line: Option<SourcePlace>,
    /// How often the field has been asked for since its text last changed. It then takes the focus.
    pub summons: u32,
    on_arrival: Arrival,
}

/// What to do once the matches are known.
#[derive(Default, PartialEq)]
enum Arrival {
    #[default]
    Nothing,
    SelectFirst,
    /// A lesson's search only points at something.
    SelectFirstAndClose,
}

impl Search {
    pub(super) fn open(&mut self, model: &mut Model) {
        if !model.has_rows() {
            model.show_tab(Tab::DIFF);
        }
        model.session.view.search.get_or_insert_default();
        (self.line, self.summons) = (None, self.summons + 1);
    }

    pub(super) fn turn_to_pass(&mut self, index: usize, model: &mut Model) {
        model.select_step(Step::Pass(index));
        model.show_tab(Tab::DIFF);
        self.on_arrival = Arrival::SelectFirst;
    }

    /// With `None`, the search bar closes.
    pub(super) fn start(&mut self, text: Option<String>, model: &mut Model) {
        (model.session.view.search, self.line, self.summons) = (text, None, 0);
        self.on_arrival = Arrival::SelectFirst;
    }

    /// Assembly is edited too often for every click to move the views.
    pub(super) fn start_from_line(&mut self, line: usize, model: &mut Model) {
        let file = model.shown_tab();
        let is_source =
            model.current_run().is_some_and(|run| run.job.compiled.is_some() || file > 0);
        if is_source && !model.is_comparing() && model.reduction.is_none() {
            self.start(None, model);
            self.line = Some(SourcePlace { file, line });
        }
    }

    pub(super) fn hear(&mut self, change: Change, model: &Model) {
        match change {
            Change::Opened if model.lesson.is_some() => {
                *self = Search { on_arrival: Arrival::SelectFirstAndClose, ..Search::default() }
            }
            Change::Opened => *self = Search::default(),
            Change::Edited => self.line = None,
            _ => {}
        }
    }

    pub(super) fn fetch(&mut self, listing: Listing, model: &mut Model) {
        let text = model.session.view.search.as_deref().map(str::trim).filter(|it| !it.is_empty());
        let sought = self.line.map(Sought::SourceLine).or(text.map(|it| Sought::Text(it.into())));
        let Some(sought) = sought else { return self.found = None };
        let Some(found) = model.want(&Find { listing, sought }) else { return };
        self.found = found.inspect_err(|error| model.report("search", error)).ok();
        let arrival = std::mem::take(&mut self.on_arrival);
        if arrival != Arrival::Nothing {
            model.session.view.selected = None;
            self.move_match(Direction::Forward, model);
            model.session.view.search.take_if(|_| arrival == Arrival::SelectFirstAndClose);
        }
    }

    /// The place of the selected instruction among the matches.
    pub(super) fn current_match(&self, model: &Model) -> Option<usize> {
        let insts = &self.found.as_ref()?.matches.insts;
        insts.iter().position(|&inst| Some(inst) == model.session.view.selected)
    }

    pub(super) fn move_match(&self, direction: Direction, model: &mut Model) {
        let Some(Found { matches, .. }) = self.found.as_deref() else { return };
        let insts = &matches.insts;
        let next = match (self.current_match(model), direction) {
            (Some(index), Direction::Forward) => insts.get(index + 1).or(insts.first()),
            (Some(index), Direction::Back) => insts[..index].last().or(insts.last()),
            (None, _) => insts.first(),
        };
        next.inspect(|&&inst| model.reveal(inst));
    }
}
