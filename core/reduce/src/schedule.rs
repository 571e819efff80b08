//! The order in which reductions are tried, and on how many opportunities at once.
//!
//! Each stage tries all of its opportunities together, then halves, quarters and so on. A stage
//! that would need many tests gives way to the next, which may shrink the module more cheaply, and
//! goes deeper in the next round. The search ends after a round that went to full depth in vain.

use crate::reductions::{Reduction, flow, members, module, passes, unshaped, values};

#[derive(Clone, Copy)]
pub enum Stage {
    /// Takes passes out of the pipeline.
    DropPasses,
    /// Runs the pipeline's first passes once and for all.
    BakePasses,
    /// Also removes whatever the reduction left unused or unreachable.
    Tidy(&'static Reduction),
    /// The same, for a reduction that chooses what to put in the place of what it removes.
    Swap(&'static Reduction),
    /// Leaves that in place, since it may be the very thing of interest.
    Bare(&'static Reduction),
}

pub static STAGES: &[Stage] = {
    use Stage::*;
    &[
        DropPasses,
        // Big steps.
        Tidy(&module::ENTRY_POINTS),
        Tidy(&module::DEBUG),
        Tidy(&module::FUNCTIONS),
        Tidy(&values::CALLS),
        Tidy(&flow::CONSTRUCTS),
        Tidy(&unshaped::CONSTRUCTS),
        Tidy(&values::EFFECTS),
        Tidy(&values::UNUSED),
        // What is left is needed, but may be had more simply.
        Tidy(&values::VALUES),
        Bare(&values::INSTRUCTIONS),
        Tidy(&module::GLOBALS),
        Swap(&flow::LOOPS),
        Swap(&flow::BRANCHES),
        Swap(&passes::PASSES),
        Swap(&flow::MERGE),
        Swap(&unshaped::BRANCHES),
        Tidy(&values::VARIABLES),
        Swap(&values::FORWARD),
        Swap(&members::MEMBERS),
        Tidy(&members::PARAMETERS),
        Tidy(&flow::CASES),
        Swap(&flow::SELECTIONS),
        Tidy(&flow::BLOCKS),
        Swap(&values::TO_ONE),
        // Single operands.
        Swap(&values::TO_CONSTANT),
        Swap(&values::TO_DOMINATING),
        Swap(&values::TO_UNDEF),
        Swap(&values::CONSTANTS),
        // For what tidying would take along.
        Bare(&module::ENTRY_POINTS),
        Bare(&module::FUNCTIONS),
        Bare(&flow::CONSTRUCTS),
        Bare(&flow::BRANCHES),
        Bare(&module::GLOBALS),
        Bare(&module::DECLARATIONS),
        Bare(&unshaped::ANYTHING),
        BakePasses,
    ]
};

/// One try: a stage, on a run of its opportunities. It means something only for one case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub stage: usize,
    pub start: usize,
    pub count: usize,
}

impl Move {
    /// The name of the reduction.
    pub fn name(&self) -> &'static str {
        self.words().0
    }

    pub fn summary(&self) -> &'static str {
        self.words().1
    }

    /// Whether the move only takes away, and puts nothing of its own choice in the place.
    pub(crate) fn only_removes(&self) -> bool {
        matches!(STAGES[self.stage], Stage::Tidy(_) | Stage::Bare(_))
    }

    fn words(&self) -> (&'static str, &'static str) {
        match STAGES.get(self.stage) {
            Some(Stage::Tidy(it) | Stage::Swap(it) | Stage::Bare(it)) => (it.rule.name, it.summary),
            Some(Stage::BakePasses) => {
                ("bake-passes", "Applies the first passes to the module, and drops them.")
            }
            _ => ("drop-passes", "Takes passes out of the pipeline."),
        }
    }
}

/// How many parts a stage may be cut into in the first round.
const FIRST_DEPTH: usize = 8;

/// A place in the schedule.
#[derive(Clone, Copy)]
pub struct Cursor {
    stage: usize,
    start: usize,
    /// The opportunities to a try. 0 before the stage has begun.
    width: usize,
    most_parts: usize,
    needs_another_round: bool,
}

impl Cursor {
    pub const START: Cursor = Cursor {
        stage: 0,
        start: 0,
        width: 0,
        most_parts: FIRST_DEPTH,
        needs_another_round: false,
    };

    /// Moves on as if the last try had failed. `opportunities` counts those of a stage.
    pub fn next(&mut self, mut opportunities: impl FnMut(usize) -> usize) -> Option<Move> {
        loop {
            if self.stage == STAGES.len() {
                let most_parts = self.most_parts.saturating_mul(4);
                *self = Some(Cursor { most_parts, ..Cursor::START })
                    .filter(|_| self.needs_another_round)?;
            }
            let total = opportunities(self.stage);
            if self.width == 0 {
                self.width = total;
            }
            if self.start < total {
                let (start, count) = (self.start, self.width.min(total - self.start));
                self.start += count;
                return Some(Move { stage: self.stage, start, count });
            }
            self.narrow(total);
        }
    }

    fn narrow(&mut self, total: usize) {
        let width = self.width.min(total);
        let half = width.div_ceil(2);
        let is_too_deep = width > 1 && total / half > self.most_parts;
        self.needs_another_round |= is_too_deep;
        self.start = 0;
        self.width = half;
        if width <= 1 || is_too_deep {
            (self.stage, self.width) = (self.stage + 1, 0);
        }
    }

    /// The place after a try succeeded: later opportunities have moved up into its own.
    pub fn after_success(self, done: Move) -> Cursor {
        Cursor { start: done.start, needs_another_round: true, ..self }
    }
}
