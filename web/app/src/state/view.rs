//! Changes to what is shown of a run: the step, and the selected instruction.

use spvlab_protocol::{Handle, Step, Tab, View};

use super::State;

impl State {
    pub(super) fn select_step(&mut self, step: Step) {
        if step == self.session.view.step {
            return;
        }
        let view = &mut self.session.view;
        view.step = step;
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
        let passes = (0..self.session.passes.len()).map(Step::Pass);
        let mut stops: Vec<Step> =
            [Step::Input].into_iter().chain(passes).chain([Step::Output]).filter(is_stop).collect();
        if !forward {
            stops.reverse();
        }
        if let Some(pair) = stops.windows(2).find(|pair| pair[0] == self.session.view.step) {
            self.select_step(pair[1]);
        }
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
        self.listing.unfold(inst);
        self.listing.around = Some(inst);
    }

    pub(super) fn reveal(&mut self, inst: Handle) {
        if self.session.view.tab == Tab::Run {
            self.relist(|view| view.tab = Tab::Diff);
        }
        self.select_in_graph(inst);
        self.graph.follow(inst);
    }

    pub(super) fn select(&mut self, inst: Option<Handle>) {
        self.session.view.selected = inst;
        (self.listing.cursor, self.detail_is_for) = (None, None);
        if inst.is_none() {
            self.detail = None;
        }
    }
}
