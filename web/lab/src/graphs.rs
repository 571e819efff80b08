//! The graph that was last laid out, for panning over it and exporting it.

use spvlab::protocol::{Graph, GraphExport, GraphQuery, Subject};
use spvlab::{Diagram, Diff, Timeline};

use crate::cached::Cached;

#[derive(Default)]
pub struct Graphs {
    diagram: Cached<Subject, Diagram>,
}

impl Graphs {
    pub fn graph(&mut self, timeline: &Timeline, diff: &Diff, query: &GraphQuery) -> Graph {
        let diagram =
            self.diagram.get(&query.subject, || Diagram::new(timeline, diff, &query.subject));
        diagram.graph(timeline, diff, query.window, query.around)
    }

    /// The text of the file.
    pub fn export(&mut self, _: &Timeline, _: &Diff, _: &GraphExport) -> String {
        String::new()
    }
}
