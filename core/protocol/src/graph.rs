//! Control-flow graphs, laid out and ready to draw. Lengths are in CSS pixels.

use serde::{Deserialize, Serialize};

use crate::{Change, Handle, Line, Sides, Step};

/// The height of a block's title, and of each instruction below it.
pub const LINE_HEIGHT: i32 = 16;
/// The room for one character: a little over the 0.6 em of an 11 px monospace font.
pub const CHARACTER_WIDTH: f32 = 6.7;
/// The space between a block's border and its text.
pub const BLOCK_PADDING: i32 = 4;

/// Everything that decides what a graph looks like.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub step: Step,
    pub sides: Sides,
    pub function: Option<Handle>,
    pub options: GraphOptions,
}

/// How the visitor wants graphs drawn. Permalinks store it, so every field needs a default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GraphOptions {}

/// A whole graph, as a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GraphExport {
    pub subject: Subject,
    pub format: GraphFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GraphFormat {
    Svg,
    Dot,
}

impl GraphFormat {
    pub fn extension(self) -> &'static str {
        match self {
            GraphFormat::Svg => "svg",
            GraphFormat::Dot => "dot",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GraphQuery {
    pub subject: Subject,
    /// The part wanted of a large graph. Without one, the part around its focus.
    pub window: Option<Rect>,
    /// An instruction to make the focus.
    pub around: Option<Handle>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    pub functions: Vec<FunctionEntry>,
    /// The function that is drawn.
    pub function: Option<Handle>,
    pub bounds: Rect,
    /// The part that was sent, if the graph is too large to send whole.
    pub window: Option<Rect>,
    /// The line of [`GraphQuery::around`], or else of the first change.
    pub focus: Option<Rect>,
    pub captions: Vec<Caption>,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionEntry {
    pub inst: Handle,
    pub name: String,
    pub change: Change,
}

/// Text above one side's drawing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Caption {
    pub at: Point,
    pub text: String,
}

/// A basic block.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub rect: Rect,
    /// The block's `OpLabel`.
    pub inst: Handle,
    pub name: String,
    /// Its parts in structured control flow, such as "loop header".
    pub roles: String,
    pub change: Change,
    /// The index of the first of `lines` among the block's instructions.
    pub first_line: usize,
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    pub kind: EdgeKind,
    /// Text for the edge's start: `T`, `F` or a case's values.
    pub label: String,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EdgeKind {
    Jump,
    True,
    False,
    Case,
    Back,
    /// From a header to the merge block that it declares.
    Merge,
    /// From a loop's header to the continue target that it declares.
    Continue,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point(pub i32, pub i32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    /// The smallest rectangle that has both points.
    pub fn between(Point(x1, y1): Point, Point(x2, y2): Point) -> Rect {
        Rect { x: x1.min(x2), y: y1.min(y2), width: (x2 - x1).abs(), height: (y2 - y1).abs() }
    }

    pub fn right(self) -> i32 {
        self.x + self.width
    }

    pub fn bottom(self) -> i32 {
        self.y + self.height
    }

    /// Touching at a border does not count.
    pub fn overlaps(self, other: Rect) -> bool {
        self.x < other.right()
            && other.x < self.right()
            && self.y < other.bottom()
            && other.y < self.bottom()
    }

    pub fn contains(self, other: Rect) -> bool {
        self.x <= other.x
            && other.right() <= self.right()
            && self.y <= other.y
            && other.bottom() <= self.bottom()
    }

    pub fn grown(self, x: i32, y: i32) -> Rect {
        Rect {
            x: self.x - x,
            y: self.y - y,
            width: self.width + 2 * x,
            height: self.height + 2 * y,
        }
    }

    /// Where a block with this rectangle has its instruction number `index`.
    pub fn line(self, index: usize) -> Rect {
        let y = self.y + (index as i32 + 1) * LINE_HEIGHT + 2 * BLOCK_PADDING;
        Rect { y, height: LINE_HEIGHT, ..self }
    }
}
