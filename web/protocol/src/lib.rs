//! What the page asks its workers, and what they answer.
//!
//! [`query`] is the table of questions, and [`wire`] says how they travel. The page depends on this
//! crate alone. Of the library it gets only plain data, by name, so it holds no compiler.

mod catalog;
mod checks;
mod cost;
mod execution;
mod files;
mod inspection;
mod job;
pub mod lessons;
pub mod query;
mod reduction;
mod timeline;
pub mod wire;

pub use catalog::{Catalog, PassExample, PassInfo, PassReference, Recipe, SpirvOptCatalog};
pub use checks::{Aspect, Fault, Finding, Outcome, VerdictKind};
pub use cost::{CostReport, FateKind, Hint, LineCost, LineFate, Spot};
pub use execution::{Choice, Execution, Field, InputEdit, LargestError, Layer, Output, Pictures};
pub use execution::{RunSubject, SLIDER_END, SceneChoices, TextureFile, Value};
pub use files::{File, Format, ModuleFile, Opened, Report, ToPin};
pub use inspection::{DebugInfo, Found, Insight, Sought, SourcePlace};
pub use job::{Diagnostic, EntryPoint, Job, JobResult, Log, PassSummary, Stop, Summary};
pub use reduction::{Checkpoint, Goal, Progress, Replay};
pub use serde_bytes::ByteBuf;
pub use spvlab::cost::{ASSUMED_TRIPS, Cost, Work};
pub use spvlab::graph::{EdgeKind, FunctionEntry, Graph, GraphExport, GraphFormat, GraphOptions};
pub use spvlab::graph::{GraphQuery, GraphSubject, LINE_HEIGHT, Node, Overlay, Point, Rect};
pub use spvlab::graph::{InstMark, Marks, Sides, Tone, marks_over, markup};
pub use spvlab::input::Language;
pub use spvlab::player::{Analysis, Frame, Invocations, Lane, LaneState, Motion};
pub use spvlab::player::{PICTURE_SIZE, Playing, Table};
pub use spvlab::session::{
    Against, Engine, PassChoice, Pinned, Plan, Session, SourceFile, Tab, View,
};
pub use spvlab::timeline::{Counts, Detail, DiffKind, DiffLine, DiffToken, ExplainedOperand, Fate};
pub use spvlab::timeline::{Form, Handle, History, HistoryEvent, Listing, Mark, Matches};
pub use spvlab::timeline::{ModuleSize, Reason, Row, Rows, Step, TokenStyle, Uses, WhyNot};
pub use spvlab::timeline::{SourceRow, SourceStyle};
pub use timeline::{Comparison, Parting, TimelineKind};
