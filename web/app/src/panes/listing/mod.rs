//! The diff or the listing: which of its rows are on screen, and which of them the page has.

mod options;
mod rows;
mod search;
mod search_bar;

use std::ops::Range;

use spvlab_protocol::query::{GetDetail, GetRows};
use spvlab_protocol::{Form, Handle, Listing, Rows, Sides, Step, Tab, View};
use yew::prelude::*;

pub use self::options::rewrite_stepper;
use self::rows::RowList;
use self::search::Search;
use super::Pane;
use crate::model::{Change, Direction, Model};
use crate::shared::Shared;
use crate::widgets::Sender;

pub const TABS: [(Tab, &str); 2] = [(Tab::DIFF, "Diff"), (Tab::LISTING, "Module")];

/// How many rows are fetched on each side of those on screen, once the visitor scrolls.
const SPARE_ROWS: usize = 48;
/// The same for a new listing, which must be drawn within a frame.
const FIRST_SPARE_ROWS: usize = 4;
/// A listing of no more rows is then completed, so that the browser's own search and copy see it all.
const SHORT_ROWS: usize = 128;

#[derive(Debug)]
pub enum Action {
    ToggleSideBySide,
    ToggleReasons,
    ToggleCompact,
    ToggleDebug,
    SelectRow {
        row: usize,
        inst: Handle,
    },
    MoveRow(Direction),
    Unfold(Handle),
    /// These rows are now on screen.
    Scrolled(Range<usize>),
    /// Opens the search bar or, if it is open, goes to it.
    OpenSearch,
    /// Goes to the first match in the diff of this pass.
    SearchPass(usize),
    /// With `None`, the search bar closes.
    Search(Option<String>),
    FindSourceLine(usize),
    MoveMatch(Direction),
}

#[derive(Default)]
pub struct ListingPane {
    pub rows: Shared<Rows>,
    pub scroll: Scroll,
    pub search: Search,
    /// The listing without its folds, its tab, and the number of its timeline.
    place: Option<(Listing, Tab, u32)>,
    visible: Range<usize>,
    unfolded: Vec<Handle>,
    /// An instruction that another pane has selected, until its fold has been opened.
    target: Option<Handle>,
    /// An instruction to scroll to, once its row is known.
    around: Option<Handle>,
    /// The selected instruction, with its row. A moved one has two.
    cursor: Option<(Handle, usize)>,
    /// The instruction whose details are below the listing.
    detailed: Option<Handle>,
    /// The query that `rows` answer, and the one that is on its way.
    answered: Option<GetRows>,
    asked: Option<GetRows>,
    /// Whether it has gone to where the model's frame is.
    has_followed: bool,
    wants_top: bool,
    has_scrolled: bool,
}

/// A request to bring a row on screen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scroll {
    /// Tells one request from the next.
    pub serial: u32,
    pub row: usize,
    pub to: Alignment,
}

/// Where a row that is off screen goes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Alignment {
    #[default]
    NearestEdge,
    Middle,
}

impl ListingPane {
    pub fn update(&mut self, action: Action, model: &mut Model) {
        let view = &mut model.session.view;
        match action {
            Action::ToggleSideBySide => view.side_by_side ^= true,
            Action::ToggleReasons => view.hide_reasons ^= true,
            Action::ToggleCompact => view.compact ^= true,
            Action::ToggleDebug => view.shows_debug ^= true,
            Action::SelectRow { row, inst } => {
                self.cursor = Some((inst, row));
                model.select(inst, Change::SelectedInListing);
            }
            Action::MoveRow(direction) => {
                if let Some((row, inst)) = self.next_line(direction, view) {
                    self.update(Action::SelectRow { row, inst }, model);
                    self.scroll_to(row, Alignment::NearestEdge);
                }
            }
            Action::Unfold(inst) => self.unfold(inst),
            Action::Scrolled(rows) => {
                self.has_scrolled |= rows.start != self.visible.start && self.answered.is_some();
                self.visible = rows;
            }
            Action::OpenSearch => self.search.open(model),
            Action::SearchPass(index) => self.search.turn_to_pass(index, model),
            Action::Search(text) => self.search.start(text, model),
            Action::FindSourceLine(line) => self.search.start_from_line(line, model),
            Action::MoveMatch(direction) => self.search.move_match(direction, model),
        }
    }

    /// On turning to another listing, goes to its top, or to the selection if that has a row there.
    fn follow_view(&mut self, model: &Model) {
        let view = &model.session.view;
        let place = Some((listing(view, model), view.tab.clone(), model.timeline.wanted.number));
        if self.place != place {
            *self = ListingPane {
                place,
                visible: 0..self.visible.len(),
                around: view.selected,
                wants_top: true,
                rows: self.rows.clone(),
                scroll: self.scroll,
                search: std::mem::take(&mut self.search),
                detailed: self.detailed,
                ..ListingPane::default()
            };
        }
    }

    fn fetch_rows(&mut self, model: &mut Model) {
        let listing =
            Listing { unfolded: self.unfolded.clone(), ..listing(&model.session.view, model) };
        self.answered.take_if(|query| query.listing != listing || model.get(query).is_none());
        self.has_scrolled &= self.answered.is_some();
        // Rows that are on their way are awaited, or steady scrolling would never get any.
        self.asked.take_if(|query| query.listing != listing || query.around != self.around);
        let Some(query) = self.asked.take().or_else(|| self.missing(listing)) else { return };
        match model.need(&query) {
            Some(rows) => self.accept(query, rows),
            None => self.asked = Some(query),
        }
    }

    fn missing(&self, listing: Listing) -> Option<GetRows> {
        let (needed, fetched) = match self.has_scrolled {
            _ if self.answered.is_some() && self.rows.total <= SHORT_ROWS => {
                (SHORT_ROWS, SHORT_ROWS)
            }
            true => (SPARE_ROWS / 3, SPARE_ROWS),
            false => (1, FIRST_SPARE_ROWS),
        };
        let margin = |rows: usize| self.visible.start.saturating_sub(rows)..self.visible.end + rows;
        let (needed, held) = (margin(needed), self.held());
        let is_held = held.start <= needed.start && needed.end.min(self.rows.total) <= held.end;
        let is_missing = !is_held || self.answered.is_none() || self.around.is_some();
        is_missing.then(|| GetRows { listing, range: margin(fetched), around: self.around })
    }

    fn accept(&mut self, query: GetRows, rows: Shared<Rows>) {
        let wants_top = std::mem::take(&mut self.wants_top);
        if let Some((inst, row)) = self.around.take().zip(rows.found) {
            let start = row.saturating_sub(self.visible.len() / 2);
            if wants_top || !self.visible.contains(&row) {
                self.visible = start..start + self.visible.len();
            }
            self.cursor = Some((inst, row));
            self.scroll_to(row, Alignment::Middle);
        } else if wants_top {
            self.scroll_to(0, Alignment::NearestEdge);
        }
        (self.answered, self.rows) = (Some(query), rows);
    }

    /// The details take their room from the listing, and must not push the selected row out.
    fn make_room_for_details(&mut self, model: &mut Model) {
        let View { step, selected, .. } = model.session.view;
        let has_details =
            selected.is_none_or(|inst| model.want(&GetDetail { step, inst }).is_some());
        if has_details
            && std::mem::replace(&mut self.detailed, selected) != selected
            && let Some(row) = self.selected_row(&model.session.view)
        {
            self.scroll_to(row, Alignment::NearestEdge);
        }
    }

    fn follow_frame(&mut self, model: &Model) {
        let Some(frame) = model.frame.as_ref().filter(|_| !self.has_followed) else { return };
        self.has_followed = true;
        let inst = match *frame.current() {
            // Code has no line for the label at which a run starts.
            [inst, label] if inst == label && model.shows_code() => {
                frame.function.filter(|_| frame.playing.position == 0)
            }
            [.., inst, _] => Some(inst),
            _ => None,
        };
        let Some(inst) = inst else { return };
        let held = self.rows.rows.iter().position(|row| row.insts().any(|it| it == inst));
        match held.filter(|_| self.answered.is_some() && self.around.is_none()) {
            Some(index) => self.scroll_to(self.rows.first + index, Alignment::Middle),
            None => self.around = Some(inst),
        }
    }

    fn unfold(&mut self, inst: Handle) {
        self.unfolded.push(inst);
        self.cursor = None;
    }

    fn scroll_to(&mut self, row: usize, to: Alignment) {
        self.scroll = Scroll { serial: self.scroll.serial + 1, row, to };
    }

    fn selected_row(&self, view: &View) -> Option<usize> {
        self.cursor.filter(|&(inst, _)| view.selected == Some(inst)).map(|(_, row)| row)
    }

    /// The nearest row past the selected one that shows an instruction.
    fn next_line(&self, direction: Direction, view: &View) -> Option<(usize, Handle)> {
        let rows = self.rows.rows.iter().enumerate();
        let mut lines =
            rows.filter_map(|(at, row)| Some((self.rows.first + at, row.insts().next()?)));
        match (self.selected_row(view).filter(|row| self.held().contains(row)), direction) {
            (None, _) => lines.find(|&(row, _)| row >= self.visible.start),
            (Some(cursor), Direction::Forward) => lines.find(|&(row, _)| row > cursor),
            (Some(cursor), Direction::Back) => lines.rfind(|&(row, _)| row < cursor),
        }
    }

    fn held(&self) -> Range<usize> {
        self.rows.first..self.rows.first + self.rows.rows.len()
    }
}

impl Pane for ListingPane {
    fn hear(&mut self, change: Change, model: &mut Model) {
        self.search.hear(change, model);
        match change {
            Change::Opened => {
                self.place = None;
                self.target = model.session.view.selected;
            }
            Change::Renumbered => self.around = None,
            Change::Stepped => self.has_followed = false,
            Change::SelectedInGraph(inst) | Change::Revealed(inst) => self.target = Some(inst),
            _ => {}
        }
    }

    fn fetch(&mut self, model: &mut Model) {
        let target = self.target.take().filter(|&inst| model.session.view.selected == Some(inst));
        self.follow_view(model);
        if let Some(inst) = target {
            self.unfold(inst);
            self.around = Some(inst);
        }
        if model.run().is_none() || !model.has_rows() {
            self.answered = None;
            self.rows = Shared::default();
        }
        if model.has_rows() {
            self.follow_frame(model);
            self.fetch_rows(model);
            self.make_room_for_details(model);
        }
        self.search.fetch(listing(&model.session.view, model), model);
        for step in model.likely_steps() {
            let listing = listing(&View { step, ..model.session.view.clone() }, model);
            let range = 0..self.visible.len() + FIRST_SPARE_ROWS;
            model.prefetch(&GetRows { listing, range, around: None });
        }
    }

    fn view(&self, model: &Model, send: &Sender) -> Html {
        if !model.has_rows() {
            return Html::default();
        }
        html! {
            <>
                {options::options(self.rows.counts, model, send).unwrap_or_default()}
                {search_bar::search_bar(&self.search, model, send).unwrap_or_default()}
                <RowList
                    rows={self.rows.clone()}
                    scroll={self.scroll}
                    selected={model.session.view.selected}
                    found={self.search.found.clone()}
                    source_map={model.source_map.clone()}
                    is_code={model.shows_code()}
                    played={model.frame.clone()}
                    breakpoints={model.session.view.playing.breakpoints.clone()}
                    send={send.clone()}
                />
            </>
        }
    }
}

/// The listing that a view shows, with every fold closed.
fn listing(view: &View, model: &Model) -> Listing {
    let is_played = model.is_stepping();
    let (step, sides) = if is_played { model.shown_step() } else { (view.step, Sides::After) };
    let is_diff = view.tab == Tab::COMPARE
        || view.tab == Tab::DIFF && step != Step::Input
        || sides == Sides::Both;
    let form = match (is_diff, view.side_by_side || is_played) {
        (false, _) => Form::Whole,
        (true, true) => Form::SideBySide,
        (true, false) => Form::Unified,
    };
    let reasons = !view.hide_reasons && !is_played && matches!(view.step, Step::Pass(_));
    let shows_code = model.shows_code();
    // As assembly, the Module view is the whole truth.
    let hides_debug = (is_diff || is_played) && !view.shows_debug;
    Listing {
        step,
        form,
        reasons,
        compact: view.compact,
        hides_debug: hides_debug || shows_code && !view.shows_debug,
        shows_code,
        unfolded: Vec::new(),
        is_played,
    }
}
