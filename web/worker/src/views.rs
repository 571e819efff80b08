//! A timeline, and the views that were last made of it.

use spvlab::code::CodeOutline;
use spvlab::graph::{AnnotationSubject, Annotations};
use spvlab::timeline::Outline;
use spvlab::{CodeDiff, Diagram, Diff, Timeline, export_graph};
use spvlab_protocol::query::{GetDetail, GetGraph, GetRows, QueryKind};
use spvlab_protocol::wire::Request;
use spvlab_protocol::{
    ByteBuf, Form, Graph, GraphExport, GraphQuery, GraphSubject, Listing, Matches, Rows, Sides,
    Step,
};

use crate::cached::Cached;
use crate::{NoAnswer, Result};

/// Adds what the overlays that analyse the module say. The first engine has none.
pub type Remarks = Option<fn(Annotations, AnnotationSubject) -> Annotations>;

/// A step, and whether only the module after it is meant, with no changes marked.
type Span = (Step, bool);

pub struct Views {
    pub timeline: Timeline,
    /// The step that stands for every other, in a timeline that is not the pipeline's.
    only_step: Option<Step>,
    // Scrolling and panning ask for the same step again and again.
    diff: Cached<Span, Diff>,
    outline: Cached<Listing, Outline>,
    code: Cached<Span, CodeDiff>,
    code_outline: Cached<Listing, CodeOutline>,
    diagram: Cached<GraphSubject, Diagram>,
}

impl Views {
    pub fn new(timeline: Timeline, only_step: Option<Step>) -> Views {
        let (diff, outline, code, code_outline, diagram) = Default::default();
        Views { timeline, only_step, diff, outline, code, code_outline, diagram }
    }

    /// Whether its instructions and steps are those of the run.
    pub fn has_own_handles(&self) -> bool {
        self.only_step.is_none()
    }

    pub fn step(&self, asked: Step) -> Step {
        self.only_step.unwrap_or(asked)
    }

    pub fn diff(&mut self, step: Step) -> (&Timeline, &Diff) {
        let step = self.step(step);
        (&self.timeline, diff(&mut self.diff, &self.timeline, (step, false)))
    }

    /// Takes a request for rows, a graph or a detail.
    pub fn answer(&mut self, request: &Request, remarks: Remarks) -> Result<ByteBuf> {
        match request.kind {
            QueryKind::GetRows => request.serve(|query: GetRows| Ok(self.rows(query))),
            QueryKind::GetGraph => request.serve(|GetGraph { query }| self.graph(query, remarks)),
            _ => request.serve(|GetDetail { step, inst }| {
                let (timeline, diff) = self.diff(step);
                Ok(diff.detail(timeline, inst))
            }),
        }
    }

    fn rows(&mut self, mut query: GetRows) -> Rows {
        query.listing.step = self.step(query.listing.step);
        let (timeline, listing) = (&self.timeline, &query.listing);
        let diff = diff(&mut self.diff, timeline, span_of(listing));
        if listing.shows_code {
            let code = self.code.get(&span_of(listing), || CodeDiff::new(timeline, diff));
            let outline = self.code_outline.get(listing, || code.outline(timeline, diff, listing));
            return code.rows(timeline, diff, outline, query.range, query.around);
        }
        let outline = self.outline.get(listing, || diff.outline(timeline, listing));
        diff.rows(timeline, outline, query.range, query.around)
    }

    pub fn search(&mut self, listing: &Listing, text: &str) -> Matches {
        let (timeline, diff) =
            (&self.timeline, diff(&mut self.diff, &self.timeline, span_of(listing)));
        let code = listing
            .shows_code
            .then(|| self.code.get(&span_of(listing), || CodeDiff::new(timeline, diff)));
        // An opcode is found too, where the code has no such text.
        let in_code = code
            .map(|code| code.search(timeline, diff, listing, text))
            .filter(|it| !it.insts.is_empty());
        in_code.unwrap_or_else(|| diff.search(timeline, listing, text))
    }

    fn graph(&mut self, mut query: GraphQuery, remarks: Remarks) -> Result<Graph> {
        query.subject.step = self.step(query.subject.step);
        let (timeline, subject) = (&self.timeline, &query.subject);
        if remarks.is_none() && subject.options.overlay.needs_module() {
            return Err(NoAnswer::NeedsFullEngine);
        }
        let span = (subject.step, subject.options.is_played && subject.sides != Sides::Both);
        let diff = diff(&mut self.diff, timeline, span);
        let code = subject
            .options
            .shows_code
            .then(|| &*self.code.get(&span, || CodeDiff::new(timeline, diff)));
        let annotate = |subject: AnnotationSubject| {
            let annotations = Annotations::of_code(subject, code);
            remarks.into_iter().fold(annotations, |annotations, add| add(annotations, subject))
        };
        let diagram =
            self.diagram.get(subject, || Diagram::annotated(timeline, diff, subject, &annotate));
        Ok(diagram.graph(timeline, diff, &query))
    }

    pub fn export_graph(&mut self, mut export: GraphExport) -> ByteBuf {
        export.subject.step = self.step(export.subject.step);
        let (timeline, diff) = self.diff(export.subject.step);
        export_graph(timeline, diff, &export).into_bytes().into()
    }
}

fn diff<'a>(cache: &'a mut Cached<Span, Diff>, timeline: &Timeline, span: Span) -> &'a Diff {
    cache.get(&span, || if span.1 { Diff::of_module } else { Diff::new }(timeline, span.0))
}

fn span_of(listing: &Listing) -> Span {
    (listing.step, listing.is_played && listing.form == Form::Whole)
}
