//! What is shown of a run: the step, the rewrite, the tab and the selected instruction.

use spvlab_protocol::{Handle, PassChoice, PassSummary, Step, Tab};

use super::{Change, Model};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Back,
    Forward,
}

impl Direction {
    /// That of an arrow or a bracket.
    pub fn of_key(key: &str) -> Direction {
        match key {
            "ArrowUp" | "ArrowLeft" | "[" => Direction::Back,
            _ => Direction::Forward,
        }
    }

    /// The neighbour of the item that `is_here` picks.
    pub fn next<T>(
        self,
        items: impl DoubleEndedIterator<Item = T>,
        is_here: impl Fn(&T) -> bool,
    ) -> Option<T> {
        match self {
            Direction::Forward => items.skip_while(|it| !is_here(it)).nth(1),
            Direction::Back => items.rev().skip_while(|it| !is_here(it)).nth(1),
        }
    }
}

impl Model {
    /// The rows of the list: the visitor's passes, or those of an imported log.
    pub fn passes(&self) -> &[PassChoice] {
        self.log().map_or(&self.session.passes, |log| &log.passes)
    }

    pub fn pass_name(&self, index: usize) -> &str {
        self.passes().get(index).map_or("", PassChoice::label)
    }

    /// What the pass in row `index` did in the last run, if that run had it.
    pub fn pass_summary(&self, index: usize) -> Option<PassSummary> {
        let run = self.run()?;
        let is_same_pass = run.passes().get(index)?.name == self.passes().get(index)?.name;
        is_same_pass.then(|| run.summary.passes[index])
    }

    pub fn steps(&self) -> impl DoubleEndedIterator<Item = Step> + use<> {
        let passes = (0..self.passes().len()).map(Step::Pass);
        [Step::Input].into_iter().chain(passes).chain([Step::Output])
    }

    /// False only for a pass that changed nothing.
    pub fn has_changed(&self, step: Step) -> bool {
        let Step::Pass(index) = step else { return true };
        self.pass_summary(index).is_some_and(|pass| pass.changed)
    }

    /// How many rewrites the selected pass has to step through, and which is shown.
    pub fn rewrites(&self) -> Option<(usize, Option<usize>)> {
        let view = &self.session.view;
        let tabs = [Tab::DIFF, Tab::LISTING, Tab::RUN, Tab::DEBUG];
        let is_shown = tabs.contains(&view.tab) && !self.is_replaying();
        let (Step::Pass(index), true) = (view.step, is_shown) else { return None };
        let count = self.pass_summary(index)?.rewrites;
        (count > 0).then(|| (count, view.rewrite.filter(|number| (1..=count).contains(number))))
    }

    pub fn shown_rewrite(&self) -> Option<usize> {
        self.rewrites()?.1
    }

    /// Whether the tab on screen lists instructions.
    pub fn has_rows(&self) -> bool {
        [Tab::DIFF, Tab::LISTING].contains(&self.session.view.tab)
            || self.is_comparing()
            || self.is_stepping()
    }

    pub fn is_comparing(&self) -> bool {
        self.session.view.tab == Tab::COMPARE && self.session.pinned.is_some()
    }

    /// Whether the views show a part of a reduction, and not the visitor's work.
    pub fn is_replaying(&self) -> bool {
        self.reduction.as_ref().is_some_and(|reduction| reduction.replay.is_some())
    }

    /// Goes back to the visitor's work, as it was on screen.
    pub fn close_reduction(&mut self) {
        if let Some(reduction) = self.reduction.take() {
            self.announce(Change::Renumbered);
            self.session.view = reduction.view;
        }
    }

    pub fn select_step(&mut self, step: Step) {
        if step == self.session.view.step {
            return;
        }
        if self.is_comparing() {
            self.forget_handles();
        }
        (self.session.view.step, self.session.view.rewrite) = (step, None);
    }

    pub(super) fn move_step(&mut self, direction: Direction, is_stop: fn(&Model, Step) -> bool) {
        let shown = self.session.view.step;
        let stops = self.steps().filter(|&step| step == shown || is_stop(self, step));
        let next = direction.next(stops, |&step| step == shown);
        next.filter(|_| self.reduction.is_none()).inspect(|&step| self.select_step(step));
    }

    /// Only once a log has been read is it known how many passes it has.
    pub(super) fn leave_missing_step(&mut self) {
        let is_gone = self.steps().all(|step| step != self.session.view.step);
        if is_gone && self.current_run().is_some() && !self.is_replaying() {
            self.select_step(Step::Output);
        }
    }

    pub(super) fn show_rewrite(&mut self, number: Option<usize>) {
        let view = &mut self.session.view;
        (view.rewrite, view.selected, view.function) = (number, None, None);
    }

    /// The whole pass stands before its first rewrite and after its last.
    pub(super) fn move_rewrite(&mut self, direction: Direction) {
        if let Some((count, shown)) = self.rewrites() {
            let distance = if direction == Direction::Forward { 1 } else { count };
            let next = (shown.unwrap_or(0) + distance) % (count + 1);
            self.show_rewrite((next > 0).then_some(next));
        }
    }

    pub fn show_tab(&mut self, tab: Tab) {
        let was_comparing = self.is_comparing();
        self.session.view.tab = tab;
        if was_comparing != self.is_comparing() {
            self.forget_handles();
        }
    }

    pub fn reveal(&mut self, inst: Handle) {
        if !self.has_rows() {
            self.show_tab(Tab::DIFF);
        }
        self.select(inst, Change::Revealed);
    }

    /// `change` says which views are to follow.
    pub fn select(&mut self, inst: Handle, change: fn(Handle) -> Change) {
        self.session.view.selected = Some(inst);
        self.announce(change(inst));
    }

    pub(super) fn deselect(&mut self) {
        (self.session.view.selected, self.session.view.lit) = (None, None);
    }

    /// For when the same handles are about to mean other instructions.
    pub fn forget_handles(&mut self) {
        self.deselect();
        (self.session.view.function, self.session.view.graph_options.folded) = Default::default();
        self.session.view.playing.breakpoints.clear();
        self.announce(Change::Renumbered);
    }
}
