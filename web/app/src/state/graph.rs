//! Which part of the graph is on screen, and which part the page has.

use spvlab_protocol::{Graph, GraphExport, GraphQuery, Handle, Rect, Sides, Subject, View};

use super::State;
use crate::shared::Shared;

#[derive(Debug)]
pub enum GraphAction {
    ShowSides(Sides),
    ShowFunction(Handle),
    /// This part of the graph is now on screen.
    Panned(Rect),
}

impl State {
    pub(super) fn apply_to_graph(&mut self, action: GraphAction) {
        match action {
            GraphAction::ShowSides(sides) => self.regraph(|view| view.graph = sides),
            GraphAction::ShowFunction(function) => {
                self.regraph(|view| view.function = Some(function))
            }
            GraphAction::Panned(viewport) => self.graph.pan_to(viewport),
        }
    }

    #[allow(dead_code)]
    pub(super) fn accept_graph(&mut self, query: GraphQuery, graph: Graph) {
        self.graph.accept(query, graph);
    }
}

#[derive(Default)]
pub struct GraphState {
    pub drawing: Option<Drawing>,
    /// Counts the examples, files and links that have been opened. Each resets the camera.
    pub documents: u32,
    /// Whether to turn to the function of the selected instruction, once that is known.
    pub(super) follows_selection: bool,
    pub(super) wanted_export: Option<GraphExport>,
    /// The part to fetch of a large graph. Without one, the engine chooses.
    window: Option<Rect>,
    around: Option<Handle>,
    /// The query that `drawing` answers, unless a run has outdated it.
    answered: Option<GraphQuery>,
}

#[derive(Clone, PartialEq)]
pub struct Drawing {
    pub graph: Shared<Graph>,
    pub query: GraphQuery,
}

impl GraphState {
    /// Lets the engine say where to look: at `around`, or else at the first change.
    pub(super) fn restart(&mut self, around: Option<Handle>) {
        (self.window, self.around) = (None, around);
    }

    pub(super) fn follow(&mut self, inst: Handle) {
        self.restart(Some(inst));
        self.follows_selection = true;
    }

    pub(super) fn outdate(&mut self) {
        (self.window, self.answered) = (None, None);
    }

    pub(super) fn pan_to(&mut self, viewport: Rect) {
        let Some(held) = self.drawing.as_ref().and_then(|drawing| drawing.graph.window) else {
            return;
        };
        // A window far larger than the viewport came without its instructions.
        let is_coarse = self.window.is_some() && held.height > 3 * viewport.height;
        if is_coarse || !held.contains(viewport) {
            self.window = Some(viewport.grown(viewport.width / 2, viewport.height / 2));
        }
    }

    pub(super) fn missing(&self, view: &View) -> Option<GraphQuery> {
        let subject = subject(view);
        let query = GraphQuery { subject, window: self.window, around: self.around };
        (self.answered.as_ref() != Some(&query)).then_some(query)
    }

    pub(super) fn accept(&mut self, query: GraphQuery, graph: Graph) {
        self.answered = Some(query.clone());
        self.drawing = Some(Drawing { graph: Shared::new(graph), query });
    }
}

fn subject(view: &View) -> Subject {
    let options = view.graph_options.clone();
    Subject { step: view.step, sides: view.graph, function: view.function, options }
}
