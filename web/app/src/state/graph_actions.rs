//! What the visitor can do in the graph: choose how it is drawn, walk it and fold it.

use spvlab_protocol::{
    Graph, GraphExport, GraphFormat, GraphQuery, Handle, Node, Overlay, Rect, Sides,
};

use super::{Drawing, State};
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
