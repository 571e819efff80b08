//! The function on one side of a step, laid out.

use std::mem::take;
use std::ops::Range;

use rustc_hash::FxHashSet;
use spvlab_timeline::{Chunk, Handle, Side, cut};

use super::block::{Block, is_changed};
use super::dominance::Dominance;

use super::folds::{self, Folds};
use super::{Source, flow, overlay};
use crate::layout::{Construct, Layout, Link, Shape, lay_out};
use crate::{Edge, EdgeKind, Fold, Frame, Overlay, Point, Rect};

pub struct Version {
    pub side: Side,
    pub bounds: Rect,
    /// Those that no fold hides, in reading order.
    pub blocks: Vec<Block>,
    /// Each with its source and its target among `blocks`.
    pub edges: Vec<(Edge, [usize; 2])>,
    /// Each with its run of `blocks`.
    pub frames: Vec<(Frame, Range<usize>)>,
    /// Present if the overlay needs it.
    pub dominance: Option<Dominance>,
}

impl Version {
    pub fn new(source: Source, chunks: &[&Chunk], corner: Point) -> Version {
        let overlay = source.options.overlay;
        let all_exits = flow::exits(source.timeline, chunks);
        let folded: FxHashSet<Handle> = source.options.folded.iter().copied().collect();
        let folds = Folds::new(&all_exits, |block| folded.contains(&chunks[block].label()));
        let needs_dominance =
            !matches!(overlay, Overlay::None | Overlay::Constructs) && !overlay.needs_module();
        let dominance = needs_dominance.then(|| Dominance::new(&all_exits));
        let mut blocks = blocks(source, chunks, &all_exits, &folds, dominance.as_ref());

        let mut exits = folds.exits(&all_exits);
        if let (Overlay::Dominators, Some(dominance)) = (overlay, &dominance) {
            overlay::add_tree(&mut exits, &folds, dominance);
        }
        let shape = |(block, exits): (&Block, &Vec<Link>)| {
            let (Rect { width, height, .. }, shape) = (block.node.rect, flow::shape(exits));
            let construct = shape.construct.filter(|_| block.hidden.is_empty());
            Shape { width, height, construct, ..shape }
        };
        let shapes: Vec<Shape> = blocks.iter().zip(&exits).map(shape).collect();
        let Layout { width, height, blocks: rects, routes, order, frames } =
            lay_out(&shapes, overlay::framed(overlay));

        let labels: Vec<Handle> = order.blocks.iter().map(|&it| blocks[it].node.inst).collect();
        for ((block, rect), &position) in blocks.iter_mut().zip(rects).zip(&order.position) {
            block.node.rect = rect.moved(corner);
            let neighbours = [position.wrapping_sub(1), position + 1];
            block.node.neighbours = neighbours.map(|it| labels.get(it).copied());
        }
        let mut blocks: Vec<Option<Block>> = blocks.into_iter().map(Some).collect();
        let exits = (order.position.iter().zip(exits))
            .flat_map(|(&source, exits)| exits.into_iter().map(move |exit| (source, exit)));
        let is_before = source.side == Side::Before;
        let edges = exits.zip(routes).filter_map(|((source, exit), route)| {
            let ends = [source, order.position[exit.target]];
            let route = Edge { ends: ends.map(|it| labels[it]), is_before, ..route };
            Some((edge(overlay, route, corner)?, ends))
        });
        Version {
            side: source.side,
            bounds: Rect { x: corner.0, y: corner.1, width, height },
            edges: edges.collect(),
            blocks: order.blocks.iter().filter_map(|&block| blocks[block].take()).collect(),
            frames: (frames.into_iter())
                .map(|(it, rect)| (frame(overlay, &it, rect.moved(corner)), it.blocks))
                .collect(),
            dominance,
        }
    }
}

/// The shown blocks, with their sizes and as yet no places.
fn blocks(
    source: Source,
    chunks: &[&Chunk],
    exits: &[Vec<Link>],
    folds: &Folds,
    dominance: Option<&Dominance>,
) -> Vec<Block> {
    let mut names: Vec<String> = chunks.iter().map(|chunk| name(source, chunk)).collect();
    let mut roles = flow::roles(exits);
    let mut notes = dominance.map(|it| overlay::notes(source.options.overlay, exits, &names, it));
    let block = |&index: &usize| {
        let mut block = Block::new(source, chunks[index], index, take(&mut names[index]));
        let hidden = &folds.hidden[index];
        block.hidden = hidden.iter().flat_map(|&block| chunks[block].handles()).collect();
        let changes = block.hidden.iter().filter(|&&inst| is_changed(source.diff, inst)).count();

        let node = &mut block.node;
        node.roles = take(&mut roles[index]);
        if let Some(notes) = &mut notes {
            node.note = take(&mut notes[index]);
        }
        node.header = folds.header[index].map(|header| chunks[header].label());
        node.fold = folds.foldable[index].map(|kind| {
            let summary = (!hidden.is_empty()).then(|| folds::summary(kind, hidden.len(), changes));
            Fold { kind, summary }
        });
        block.measure(source, chunks[index]);
        block
    };
    folds.shown.iter().map(block).collect()
}

fn name(source: Source, chunk: &Chunk) -> String {
    let mut name = source.timeline.name_of(chunk);
    cut(&mut name, source.line_length);
    name
}

fn edge(overlay: Overlay, route: Edge, Point(left, top): Point) -> Option<Edge> {
    // Declarations take no part in dominance. One that runs along the tree lends it its route.
    let kind = match route.kind {
        kind if kind.is_branch() || !overlay.follows_selection() => kind,
        _ if route.is_in_tree => EdgeKind::Dominator,
        _ => return None,
    };
    let points = route.points.iter().map(|Point(x, y)| Point(x + left, y + top)).collect();
    Some(Edge { kind, points, ..route })
}

fn frame(overlay: Overlay, &Construct { kind, depth, .. }: &Construct, rect: Rect) -> Frame {
    let label = match overlay {
        Overlay::Loops => format!("loop, depth {}", depth + 1),
        _ => kind.name().to_owned(),
    };
    Frame { rect, kind, label }
}
