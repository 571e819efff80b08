//! One run of a pipeline, and the views that were last made of it.

use spvlab::grammar::{BinaryError, bytes_from_words};
use spvlab::ir::Obstacle;
use spvlab::passes::Pipeline;
use spvlab::protocol::{Detail, Diagnostic, Format, Graph, GraphQuery, Handle, Job, Listing};
use spvlab::protocol::{GraphExport, PassSummary, Response, Rows, RowsQuery, Step, Summary};
use spvlab::text::{self, DisassembleOptions, Names, disassemble};
use spvlab::{Diff, Input, Outline, ReadError, Source, Traced};

use crate::Clock;
use crate::cached::Cached;
use crate::catalog::pipeline;
use crate::graphs::Graphs;

pub struct Run {
    pub traced: Traced,
    pub source: Option<Source>,
    pub pipeline: Pipeline,
    pub names: Names,
    skipped: Vec<(usize, String)>,
    // Scrolling and panning ask for the same step again and again.
    diff: Cached<Step, Diff>,
    outline: Cached<Listing, Outline>,
    graphs: Graphs,
}

/// Keeps the old run if the job's source has errors.
pub fn replace_run(run: &mut Option<Run>, job: &Job, clock: Clock) -> Response {
    match Run::new(job, clock) {
        Ok(new) => Response::Ran(run.insert(new).summary()),
        Err(errors) => Response::Rejected(errors),
    }
}

impl Run {
    fn new(job: &Job, clock: Clock) -> Result<Run, Vec<Diagnostic>> {
        let input = Input::from_text(job.source.to_string(), &Input::KEEP_IDS).map_err(
            |error| match error {
                ReadError::Text { diagnostics, .. } => diagnostics.iter().map(diagnostic).collect(),
                other => unplaced(other),
            },
        )?;
        let (pipeline, skipped) = pipeline(&job.passes);
        let traced = spvlab::trace(&input, &pipeline, clock).map_err(unplaced)?;
        let Input { names, source, .. } = input;
        Ok(Run { source, pipeline, skipped, ..Run::of(traced, names) })
    }

    /// Views of a timeline that no source or pipeline stands behind.
    pub fn of(traced: Traced, names: Names) -> Run {
        Run {
            traced,
            source: None,
            pipeline: Pipeline::default(),
            names,
            skipped: Vec::new(),
            diff: Cached::default(),
            outline: Cached::default(),
            graphs: Graphs::default(),
        }
    }

    fn summary(&self) -> Summary {
        let timeline = &self.traced.timeline;
        let pass = |(index, &milliseconds): (usize, &f64)| {
            let step = Step::Pass(index);
            let [before, after] = [timeline.before(step), timeline.after(step)]
                .map(|it| it.size().instructions as isize);
            PassSummary { changed: timeline.changed(index), delta: after - before, milliseconds }
        };
        Summary {
            input: timeline.before(Step::Output).size(),
            output: timeline.after(Step::Output).size(),
            passes: self.traced.times.iter().enumerate().map(pass).collect(),
            skipped: self.skipped.clone(),
            obstacle: self.traced.obstacle.map(|obstacle| self.describe(obstacle)),
        }
    }

    /// An obstacle speaks of numbers, where the visitor knows names and lines.
    fn describe(&self, obstacle: Obstacle) -> String {
        let timeline = &self.traced.timeline;
        let name = |id| timeline.printer(timeline.after(Step::Output)).name(id);
        match obstacle {
            Obstacle::Undefined { id }
            | Obstacle::DefinedTwice { id }
            | Obstacle::BeyondBound { id } => {
                obstacle.to_string().replace(&format!("%{id}"), &name(id))
            }
            Obstacle::Malformed { inst, problem, .. }
                if let Some(line) = self.source_line(inst.index() as Handle) =>
            {
                format!("the instruction on line {line} {problem}")
            }
            _ => obstacle.to_string(),
        }
    }

    pub fn rows(&mut self, query: RowsQuery) -> Rows {
        let (timeline, step) = (&self.traced.timeline, query.listing.step);
        let diff = self.diff.get(&step, || Diff::new(timeline, step));
        let outline = self.outline.get(&query.listing, || diff.outline(timeline, &query.listing));
        diff.rows(timeline, outline, query.range, query.around)
    }

    pub fn graph(&mut self, query: &GraphQuery) -> Graph {
        let (timeline, step) = (&self.traced.timeline, query.subject.step);
        let diff = self.diff.get(&step, || Diff::new(timeline, step));
        self.graphs.graph(timeline, diff, query)
    }

    pub fn export_graph(&mut self, export: &GraphExport) -> Vec<u8> {
        let (timeline, step) = (&self.traced.timeline, export.subject.step);
        let diff = self.diff.get(&step, || Diff::new(timeline, step));
        self.graphs.export(timeline, diff, export).into()
    }

    pub fn detail(&mut self, step: Step, inst: Handle) -> Option<Detail> {
        let timeline = &self.traced.timeline;
        let detail = self.diff.get(&step, || Diff::new(timeline, step)).detail(timeline, inst)?;
        Some(Detail { source_line: self.source_line(inst), ..detail })
    }

    pub fn source_line(&self, inst: Handle) -> Option<usize> {
        let span = self.source.as_ref()?.spans.get(inst.checked_sub(1)? as usize)?;
        Some(span.line as usize)
    }

    pub fn export(&self, format: Format) -> Result<Vec<u8>, BinaryError> {
        let Traced { output: words, timeline, .. } = &self.traced;
        let names = timeline.names(timeline.after(Step::Output));
        Ok(match format {
            Format::Binary => bytes_from_words(words),
            Format::Text => disassemble(words, names, &DisassembleOptions::default())?.into(),
        })
    }
}

pub fn diagnostic(error: &text::Diagnostic) -> Diagnostic {
    let hint = error.suggestion.iter().map(|suggestion| format!("; did you mean `{suggestion}`?"));
    Diagnostic {
        line: error.line as usize,
        column: error.column as usize,
        length: Some(error.length as usize),
        message: [error.message.clone()].into_iter().chain(hint).collect(),
    }
}

/// An error about the text as a whole is shown on its first line.
fn unplaced(error: impl ToString) -> Vec<Diagnostic> {
    vec![Diagnostic { line: 1, column: 1, length: None, message: error.to_string() }]
}
