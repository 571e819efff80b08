//! A function's control-flow graph before or after a step, with its changes marked.
//!
//! The whole function is laid out once. Of a large one, only a window is printed and handed out.

mod analyses;
mod block;
mod dominance;
mod export;
mod flow;
mod folds;
mod functions;
mod overlay;
mod version;
mod window;

use spvlab_ir::BlockKind;
use spvlab_timeline::{Chunk, Diff, DiffKind, Handle, Side, Step, Timeline};

pub use self::analyses::{Annotations, Annotator, Subject as AnnotationSubject, heat};
pub use self::export::export_graph;
use self::version::Version;
use crate::geometry::text_width;
use crate::{Caption, FunctionEntry, Graph, GraphOptions, GraphSubject, Overlay, Point, Sides};

/// Longer lines are cut, so that one phi does not make its block a screen wide.
const MAX_LINE_LENGTH: usize = 52;
const MAX_CODE_LENGTH: usize = 60;
/// In a played graph, marks take the rest.
const MAX_PLAYED_LENGTH: usize = 42;
const CAPTION_HEIGHT: i32 = 24;
const SIDE_GAP: i32 = 32;

/// Its methods take the timeline and the diff that it was made from.
pub struct Diagram {
    /// What every window has: the functions, the bounds and the captions.
    common: Graph,
    overlay: Overlay,
    line_length: usize,
    /// The function before the step, after it, or both.
    versions: Vec<Version>,
}

/// What one version of the function is drawn from.
#[derive(Clone, Copy)]
struct Source<'a> {
    timeline: &'a Timeline,
    diff: &'a Diff,
    side: Side,
    options: &'a GraphOptions,
    line_length: usize,
    annotations: &'a Annotations,
}

impl Diagram {
    pub fn new(timeline: &Timeline, diff: &Diff, subject: &GraphSubject) -> Diagram {
        Diagram::annotated(timeline, diff, subject, &Annotations::all)
    }

    pub fn annotated(
        timeline: &Timeline,
        diff: &Diff,
        subject: &GraphSubject,
        annotate: Annotator,
    ) -> Diagram {
        let length = match subject.options {
            GraphOptions { is_played: true, .. } => MAX_PLAYED_LENGTH,
            GraphOptions { shows_code: true, .. } => MAX_CODE_LENGTH,
            _ => MAX_LINE_LENGTH,
        };
        Diagram::with_line_length(timeline, diff, subject, length, annotate)
    }

    fn with_line_length(
        timeline: &Timeline,
        diff: &Diff,
        subject: &GraphSubject,
        line_length: usize,
        annotate: Annotator,
    ) -> Diagram {
        let GraphSubject { step, sides, function, ref options } = *subject;
        let sides = if step == Step::Input { Sides::After } else { sides };
        let functions = functions::list(timeline, diff);
        let function = functions::choose(diff, &functions, function, sides);
        let common = Graph { functions, function, ..Graph::default() };
        let mut diagram =
            Diagram { common, overlay: options.overlay, line_length, versions: Vec::new() };
        if function.is_none() {
            diagram.add_caption("This module has no functions.");
            return diagram;
        }
        let chosen = diagram.functions().iter().find(|entry| Some(entry.inst) == function);
        let drawn: &[_] = match (sides, chosen.map(|entry| entry.change)) {
            (_, Some(DiffKind::Removed)) => &[(Side::Before, Some("Before this step removes it"))],
            (_, Some(DiffKind::Added)) => &[(Side::After, Some("After this step makes it"))],
            (Sides::Before, _) => &[(Side::Before, None)],
            (Sides::After, _) => &[(Side::After, None)],
            (Sides::Both, _) => &[(Side::Before, Some("Before")), (Side::After, Some("After"))],
        };
        for &(side, caption) in drawn {
            let annotations =
                &annotate(AnnotationSubject { timeline, diff, side, function, options });
            diagram.add_version(
                Source { timeline, diff, side, options, line_length, annotations },
                caption,
            );
        }
        diagram
    }

    /// Those before the step, and then those that it added.
    pub fn functions(&self) -> &[FunctionEntry] {
        &self.common.functions
    }

    /// The name and the `OpLabel` of each block that is drawn.
    pub fn labels(&self) -> impl Iterator<Item = (&str, Handle)> {
        self.blocks().map(|block| (&*block.node.name, block.node.inst))
    }

    /// The same for the blocks whose constructs can be folded.
    pub fn headers(&self) -> impl Iterator<Item = (&str, Handle)> {
        let is_header = self.blocks().map(|block| block.node.fold.is_some());
        self.labels().zip(is_header).filter_map(|(label, is_header)| is_header.then_some(label))
    }

    /// Draws one version of the function to the right of what there is.
    fn add_version(&mut self, source: Source, caption: Option<&str>) {
        let Source { diff, side, .. } = source;
        let snapshot = if side == Side::Before { &diff.before } else { &diff.after };
        let chosen =
            snapshot.functions().filter(|chunks| Some(chunks[0].label()) == self.common.function);
        let chunks = chosen.flatten().map(|chunk| &**chunk);
        let chunks: Vec<&Chunk> = chunks.filter(|chunk| chunk.kind == BlockKind::Basic).collect();
        if chunks.is_empty() {
            return self.add_caption("The function has no body.");
        }

        let corner = Point(self.next_left(), caption.map_or(0, |_| CAPTION_HEIGHT));
        caption.inspect(|caption| self.add_caption(caption));
        let version = Version::new(source, &chunks, corner);
        self.reach(Point(version.bounds.right(), version.bounds.bottom()));
        self.versions.push(version);
    }

    fn add_caption(&mut self, text: &str) {
        let at = Point(self.next_left() + SIDE_GAP / 2, CAPTION_HEIGHT);
        self.common.captions.push(Caption { at, text: text.to_owned() });
        self.reach(Point(at.0 + text_width(text.len()), 2 * CAPTION_HEIGHT));
    }

    fn next_left(&self) -> i32 {
        let width = self.common.bounds.width;
        if width == 0 { 0 } else { width + SIDE_GAP }
    }

    fn reach(&mut self, Point(x, y): Point) {
        self.common.bounds.width = self.common.bounds.width.max(x);
        self.common.bounds.height = self.common.bounds.height.max(y);
    }
}
