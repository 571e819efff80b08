//! All that is shown of one position in a recording.

use serde::{Deserialize, Serialize};
use spvlab_graph::Marks;
use spvlab_timeline::{Handle, Step};

use crate::{Line, Playing};

/// The most rows that a table has.
pub(crate) const MAX_ROWS: usize = 40;

/// In its prose, backticks mark code.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// Where the motion has led. Choosing an analysis may lead to another step.
    pub playing: Playing,
    pub step: Step,
    /// The position of the recording's end.
    pub last: usize,
    pub is_at_breakpoint: bool,
    /// What has just happened.
    pub sentence: String,
    /// What holds of the whole recording, such as where two runs part or why it ends early.
    pub note: String,
    /// Of the modules before and after the step. A single module has the second.
    pub marks: [Marks; 2],
    /// The index of those whose module has just moved. If both have, the second.
    pub leader: usize,
    /// The `OpFunction` that the step is in.
    pub function: Option<Handle>,
    pub tables: Vec<Table>,

    /// The line of the source that has just run.
    pub line: Option<Line>,
    /// What stands beside the lines near it, in their order.
    pub line_values: Vec<(usize, String)>,
    pub invocations: Invocations,

    /// The titles of the analyses that can be watched, and which of them this is.
    pub analyses: Vec<String>,
    pub analysis: usize,
}

impl Frame {
    /// The leader's [`Marks::current`].
    pub fn current(&self) -> &[Handle] {
        &self.marks[self.leader].current
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Invocations {
    pub chosen: u32,
    /// Present if it is a fragment of a picture.
    pub pixel: Option<(u32, u32)>,
    /// Its subgroup or quad, unless it is alone there.
    pub lanes: Vec<Lane>,
    /// Such as "3 of the quad's 4 are active".
    pub caption: String,
    /// How many the dispatch has.
    pub count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lane {
    pub invocation: u32,
    pub state: LaneState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LaneState {
    Active,
    /// It runs, but only for the derivatives of the others.
    Helper,
    Inactive,
}

impl LaneState {
    pub fn name(self) -> &'static str {
        ["active", "helper", "inactive"][self as usize]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub title: String,
    /// Each with whether this step has touched it.
    pub rows: Vec<(Vec<String>, bool)>,
}

impl Table {
    /// Lists the items around the first one that is touched, or else the first few.
    pub(crate) fn of<T>(
        title: &str,
        items: &[T],
        is_touched: impl Fn(&T) -> bool,
        cells: impl Fn(&T) -> Vec<String>,
    ) -> Table {
        let middle = items.iter().position(&is_touched).unwrap_or(0);
        let first = middle.saturating_sub(MAX_ROWS / 2).min(items.len().saturating_sub(MAX_ROWS));
        let shown = items[first..].iter().take(MAX_ROWS);
        let rows = Vec::from_iter(shown.map(|item| (cells(item), is_touched(item))));
        Table::part_of(title, rows, items.len())
    }

    pub(crate) fn part_of(title: &str, rows: Vec<(Vec<String>, bool)>, count: usize) -> Table {
        let title = match rows.len() {
            0 => format!("{title}: empty"),
            shown if shown < count => format!("{title}: {shown} of {count}"),
            _ => title.to_owned(),
        };
        Table { title, rows }
    }
}
