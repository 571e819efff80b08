//! Control-flow graphs of a timeline's steps: laid out, marked with changes, and drawn.
//!
//! A [`Diagram`] lays out one function. It hands out a [`Graph`], which is plain data, and
//! [`markup`] turns that into SVG, for the page and for [`export_graph`] alike.

mod diagram;
mod geometry;
mod graph;
mod layout;
mod marks;
pub mod markup;
mod request;

pub use diagram::{AnnotationSubject, Annotations, Annotator, Diagram, export_graph, heat};
pub use geometry::{BLOCK_PADDING, CHARACTER_WIDTH, FOOTER_HEIGHT, LINE_HEIGHT, TOGGLE_WIDTH};
pub use geometry::{Point, Rect};
pub use graph::{Caption, ConstructKind, Edge, EdgeKind, Focus, Fold, Frame};
pub use graph::{FunctionEntry, Graph, MAX_HEAT, Node, Relation};
pub use marks::{InstMark, Marks, Tone, marks_over};
pub use request::{GraphExport, GraphFormat, GraphOptions, GraphQuery, GraphSubject};
pub use request::{Overlay, Sides};
