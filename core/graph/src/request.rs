//! What a graph is asked for with.

use serde::{Deserialize, Serialize};
use spvlab_timeline::{Handle, Step};
use strum::IntoStaticStr;

use crate::Rect;

/// Everything that decides how a graph is laid out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GraphSubject {
    pub step: Step,
    pub sides: Sides,
    pub function: Option<Handle>,
    pub options: GraphOptions,
}

/// Which graphs of a step are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
pub enum Sides {
    Before,
    #[default]
    After,
    Both,
}

/// How the visitor wants graphs drawn. Permalinks store it, so every field needs a default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GraphOptions {
    pub overlay: Overlay,
    /// The `OpLabel` of each header whose construct is folded.
    pub folded: Vec<Handle>,
    /// Whether line markers and the instructions of debug sets are left out.
    pub hides_debug: bool,
    /// Whether blocks hold C-like code, and not assembly.
    pub shows_code: bool,
    /// Whether it is stepped through. Blocks then have room for [marks](crate::Marks).
    pub is_played: bool,
}

/// An analysis that is drawn on the graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
pub enum Overlay {
    Dominators,
    Frontiers,
    Constructs,
    Loops,
    Cost,
    Uniformity,
    Liveness,
    /// Also stands for an overlay that only a later version has.
    #[default]
    #[serde(other)]
    None,
}

impl Overlay {
    pub fn title(self) -> &'static str {
        match self {
            Overlay::None => "No overlay",
            Overlay::Dominators => "Dominators",
            Overlay::Frontiers => "Dominance frontiers",
            Overlay::Constructs => "Constructs",
            Overlay::Loops => "Loops",
            Overlay::Cost => "Cost",
            Overlay::Uniformity => "Uniformity",
            Overlay::Liveness => "Liveness",
        }
    }

    /// What it shows, for a reader who does not know the term.
    pub fn legend(self) -> &'static str {
        match self {
            Overlay::None => "",
            Overlay::Dominators => {
                "A block dominates those that no path reaches without it. Thick edges form the \
                 tree: each leads to a block from its nearest dominator, its idom."
            }
            Overlay::Frontiers => {
                "A block's frontier is where paths through it first meet paths around it. A value \
                 that the block stores may need a phi there."
            }
            Overlay::Constructs => {
                "Each box is a construct: a header and the blocks before its merge block, or one \
                 case, or a loop's continue part."
            }
            Overlay::Loops => {
                "Each box is a loop. Its back edge starts the next iteration, and its exits lead \
                 to its merge block."
            }
            Overlay::Cost => {
                "An estimate of each block's work over all the times that it runs, and its share of \
                 the shader's. The reddest costs most."
            }
            Overlay::Uniformity => {
                "A line with a bar may give each invocation another value. A tinted block is under a \
                 branch that may part them."
            }
            Overlay::Liveness => {
                "A value is live from its definition to its last use. The reddest block holds the \
                 most lanes at once, and so needs the most registers."
            }
        }
    }

    /// Whether it takes more than the edges to tell.
    pub fn needs_module(self) -> bool {
        matches!(self, Overlay::Cost | Overlay::Uniformity | Overlay::Liveness)
    }

    /// Whether it marks blocks by their [`Relation`](crate::Relation) to the selected one.
    pub fn follows_selection(self) -> bool {
        matches!(self, Overlay::Dominators | Overlay::Frontiers)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GraphQuery {
    pub subject: GraphSubject,
    /// The part wanted of a large graph. Without one, the part around its focus.
    pub window: Option<Rect>,
    /// The first of these instructions that the function has becomes the focus.
    pub around: Vec<Handle>,
    /// An instruction of the block that the overlay relates the others to.
    pub selected: Option<Handle>,
}

/// A whole graph, as a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GraphExport {
    pub subject: GraphSubject,
    /// As in a [`GraphQuery`].
    pub selected: Option<Handle>,
    pub format: GraphFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum GraphFormat {
    Svg,
    Dot,
}

impl GraphFormat {
    pub fn extension(self) -> &'static str {
        self.into()
    }
}
