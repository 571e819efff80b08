//! Finding instructions, by their text or by the source line that they came from.

use spvlab_protocol::{Found, Listing, Request, Sought};

use super::{Fetched, State};
use crate::shared::Shared;

#[derive(Default)]
pub struct SearchState {
    pub found: Fetched<Shared<Found>>,
    /// A line of the source that was clicked. It takes the place of the text.
    pub line: Option<usize>,
    /// Whether to select the first match, once it is known.
    wants_first: bool,
    /// Whether the search only points at something, and then closes.
    is_pointing: bool,
}

impl State {
    /// With `None`, the search bar closes.
    pub(super) fn search(&mut self, text: Option<String>) {
        self.session.view.search = text;
        (self.search.line, self.search.wants_first, self.search.is_pointing) = (None, true, false);
    }

    pub(super) fn point_at_first_match(&mut self) {
        (self.search.wants_first, self.search.is_pointing) = (true, true);
    }

    /// Assembly is edited too often for every click to move the views.
    pub(super) fn search_line(&mut self, line: usize) {
        let is_compiled = self.current_run().is_some_and(|run| run.job.compiled.is_some());
        if is_compiled && !self.is_comparing() && self.reduction.is_none() {
            self.search(None);
            self.search.line = Some(line);
        }
    }

    /// The place of the selected instruction among the matches.
    pub fn current_match(&self) -> Option<usize> {
        let insts = &self.search.found.value.as_ref()?.matches.insts;
        insts.iter().position(|&inst| Some(inst) == self.session.view.selected)
    }

    pub(super) fn move_match(&mut self, forward: bool) {
        let Some(found) = self.search.found.value.clone() else { return };
        let insts = &found.matches.insts;
        let next = match self.current_match() {
            Some(index) if forward => insts.get(index + 1).or(insts.first()),
            Some(index) => insts[..index].last().or(insts.last()),
            None => insts.first(),
        };
        next.inspect(|&&inst| self.reveal(inst));
    }

    fn wanted_search(&self) -> Option<Request> {
        let view = &self.session.view;
        let text = view.search.as_deref().map(str::trim).filter(|text| !text.is_empty());
        let sought =
            self.search.line.map(Sought::SourceLine).or(text.map(|it| Sought::Text(it.into())))?;
        Some(Request::Find(Listing { unfolded: Vec::new(), ..self.listing.listing(view) }, sought))
    }

    pub(super) fn missing_search(&mut self) -> Option<Request> {
        self.search.found.missing(self.wanted_search())
    }

    pub(super) fn accept_found(&mut self, request: Request, found: Option<Found>) {
        let is_current = self.wanted_search().as_ref() == Some(&request);
        self.search.found.accept(request, found.map(Shared::new));
        if is_current && std::mem::take(&mut self.search.wants_first) {
            self.select(None);
            self.move_match(true);
            self.session.view.search.take_if(|_| self.search.is_pointing);
        }
    }
}
