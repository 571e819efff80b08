//! The graph that was last laid out, for panning over it.

use spvlab::protocol::{Graph, GraphExport, GraphQuery, Subject};
use spvlab::{Diagram, Diff, Timeline, export_graph};

use crate::cached::Cached;

#[derive(Default)]
pub struct Graphs {
    diagram: Cached<Subject, Diagram>,
}

impl Graphs {
    pub fn graph(&mut self, timeline: &Timeline, diff: &Diff, query: &GraphQuery) -> Graph {
        let diagram =
            self.diagram.get(&query.subject, || Diagram::new(timeline, diff, &query.subject));
        diagram.graph(timeline, diff, query)
    }

    /// The text of the file.
    pub fn export(&self, timeline: &Timeline, diff: &Diff, export: &GraphExport) -> String {
        export_graph(timeline, diff, export)
    }
}
