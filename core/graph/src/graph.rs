//! Control-flow graphs, laid out and ready to draw.

use serde::{Deserialize, Serialize};
use spvlab_timeline::{DiffKind, DiffLine, Handle};
use strum::IntoStaticStr;

use crate::{Point, Rect, TOGGLE_WIDTH};

pub const MAX_HEAT: u8 = 4;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    pub functions: Vec<FunctionEntry>,
    /// The function that is drawn.
    pub function: Option<Handle>,
    pub bounds: Rect,
    /// The part that was sent, if the graph is too large to send whole.
    pub window: Option<Rect>,
    /// Whether the window is too large for its instructions, and came without any.
    pub is_coarse: bool,
    pub focus: Option<Focus>,
    pub captions: Vec<Caption>,
    /// Each comes before those inside it.
    pub frames: Vec<Frame>,
    /// In reading order: a header, then its construct, then its merge block.
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

impl Graph {
    /// The block that shows an instruction: if both sides do, the one after the step.
    pub fn node_of(&self, inst: Handle) -> Option<&Node> {
        self.nodes.iter().rfind(|node| node.row_of(inst).is_some())
    }
}

/// Where one of [`GraphQuery::around`](crate::GraphQuery::around) is, or else the first change.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Focus {
    /// Its line, or the footer of the fold that hides it.
    pub line: Rect,
    pub block: Rect,
    /// Whether it is one of those that were asked for.
    pub is_wanted: bool,
    /// The header of the outermost fold that hides it.
    pub hidden_by: Option<Handle>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionEntry {
    pub inst: Handle,
    pub name: String,
    pub change: DiffKind,
}

/// Text above one side's drawing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Caption {
    pub at: Point,
    pub text: String,
}

/// A box around the blocks of a construct.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub rect: Rect,
    pub kind: ConstructKind,
    pub label: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum ConstructKind {
    Selection,
    Switch,
    Case,
    Loop,
    Continue,
}

impl ConstructKind {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A basic block.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub rect: Rect,
    /// The block's `OpLabel`.
    pub inst: Handle,
    /// Whether it is of the function before the step.
    pub is_before: bool,
    pub name: String,
    /// Its parts in structured control flow, such as "loop header".
    pub roles: String,
    pub change: DiffKind,
    /// The index of the first of `lines` among the block's instructions.
    pub first_line: usize,
    pub lines: Vec<DiffLine>,
    /// What the overlay says of it, in its last footer.
    pub note: String,
    /// How far the overlay tints it, up to [`MAX_HEAT`].
    pub heat: u8,
    /// The instructions that the overlay points out.
    pub flagged: Vec<Handle>,
    pub relation: Option<Relation>,
    /// Present if it is the header of other blocks.
    pub fold: Option<Fold>,
    /// The header of the innermost construct around it.
    pub header: Option<Handle>,
    /// The blocks before it and after it in reading order, which a window may lack.
    pub neighbours: [Option<Handle>; 2],
}

impl Node {
    /// The title and then each line, with its instruction.
    pub fn rows(&self) -> impl Iterator<Item = (Rect, Handle)> {
        let lines = self.placed_lines().map(|(place, line)| (place, line.inst));
        [(self.rect.title(), self.inst)].into_iter().chain(lines)
    }

    /// The row that shows an instruction, which in code may be folded into another's.
    pub fn row_of(&self, inst: Handle) -> Option<Rect> {
        let line = self.placed_lines().find(|(_, line)| line.insts().any(|it| it == inst));
        (inst == self.inst).then(|| self.rect.title()).or(line.map(|it| it.0))
    }

    pub fn placed_lines(&self) -> impl Iterator<Item = (Rect, &DiffLine)> {
        (self.first_line..).map(|index| self.rect.line(index)).zip(&self.lines)
    }

    /// Where the button is that folds or unfolds it.
    pub fn toggle(&self) -> Option<Rect> {
        let x = self.rect.right() - TOGGLE_WIDTH;
        self.fold.as_ref().map(|_| Rect { x, width: TOGGLE_WIDTH, ..self.rect.title() })
    }

    /// If it is folded, the footer that says what it hides.
    pub fn summary(&self) -> Option<(Rect, &str)> {
        let summary = self.fold.as_ref()?.summary.as_ref()?;
        Some((self.rect.footer(usize::from(!self.note.is_empty())), summary))
    }

    /// Its name and all that is said of it, for a screen reader.
    pub fn description(&self) -> String {
        let change = if self.change == DiffKind::Same { "" } else { self.change.name() };
        let summary = self.summary().map_or("", |(_, summary)| summary);
        let relation = self.relation.map_or("", Relation::name);
        let facts = [change, &self.roles, summary, &self.note, relation];
        let facts = facts.into_iter().filter(|fact| !fact.is_empty());
        facts.fold(format!("Block {}", self.name), |text, fact| text + ", " + fact)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fold {
    pub kind: ConstructKind,
    /// While it is folded, how many blocks and changes it hides, in words.
    pub summary: Option<String>,
}

/// What a block is to the selected one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Relation {
    #[strum(serialize = "this block")]
    Itself,
    Dominator,
    Dominated,
    Frontier,
}

impl Relation {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    pub kind: EdgeKind,
    /// Whether the overlay draws it as an edge of the dominator tree.
    pub is_in_tree: bool,
    /// Text for the edge's start: `T`, `F` or a case's values.
    pub label: String,
    pub points: Vec<Point>,
    /// The labels of its source and its target.
    pub ends: [Handle; 2],
    pub is_before: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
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
    /// To a block from its immediate dominator, where no branch leads that way.
    Dominator,
}

impl EdgeKind {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether control flows along it.
    pub fn is_branch(self) -> bool {
        !matches!(self, EdgeKind::Merge | EdgeKind::Continue | EdgeKind::Dominator)
    }
}
