//! The part of a diagram that is handed out to be drawn.

use rustc_hash::FxHashSet;
use spvlab_timeline::{Diff, Handle, Timeline, clip, handle};

use super::Diagram;
use super::block::{Block, is_changed};
use crate::{Edge, Focus, Frame, Graph, GraphQuery, Node, Rect};

/// The most instructions, edges and frames that a window has.
const MAX_LINES: usize = 600;
const MAX_EDGES: usize = 2500;
const MAX_FRAMES: usize = 300;
/// A taller window is seen from too far to read its instructions.
const MAX_LEGIBLE_HEIGHT: i32 = 6400;
/// How far a large graph's first window reaches from its focus.
const FIRST_REACH: i32 = 1200;

impl Diagram {
    /// What to draw: all of a small graph, or the part of a large one in the query's window.
    pub fn graph(&self, timeline: &Timeline, diff: &Diff, query: &GraphQuery) -> Graph {
        let focus = self.focus(diff, &query.around);
        let is_large = self.blocks().map(|it| it.insts.len().max(1)).sum::<usize>() > MAX_LINES;
        if !is_large {
            return Graph { focus, ..self.whole(timeline, diff, query.selected) };
        }
        let middle = focus.map(|it| Rect { width: 0, ..it.line }).unwrap_or_default();
        let window = query.window.unwrap_or(middle.grown(FIRST_REACH, FIRST_REACH));
        let lines: usize = self.blocks().map(|block| block.lines_in(window).len()).sum();
        let is_coarse = lines > MAX_LINES || window.height > MAX_LEGIBLE_HEIGHT;

        // Deep in a nest, the innermost frames cover the others.
        let frames = self.frames().rev().filter(|frame| frame.rect.overlaps(window));
        let mut frames: Vec<Frame> = frames.take(MAX_FRAMES).cloned().collect();
        frames.reverse();
        let legible = (!is_coarse).then_some(window);
        Graph {
            window: Some(window),
            is_coarse,
            focus,
            frames,
            nodes: self.nodes(timeline, diff, query.selected, window, legible),
            edges: self.edges_in(window),
            ..self.common.clone()
        }
    }

    pub(super) fn whole(
        &self,
        timeline: &Timeline,
        diff: &Diff,
        selected: Option<Handle>,
    ) -> Graph {
        Graph {
            frames: self.frames().cloned().collect(),
            nodes: self.nodes(
                timeline,
                diff,
                selected,
                self.common.bounds,
                Some(self.common.bounds),
            ),
            edges: self.edges().cloned().collect(),
            ..self.common.clone()
        }
    }

    fn focus(&self, diff: &Diff, around: &[Handle]) -> Option<Focus> {
        let find = |&wanted: &Handle| self.blocks().rev().find_map(|it| it.find(|at| at == wanted));
        let near_removed = || survivors_beside(diff, *around.first()?)?.iter().find_map(find);
        let wanted = around.iter().find_map(find).or_else(near_removed);
        let wanted = wanted.map(|focus| Focus { is_wanted: true, ..focus });
        wanted.or_else(|| self.blocks().find_map(|block| block.find(|inst| is_changed(diff, inst))))
    }

    /// The blocks in `window`, with only those of their instructions that are in `legible`.
    fn nodes(
        &self,
        timeline: &Timeline,
        diff: &Diff,
        selected: Option<Handle>,
        window: Rect,
        legible: Option<Rect>,
    ) -> Vec<Node> {
        let mut nodes = Vec::new();
        for version in &self.versions {
            let has_selected = |block: &&Block| block.find(|inst| Some(inst) == selected).is_some();
            let dominance = version.dominance.as_ref().filter(|_| self.overlay.follows_selection());
            let related =
                dominance.and_then(|it| Some((it, version.blocks.iter().find(has_selected)?)));

            for block in version.blocks.iter().filter(|block| block.node.rect.overlaps(window)) {
                let range = legible.map_or(0..0, |region| block.lines_in(region));
                let entries =
                    block.insts[range.clone()].iter().filter_map(|&inst| diff.entry(inst));
                let lines = match &block.code {
                    Some(code) => code[range.clone()].to_vec(),
                    None => entries.map(|entry| diff.line(timeline, entry, version.side)).collect(),
                };
                nodes.push(Node {
                    first_line: range.start,
                    lines: lines.into_iter().map(|line| clip(line, self.line_length)).collect(),
                    relation: related.and_then(|(dominance, selected)| {
                        dominance.relation(self.overlay, selected.index, block.index)
                    }),
                    ..block.node.clone()
                });
            }
        }
        nodes
    }

    /// Thousands of edges may share a lane. Of those that look alike in the window, one is enough.
    fn edges_in(&self, window: Rect) -> Vec<Edge> {
        let mut drawn = FxHashSet::default();
        let adds_a_stretch = |edge: &&Edge| {
            let stretches = edge.points.array_windows().map(|&[from, to]| Rect::between(from, to));
            let seen = stretches.filter(|stretch| stretch.overlaps(window));
            seen.filter(|it| drawn.insert((it.within(window), edge.kind, edge.is_in_tree))).count()
                > 0
        };
        self.edges().filter(adds_a_stretch).take(MAX_EDGES).cloned().collect()
    }

    pub(super) fn blocks(&self) -> impl DoubleEndedIterator<Item = &Block> {
        self.versions.iter().flat_map(|version| &version.blocks)
    }

    fn edges(&self) -> impl Iterator<Item = &Edge> {
        self.versions.iter().flat_map(|version| &version.edges).map(|(edge, _)| edge)
    }

    fn frames(&self) -> impl DoubleEndedIterator<Item = &Frame> {
        self.versions.iter().flat_map(|version| &version.frames).map(|(frame, _)| frame)
    }
}

/// What the step leaves of the block that it removes an instruction from: the nearest instruction
/// on each side, and the label, since a listing need not show those.
fn survivors_beside(diff: &Diff, removed: Handle) -> Option<Vec<Handle>> {
    let position = diff.entry(removed).filter(|entry| entry.after.is_none())?.before?;
    let (block, row) = diff.before.row(position);
    let inst = |row| handle(block.inst(row));
    let survives = |inst: &Handle| diff.entry(*inst).is_some_and(|entry| entry.after.is_some());
    let above = (0..row).rev().map(inst).find(survives);
    let below = (row..block.len()).map(inst).find(survives);
    Some(above.into_iter().chain(below).chain([block.label()]).collect())
}
