//! Changes to what is shown of a run: the step, and the selected instruction.

use spvlab_protocol::{Handle, Step, Tab, View};

use super::State;

impl State {
    /// Whether the tab on screen lists instructions.
    pub fn has_rows(&self) -> bool {
        matches!(self.session.view.tab, Tab::Diff | Tab::Listing) || self.is_comparing()
    }

    pub(super) fn select_step(&mut self, step: Step) {
        if step == self.session.view.step {
            return;
        }
        if self.is_comparing() {
            self.forget_handles();
        }
        let view = &mut self.session.view;
        (view.step, view.rewrite) = (step, None);
        self.listing.restart(view.selected);
        self.graph.restart(view.selected);
    }

    pub(super) fn move_step(&mut self, forward: bool, skip_idle: bool) {
        if let Some(reduction) = &mut self.reduction {
            reduction.shown = reduction.neighbour(forward).unwrap_or(reduction.shown);
            return;
        }
        let is_stop = |step: &Step| match *step {
            Step::Pass(index) if skip_idle && *step != self.session.view.step => {
                self.pass_summary(index).is_some_and(|pass| pass.changed)
            }
            _ => true,
        };
        let passes = (0..self.passes().len()).map(Step::Pass);
        let mut stops: Vec<Step> =
            [Step::Input].into_iter().chain(passes).chain([Step::Output]).filter(is_stop).collect();
        if !forward {
            stops.reverse();
        }
        if let Some(pair) = stops.windows(2).find(|pair| pair[0] == self.session.view.step) {
            self.select_step(pair[1]);
        }
    }

    pub(super) fn show_tab(&mut self, tab: Tab) {
        let was_comparing = self.is_comparing();
        self.session.view.tab = tab;
        if was_comparing != self.is_comparing() {
            self.forget_handles();
        }
        self.listing.restart(self.session.view.selected);
    }

    pub(super) fn relist(&mut self, change: impl FnOnce(&mut View)) {
        change(&mut self.session.view);
        self.listing.restart(self.session.view.selected);
    }

    pub(super) fn regraph(&mut self, change: impl FnOnce(&mut View)) {
        change(&mut self.session.view);
        self.graph.restart(self.session.view.selected);
    }

    pub(super) fn select_row(&mut self, row: usize, inst: Handle) {
        self.select(Some(inst));
        self.listing.cursor = Some(row);
        self.graph.follow(inst);
    }

    pub(super) fn move_row(&mut self, forward: bool) {
        if let Some((row, inst)) = self.listing.next_line(forward) {
            self.select_row(row, inst);
            self.listing.scroll_to(row, false);
        }
    }

    pub(super) fn select_in_graph(&mut self, inst: Handle) {
        self.select(Some(inst));
        self.graph.aim(Some(inst));
        self.listing.unfold(inst);
        self.listing.around = Some(inst);
    }

    pub(super) fn reveal(&mut self, inst: Handle) {
        if !self.has_rows() {
            self.show_tab(Tab::Diff);
        }
        self.select_in_graph(inst);
        self.graph.follow(inst);
    }

    pub(super) fn select(&mut self, inst: Option<Handle>) {
        self.session.view.selected = inst;
        self.listing.cursor = None;
        // The answer also turns the graph to the instruction's function.
        self.inspect.detail.outdate();
        if inst.is_none() {
            (self.inspect.detail, self.inspect.insight) = Default::default();
        }
    }

    pub(super) fn deselect(&mut self) {
        self.select(None);
        (self.session.view.lit, self.inspect.uses) = Default::default();
    }

    /// For when the same handles are about to mean other instructions.
    pub(super) fn forget_handles(&mut self) {
        self.deselect();
        self.listing.around = None;
        self.regraph(|view| (view.function, view.graph_options.folded) = Default::default());
    }

    /// For when the engine is about to give other answers to the same questions.
    pub(super) fn outdate_views(&mut self) {
        self.listing.outdate();
        self.graph.outdate();
        self.inspect.detail.outdate();
        self.inspect.insight.outdate();
        self.inspect.uses.outdate();
        self.inspect.hovered.outdate();
        self.search.found.outdate();
        self.export.decompiled.outdate();
    }
}
