//! A function's control-flow graph before or after a step, with its changes marked.
//!
//! The whole function is laid out once. Of a large one, only a window is printed and handed out.

mod flow;
mod functions;

use spvlab_ir::BlockKind;
use spvlab_protocol::{
    BLOCK_PADDING, CHARACTER_WIDTH, Caption, Change, Edge, FunctionEntry, Graph,
};
use spvlab_protocol::{Handle, LINE_HEIGHT, Node, Point, Rect, Sides, Step, Subject};

use self::flow::Exit;
use crate::diff::{Diff, Side, clip, handle};
use crate::layout::{Link, Shape, lay_out};
use crate::timeline::{Chunk, Timeline};

/// Longer lines are cut, so that one phi does not make its block a screen wide.
const MAX_LINE_LENGTH: usize = 52;
/// The most instructions, and the most edges, that are handed out at once.
const MAX_LINES: usize = 900;
const MAX_EDGES: usize = 4000;
/// A graph of more blocks has those outside the window left out, and not only their instructions.
const MAX_BLOCKS: usize = 200;
/// How far a large graph's first window reaches from its focus.
const FIRST_REACH: i32 = 1200;
const CAPTION_HEIGHT: i32 = 24;
const SIDE_GAP: i32 = 32;

/// Its methods take the timeline and the diff that it was made from.
#[derive(Default)]
pub struct Diagram {
    functions: Vec<FunctionEntry>,
    function: Option<Handle>,
    bounds: Rect,
    captions: Vec<Caption>,
    blocks: Vec<Block>,
    edges: Vec<Edge>,
}

struct Block {
    /// Without its lines.
    node: Node,
    side: Side,
    insts: Vec<Handle>,
}

impl Diagram {
    pub fn new(timeline: &Timeline, diff: &Diff, subject: &Subject) -> Diagram {
        let sides = if subject.step == Step::Input { Sides::After } else { subject.sides };
        let functions = functions::list(timeline, diff);
        let function = functions::choose(diff, &functions, subject.function, sides);
        let mut diagram = Diagram { functions, function, ..Diagram::default() };
        if function.is_none() {
            diagram.add_caption("This module has no functions.");
            return diagram;
        }
        if sides != Sides::After {
            diagram.add_side(
                timeline,
                diff,
                Side::Before,
                (sides == Sides::Both).then_some("Before"),
            );
        }
        if sides != Sides::Before {
            diagram.add_side(
                timeline,
                diff,
                Side::After,
                (sides == Sides::Both).then_some("After"),
            );
        }
        diagram
    }

    /// What to draw: all of a small graph, or the part of a large one in `window`.
    pub fn graph(
        &self,
        timeline: &Timeline,
        diff: &Diff,
        window: Option<Rect>,
        around: Option<Handle>,
    ) -> Graph {
        let focus = self.focus(diff, around);
        let is_large = self.blocks.iter().map(|block| block.insts.len()).sum::<usize>() > MAX_LINES;
        let first_window = focus.unwrap_or_default().grown(FIRST_REACH, FIRST_REACH);
        let window = is_large.then(|| window.unwrap_or(first_window));
        let region = window.unwrap_or(self.bounds);
        let is_wanted =
            |rect: Rect| self.blocks.len() <= MAX_BLOCKS || rect.grown(1, 1).overlaps(region);
        let has_room = self.blocks.iter().map(|block| block.lines_in(region).len()).sum::<usize>()
            <= MAX_LINES;

        let node = |block: &Block| {
            let range = if has_room { block.lines_in(region) } else { 0..0 };
            let entries = block.insts[range.clone()].iter().filter_map(|&inst| diff.entry(inst));
            let lines =
                entries.map(|entry| clip(diff.line(timeline, entry, block.side), MAX_LINE_LENGTH));
            Node { first_line: range.start, lines: lines.collect(), ..block.node.clone() }
        };
        let passes_by = |edge: &&Edge| {
            edge.points.windows(2).any(|pair| is_wanted(Rect::between(pair[0], pair[1])))
        };
        Graph {
            functions: self.functions.clone(),
            function: self.function,
            bounds: self.bounds,
            window,
            focus,
            captions: self.captions.clone(),
            nodes: self
                .blocks
                .iter()
                .filter(|block| is_wanted(block.node.rect))
                .map(node)
                .collect(),
            edges: self.edges.iter().filter(passes_by).take(MAX_EDGES).cloned().collect(),
        }
    }

    fn focus(&self, diff: &Diff, around: Option<Handle>) -> Option<Rect> {
        let mut places = self.blocks.iter().flat_map(|block| {
            let Node { inst, rect, .. } = block.node;
            let lines =
                block.insts.iter().enumerate().map(move |(index, &inst)| (inst, rect.line(index)));
            [(inst, Rect { height: LINE_HEIGHT, ..rect })].into_iter().chain(lines)
        });
        let is_changed = |inst| diff.entry(inst).is_some_and(|entry| entry.change != Change::Same);
        let wanted = around.and_then(|around| places.clone().find(|&(inst, _)| inst == around));
        wanted.or_else(|| places.find(|&(inst, _)| is_changed(inst))).map(|(_, rect)| rect)
    }

    /// Draws one version of the function to the right of what there is.
    fn add_side(&mut self, timeline: &Timeline, diff: &Diff, side: Side, caption: Option<&str>) {
        let snapshot = if side == Side::Before { &diff.before } else { &diff.after };
        let is_chosen = |chunk: &Chunk| Some(handle(chunk.leader().0)) == self.function;
        let Some(function) =
            snapshot.functions.iter().find(|it| is_chosen(&snapshot.chunks[it.start]))
        else {
            let verb = if side == Side::Before { "makes" } else { "removes" };
            return self.add_caption(&format!("This step {verb} the function."));
        };
        let chunks = snapshot.chunks[function.clone()].iter().map(|chunk| &**chunk);
        let chunks: Vec<&Chunk> = chunks.filter(|chunk| chunk.kind == BlockKind::Basic).collect();
        if chunks.is_empty() {
            return self.add_caption("The function has no body.");
        }

        let exits = flow::exits(timeline, &chunks);
        let mut blocks: Vec<Block> = (chunks.iter().zip(flow::roles(&exits)))
            .map(|(chunk, roles)| Block::new(timeline, diff, side, chunk, roles))
            .collect();
        let shapes: Vec<Shape> =
            blocks.iter().zip(&exits).map(|(block, exits)| block.shape(exits)).collect();
        let layout = lay_out(&shapes);

        let Point(left, top) = Point(self.next_left(), caption.map_or(0, |_| CAPTION_HEIGHT));
        caption.inspect(|caption| self.add_caption(caption));
        for (block, rect) in blocks.iter_mut().zip(layout.blocks) {
            block.node.rect = Rect { x: rect.x + left, y: rect.y + top, ..rect };
        }
        self.blocks.append(&mut blocks);
        self.edges.extend(exits.into_iter().flatten().zip(layout.routes).map(|(exit, route)| {
            Edge {
                kind: route.kind,
                label: exit.label,
                points: route.points.iter().map(|&Point(x, y)| Point(x + left, y + top)).collect(),
            }
        }));
        self.reach(Point(left + layout.width, top + layout.height));
    }

    fn add_caption(&mut self, text: &str) {
        let at = Point(self.next_left() + SIDE_GAP / 2, CAPTION_HEIGHT);
        self.captions.push(Caption { at, text: text.to_owned() });
        self.reach(Point(at.0 + text_width(text.len()), 2 * CAPTION_HEIGHT));
    }

    fn next_left(&self) -> i32 {
        if self.bounds.width == 0 { 0 } else { self.bounds.width + SIDE_GAP }
    }

    fn reach(&mut self, Point(x, y): Point) {
        self.bounds.width = self.bounds.width.max(x);
        self.bounds.height = self.bounds.height.max(y);
    }
}

impl Block {
    /// The block has its size, and as yet no position.
    fn new(timeline: &Timeline, diff: &Diff, side: Side, chunk: &Chunk, roles: String) -> Block {
        let label = chunk.leader().0;
        let mut name = timeline.name_of(chunk);
        if let Some((end, _)) = name.char_indices().nth(MAX_LINE_LENGTH) {
            name.replace_range(end.., "…");
        }
        let rows = (0..chunk.len()).filter(|&row| chunk.inst(row) != label);
        let insts: Vec<Handle> = rows.clone().map(|row| handle(chunk.inst(row))).collect();
        let mut line = spvlab_text::Line::default();
        let lengths = rows.map(|row| {
            timeline.print(chunk, row, &mut line);
            line.text.len().min(MAX_LINE_LENGTH + 1)
        });
        // Each line has a sign and a space before it.
        let length = 2 + lengths.fold(name.len() + 1 + roles.len(), usize::max);
        let width = text_width(length) + 3 * BLOCK_PADDING;
        let height = Rect::default().line(insts.len()).y + BLOCK_PADDING;

        let change = match diff.entry(handle(label)).map(|entry| entry.change) {
            Some(change @ (Change::Added | Change::Removed)) => change,
            _ => Change::Same,
        };
        let rect = Rect { x: 0, y: 0, width, height };
        let node = Node {
            rect,
            inst: handle(label),
            name,
            roles,
            change,
            first_line: 0,
            lines: Vec::new(),
        };
        Block { node, side, insts }
    }

    fn shape(&self, exits: &[Exit]) -> Shape {
        let link = |exit: &Exit| Link {
            target: exit.target,
            kind: exit.kind,
            label_width: text_width(exit.label.chars().count()),
        };
        let Rect { width, height, .. } = self.node.rect;
        Shape { width, height, links: exits.iter().map(link).collect() }
    }

    fn lines_in(&self, region: Rect) -> std::ops::Range<usize> {
        if !self.node.rect.overlaps(region) {
            return 0..0;
        }
        let line_at = |y: i32| ((y - self.node.rect.line(0).y).max(0) / LINE_HEIGHT) as usize;
        line_at(region.y).min(self.insts.len())
            ..(line_at(region.bottom()) + 1).min(self.insts.len())
    }
}

fn text_width(characters: usize) -> i32 {
    (characters as f32 * CHARACTER_WIDTH).ceil() as i32
}
