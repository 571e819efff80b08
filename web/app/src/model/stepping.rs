//! What the views show while a run or an analysis is stepped through.

use spvlab_protocol::{Execution, Pictures, Sides, Step, Tab};

use super::Model;
use crate::ports::SourceMarks;
use crate::shared::Shared;

/// The Run view's last execution, whose inputs the debugger runs.
pub struct Executed {
    pub execution: Shared<Execution>,
    pub pictures: Option<Shared<Pictures>>,
    /// Whether it is of the inputs and the step on screen.
    pub is_current: bool,
}

impl Model {
    pub fn is_stepping(&self) -> bool {
        [Tab::DEBUG, Tab::WATCH].contains(&self.session.view.tab) && !self.is_replaying()
    }

    /// The step and the sides of it that the listing and the graph are of. A single module that is
    /// stepped through is always the one after some step.
    pub fn shown_step(&self) -> (Step, Sides) {
        let view = &self.session.view;
        let is_watching = view.tab == Tab::WATCH;
        let step = match (view.step, view.graph) {
            shown if !self.is_stepping() => return shown,
            (Step::Pass(index), sides) if is_watching || sides == Sides::Before => {
                index.checked_sub(1).map_or(Step::Input, Step::Pass)
            }
            (step, _) if is_watching || step == Step::Input => step,
            (_, Sides::Before) => Step::Input,
            shown => return shown,
        };
        (step, Sides::After)
    }

    /// For the file on screen, while a run is stepped through.
    pub(super) fn source_marks(&self) -> Option<SourceMarks> {
        let frame = self.frame.as_ref().filter(|_| self.session.view.tab == Tab::DEBUG)?;
        let on_screen = |&(file, line): &(usize, usize)| (file == self.shown_tab()).then_some(line);
        // The lines of a text with errors are not those of the module that runs.
        let current = frame.line.as_ref().and_then(on_screen).filter(|_| !self.is_stale());
        let breakpoints = self.session.view.playing.line_breakpoints.iter();
        Some(SourceMarks {
            current,
            breakpoints: breakpoints.filter_map(on_screen).collect(),
            values: current.map_or_else(Vec::new, |_| frame.line_values.clone()),
        })
    }
}
