//! Which part of the graph is on screen, which part the page has, and how it is drawn.

use spvlab_protocol::{Graph, GraphExport, GraphFormat, GraphQuery, Handle, Node, Overlay, Rect};
use spvlab_protocol::{Sides, Subject, View};

use super::State;
use crate::shared::Shared;

#[derive(Clone, Copy, Debug)]
pub enum GraphAction {
    ShowSides(Sides),
    ShowFunction(Handle),
    ShowOverlay(Overlay),
    /// This part of the graph is now on screen.
    Panned(Rect),
    /// Selects the next title or instruction in reading order, or the one before.
    MoveLine {
        forward: bool,
    },
    MoveBlock {
        forward: bool,
    },
    /// Folds or unfolds the construct of this header.
    ToggleFold(Handle),
    /// Does so with the construct that the selected block heads, or else lies in.
    FoldSelected,
    UnfoldAll,
    Export(GraphFormat),
}

impl State {
    pub(super) fn apply_to_graph(&mut self, action: GraphAction) {
        match action {
            GraphAction::ShowSides(sides) => self.regraph(|view| view.graph = sides),
            GraphAction::ShowFunction(function) => {
                self.regraph(|view| view.function = Some(function))
            }
            GraphAction::ShowOverlay(overlay) => {
                self.regraph(|view| view.graph_options.overlay = overlay)
            }
            GraphAction::Panned(viewport) => self.graph.pan_to(viewport),
            GraphAction::MoveLine { forward } => {
                self.walk(|graph, node, inst| next_line(graph, node, inst, forward))
            }
            GraphAction::MoveBlock { forward } => self.walk(|_, node, inst| match inst {
                _ if !forward && inst != node.inst => Some(node.inst),
                _ => node.neighbours[usize::from(forward)],
            }),
            GraphAction::ToggleFold(header) => self.toggle_fold(header),
            GraphAction::FoldSelected => self.fold_selected(),
            GraphAction::UnfoldAll => self.regraph(|view| view.graph_options.folded.clear()),
            GraphAction::Export(format) => {
                let GraphQuery { subject, selected, .. } = self.graph.query(&self.session.view);
                self.graph.wanted_export = Some(GraphExport { subject, selected, format });
            }
        }
    }

    pub(super) fn accept_graph(&mut self, query: GraphQuery, graph: Graph) {
        // The answer may be from before the selection, or before its function was known.
        let is_current = query == self.graph.query(&self.session.view);
        let focus = graph.focus.filter(|focus| is_current && focus.is_wanted && self.graph.reveals);
        if let Some(header) = focus.and_then(|focus| focus.hidden_by) {
            return self.session.view.graph_options.folded.retain(|&it| it != header);
        }
        self.graph.answered = Some(query.clone());
        self.graph.drawing = Some(Drawing { graph: Shared::new(graph), query });
    }

    /// Moves the selection. Where none is drawn, starts at the focus or the first block.
    fn walk(&mut self, next: impl Fn(&Graph, &Node, Handle) -> Option<Handle>) {
        let Some(Drawing { graph, .. }) = &self.graph.drawing else { return };
        let target = match self.session.view.selected.and_then(|it| Some((graph.node_of(it)?, it)))
        {
            Some((node, inst)) => next(graph, node, inst),
            None => {
                let focus = graph.focus.filter(|focus| focus.is_wanted).map(|focus| focus.block);
                let focused = graph.nodes.iter().find(|node| Some(node.rect) == focus);
                focused.or(graph.nodes.first()).map(|node| node.inst)
            }
        };
        if let Some(inst) = target {
            self.select_in_graph(inst);
            self.graph.restart(Some(inst));
        }
    }

    fn fold_selected(&mut self) {
        let node = self.session.view.selected.and_then(|inst| self.graph.node_of(inst));
        let header = node.and_then(|it| if it.fold.is_some() { Some(it.inst) } else { it.header });
        if let Some(header) = header {
            self.select_in_graph(header);
            self.toggle_fold(header);
        }
    }

    fn toggle_fold(&mut self, header: Handle) {
        let folded = &mut self.session.view.graph_options.folded;
        match folded.contains(&header) {
            true => folded.retain(|&it| it != header),
            false => folded.push(header),
        }
        self.graph.restart(Some(header));
    }
}

fn next_line(graph: &Graph, node: &Node, inst: Handle, forward: bool) -> Option<Handle> {
    let rows = |node: &Node| Vec::from_iter(node.rows().map(|(_, inst)| inst));
    let here = rows(node);
    let index = here.iter().position(|&it| it == inst)?;
    if forward {
        return here.get(index + 1).copied().or(node.neighbours[1]);
    }
    if index > 0 {
        return Some(here[index - 1]);
    }
    let previous = node.neighbours[0]?;
    graph.node_of(previous).map_or(Some(previous), |node| rows(node).pop())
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
    home: Option<Home>,
    /// Whether to open the folds that hide `around`.
    reveals: bool,
    /// The query that `drawing` answers, unless a run has outdated it.
    answered: Option<GraphQuery>,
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

    fn pan_to(&mut self, viewport: Rect) {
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

    fn node_of(&self, inst: Handle) -> Option<&Node> {
        self.drawing.as_ref()?.graph.node_of(inst)
    }
}
