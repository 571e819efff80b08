//! Which part of the graph is on screen, and which part the page has.

use spvlab_protocol::{Graph, GraphExport, GraphQuery, Handle, Node, Rect, Subject, View};

use crate::shared::Shared;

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
    home: Option<Home>,
    /// Whether to open the folds that hide `around`.
    pub(super) reveals: bool,
    /// The query that `drawing` answers, unless a run has outdated it.
    pub(super) answered: Option<GraphQuery>,
}

/// Where the instruction to look at was last drawn. If a pass removes it, the view stays there.
struct Home {
    document: u32,
    function: Option<Handle>,
    /// The block's label and, in case that is merged away, its first instruction.
    landmarks: Vec<Handle>,
}

#[derive(Clone, PartialEq)]
pub struct Drawing {
    pub graph: Shared<Graph>,
    pub query: GraphQuery,
}

impl GraphState {
    /// Lets the engine say where to look: at `around`, or else at the first change.
    pub(super) fn restart(&mut self, around: Option<Handle>) {
        self.window = None;
        self.aim(around);
    }

    /// The same, for an instruction that is on screen already.
    pub(super) fn aim(&mut self, around: Option<Handle>) {
        let home = around.and_then(|inst| self.node_of(inst)).map(|node| Home {
            document: self.documents,
            function: self.drawing.as_ref().and_then(|drawing| drawing.graph.function),
            landmarks: node.rows().take(2).map(|(_, inst)| inst).collect(),
        });
        self.home = home.or(self.home.take().filter(|_| around == self.around));
        (self.around, self.reveals) = (around, false);
    }

    pub(super) fn follow(&mut self, inst: Handle) {
        self.restart(Some(inst));
        (self.follows_selection, self.reveals, self.answered) = (true, true, None);
    }

    pub(super) fn outdate(&mut self) {
        (self.window, self.answered) = (None, None);
    }

    pub(super) fn pan_to(&mut self, viewport: Rect) {
        let Some(Drawing { graph, .. }) = &self.drawing else { return };
        let Some(held) = graph.window else { return };
        // A smaller window may have room for its instructions.
        let is_too_large = self.window.is_none() || 2 * held.height > 5 * viewport.height;
        if (graph.is_coarse && is_too_large) || !held.contains(viewport) {
            self.window = Some(viewport.grown(viewport.width / 2, viewport.height / 2));
        }
    }

    pub(super) fn missing(&self, view: &View) -> Option<GraphQuery> {
        Some(self.query(view)).filter(|query| self.answered.as_ref() != Some(query))
    }

    pub(super) fn query(&self, view: &View) -> GraphQuery {
        let home = self.home.as_ref().filter(|home| home.document == self.documents);
        let function = view.function.or(home.and_then(|home| home.function));
        let options = view.graph_options.clone();
        let landmarks = home.iter().flat_map(|home| home.landmarks.iter().copied());
        GraphQuery {
            selected: view.selected.filter(|_| options.overlay.follows_selection()),
            subject: Subject { step: view.step, sides: view.graph, function, options },
            window: self.window,
            around: self.around.into_iter().chain(landmarks).collect(),
        }
    }

    pub(super) fn node_of(&self, inst: Handle) -> Option<&Node> {
        self.drawing.as_ref()?.graph.node_of(inst)
    }
}
