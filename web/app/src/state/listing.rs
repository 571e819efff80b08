//! Which rows of the diff or listing are on screen, and which of them the page has.

use std::ops::Range;

use spvlab_protocol::{Form, Handle, Listing, Rows, RowsQuery, Step, Tab, View};

use crate::shared::Shared;

/// How many rows are fetched on each side of those on screen, once the visitor scrolls.
const SPARE_ROWS: usize = 48;
/// The same for a new listing, which must be drawn within a frame.
const FIRST_SPARE_ROWS: usize = 4;
/// A listing of no more rows is then completed, so that the browser's own search and copy see it all.
const SHORT_ROWS: usize = 128;

#[derive(Default)]
pub struct ListingState {
    pub rows: Shared<Rows>,
    pub scroll: Scroll,
    visible: Range<usize>,
    pub(super) unfolded: Vec<Handle>,
    /// An instruction to scroll to, once its row is known.
    pub(super) around: Option<Handle>,
    /// The row of the selected instruction. A moved one has two.
    pub(super) cursor: Option<usize>,
    /// The listing that `rows` are from, unless a run has outdated them.
    answered: Option<Listing>,
    wants_top: bool,
    has_scrolled: bool,
}

/// A request to bring a row on screen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scroll {
    /// Tells one request from the next.
    pub serial: u32,
    pub row: usize,
    /// Whether a row that is off screen goes to the middle, or only to the nearest edge.
    pub centered: bool,
}

impl ListingState {
    /// Goes to the top of another listing, or to `selected` if it has a row there.
    pub(super) fn restart(&mut self, selected: Option<Handle>) {
        self.unfolded.clear();
        self.around = selected;
        self.cursor = None;
        self.visible = 0..self.visible.len();
        self.wants_top = true;
        self.outdate();
    }

    pub(super) fn outdate(&mut self) {
        (self.answered, self.has_scrolled) = (None, false);
    }

    pub(super) fn show(&mut self, rows: Range<usize>) {
        self.has_scrolled |= rows.start != self.visible.start && self.answered.is_some();
        self.visible = rows;
    }

    pub(super) fn unfold(&mut self, inst: Handle) {
        self.unfolded.push(inst);
        self.cursor = None;
    }

    pub(super) fn scroll_to(&mut self, row: usize, centered: bool) {
        self.scroll = Scroll { serial: self.scroll.serial + 1, row, centered };
    }

    /// The nearest row past the cursor that shows an instruction.
    pub(super) fn next_line(&self, forward: bool) -> Option<(usize, Handle)> {
        let rows = self.rows.rows.iter().enumerate();
        let mut lines =
            rows.filter_map(|(at, row)| Some((self.rows.first + at, row.insts().next()?)));
        match self.cursor.filter(|&cursor| self.held().contains(&cursor)) {
            None => lines.find(|&(row, _)| row >= self.visible.start),
            Some(cursor) if forward => lines.find(|&(row, _)| row > cursor),
            Some(cursor) => lines.rfind(|&(row, _)| row < cursor),
        }
    }

    pub(super) fn missing(&self, view: &View) -> Option<RowsQuery> {
        let listing = self.listing(view);
        let is_known = self.answered.as_ref() == Some(&listing);
        let (needed, fetched) = match self.has_scrolled {
            _ if is_known && self.rows.total <= SHORT_ROWS => (SHORT_ROWS, SHORT_ROWS),
            true => (SPARE_ROWS / 3, SPARE_ROWS),
            false => (1, FIRST_SPARE_ROWS),
        };
        let margin = |rows: usize| self.visible.start.saturating_sub(rows)..self.visible.end + rows;
        let (needed, held) = (margin(needed), self.held());
        let is_held = held.start <= needed.start && needed.end.min(self.rows.total) <= held.end;
        if is_held && is_known && self.around.is_none() {
            return None;
        }
        Some(RowsQuery { listing, range: margin(fetched), around: self.around })
    }

    /// What it will ask for on turning to another step, with nothing selected.
    pub(super) fn first_query(&self, view: &View) -> RowsQuery {
        let listing = Listing { unfolded: Vec::new(), ..self.listing(view) };
        RowsQuery { listing, range: 0..self.visible.len() + FIRST_SPARE_ROWS, around: None }
    }

    pub(super) fn accept(&mut self, view: &View, query: RowsQuery, rows: Rows) {
        if query.listing != self.listing(view) || query.around != self.around {
            return;
        }
        let wants_top = std::mem::take(&mut self.wants_top);
        if let Some(row) = rows.found {
            let start = row.saturating_sub(self.visible.len() / 2);
            if wants_top || !self.visible.contains(&row) {
                self.visible = start..start + self.visible.len();
            }
            self.cursor = Some(row);
            self.scroll_to(row, true);
        } else if wants_top {
            self.scroll_to(0, false);
        }
        self.around = None;
        self.answered = Some(query.listing);
        self.rows = Shared::new(rows);
    }

    fn held(&self) -> Range<usize> {
        self.rows.first..self.rows.first + self.rows.rows.len()
    }

    pub(super) fn listing(&self, view: &View) -> Listing {
        let form = match view.tab {
            Tab::Diff if view.step == Step::Input => Form::Whole,
            Tab::Diff | Tab::Compare if view.side_by_side => Form::SideBySide,
            Tab::Diff | Tab::Compare => Form::Unified,
            _ => Form::Whole,
        };
        let reasons = !view.hide_reasons && matches!(view.step, Step::Pass(_));
        Listing {
            step: view.step,
            form,
            reasons,
            compact: view.compact,
            unfolded: self.unfolded.clone(),
        }
    }
}
