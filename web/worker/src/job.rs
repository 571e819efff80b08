//! A job that has been run.

use std::sync::Arc;

use spvlab::flags::Config;
use spvlab::ir::Obstacle;
use spvlab::timeline::Snapshot;
use spvlab::{Input, ReadError, Timeline, Traced, flags, text};
use spvlab_protocol::{
    Diagnostic, Handle, Job, JobResult, Language, PassChoice, PassSummary, Plan, SourcePlace, Step,
    Summary,
};

use crate::views::Views;
use crate::{Clock, NoAnswer, Result};

pub type Lines = Vec<Option<SourcePlace>>;

pub struct TracedJob {
    pub job: Arc<Job>,
    pub input: Input,
    /// For each instruction of the input, its place in the document's own text.
    pub lines: Lines,
    /// The same in a source that the module carries.
    pub embedded_lines: Lines,
    pub config: Config,
    pub summary: Summary,
    pub output: Vec<u32>,
    pub views: Views,
}

impl TracedJob {
    /// For a pipeline that has only our passes.
    pub fn new(job: Arc<Job>, input: Input, lines: Lines, clock: Clock) -> Result<TracedJob> {
        TracedJob::by(job, input, lines, |input, config| {
            spvlab::trace(input, &config.pipeline, clock).map_err(unplaced)
        })
    }

    pub fn by(
        job: Arc<Job>,
        input: Input,
        lines: Lines,
        trace: impl FnOnce(&Input, &Config) -> Result<Traced>,
    ) -> Result<TracedJob> {
        let (config, skipped) = Config::from_plan(&with_target(&job));
        let traced = trace(&input, &config)?;
        let mut run = TracedJob::of(job, input, lines, config, traced);
        run.summary.skipped =
            skipped.iter().map(|(index, why)| (*index, why.to_string())).collect();
        Ok(run)
    }

    pub fn of(
        job: Arc<Job>,
        input: Input,
        lines: Lines,
        config: Config,
        traced: Traced,
    ) -> TracedJob {
        let Traced { timeline, output, times, obstacle } = traced;
        let pass = |(index, &milliseconds): (usize, &f64)| {
            let step = Step::Pass(index);
            let [before, after] = [timeline.before(step), timeline.after(step)]
                .map(|it| it.size().instructions as isize);
            let (changed, rewrites) = (timeline.changed(index), timeline.rewrites(index));
            PassSummary { changed, delta: after - before, rewrites, milliseconds }
        };
        let summary = Summary {
            input: timeline.before(Step::Output).size(),
            output: timeline.after(Step::Output).size(),
            digest: spvlab::digest_words(&output).unwrap_or_default(),
            flags: flags::to_line(&job.plan),
            passes: times.iter().enumerate().map(pass).collect(),
            has_debug_code: timeline.before(Step::Output).has_debug_code(),
            ..Summary::default()
        };
        let (views, embedded_lines) = (Views::new(timeline, None), Lines::new());
        let mut run =
            TracedJob { job, input, lines, embedded_lines, config, summary, output, views };
        run.summary.obstacle = obstacle.map(|obstacle| match run.config.pipeline.obligatory_pass() {
            Some(pass) => format!(
                "{}. So `{}` has not been carried out, and a download holds all that the input does",
                run.describe(obstacle),
                pass.name
            ),
            None => run.describe(obstacle),
        });
        run
    }

    pub fn passes(&self) -> &[PassChoice] {
        self.summary.passes_for(&self.job.plan)
    }

    pub fn timeline(&self) -> &Timeline {
        &self.views.timeline
    }

    pub fn after(&self, step: Step) -> &Snapshot {
        self.timeline().after(step)
    }

    /// The binaries before and after one rewrite of a step, if one is wanted and the step has any.
    pub fn rewrite_words(&self, step: Step, rewrite: Option<usize>) -> Option<[Vec<u32>; 2]> {
        let Step::Pass(pass) = step else { return None };
        self.timeline().rewrite_words(&self.config.pipeline, pass, rewrite?)
    }

    /// Those of an instruction of the input. One in the document's own text comes first.
    pub fn places(&self, inst: Handle) -> impl Iterator<Item = SourcePlace> {
        let place = move |lines: &Lines| *lines.get(inst.checked_sub(1)? as usize)?;
        [&self.lines, &self.embedded_lines].into_iter().filter_map(place)
    }

    /// The line that any instruction came from: in its source if it has one, and else in the assembly.
    pub fn source_place(&self, inst: Handle) -> Option<SourcePlace> {
        let has_embedded = !self.embedded_lines.is_empty();
        self.places(self.timeline().origin(inst)?).find(|place| !has_embedded || place.file > 0)
    }

    /// An obstacle speaks of numbers, where the visitor knows names and lines.
    fn describe(&self, obstacle: Obstacle) -> String {
        let name = |id| self.timeline().printer(self.after(Step::Output)).name(id);
        match obstacle {
            Obstacle::Undefined { id }
            | Obstacle::DefinedTwice { id }
            | Obstacle::BeyondBound { id } => {
                obstacle.to_string().replace(&format!("%{id}"), &name(id))
            }
            Obstacle::Malformed { inst, problem, .. }
                if let Some(SourcePlace { line, .. }) =
                    self.places(inst.index() as Handle).next() =>
            {
                format!("the instruction on line {line} {problem}")
            }
            _ => obstacle.to_string(),
        }
    }
}

/// The job's plan. What glslang has compiled for Vulkan is held to its rules, unless the plan names others.
pub fn with_target(job: &Job) -> Plan {
    let mut plan = job.plan.clone();
    let is_named = plan.options.iter().any(|option| option.starts_with("target-env="));
    if let Some(binary) = job
        .compiled
        .as_ref()
        .filter(|_| !is_named && job.language.is_some_and(Language::has_stages))
    {
        // This byte is the minor version of SPIR-V.
        let vulkan = match binary.get(5) {
            Some(6..) => 3,
            Some(4..) => 2,
            _ => 1,
        };
        plan.options.push(format!("target-env=vulkan1.{vulkan}"));
    }
    plan
}

pub fn lines_of(input: &Input) -> Lines {
    let spans = input.source.iter().flat_map(|source| &source.spans);
    spans.map(|span| Some(SourcePlace { file: 0, line: span.line as usize })).collect()
}

pub fn rejection(error: ReadError) -> NoAnswer {
    match error {
        ReadError::Text { diagnostics, .. } => NoAnswer::NotRun(
            JobResult::Rejected(diagnostics.iter().map(diagnostic).collect()).into(),
        ),
        other => unplaced(other),
    }
}

pub fn diagnostic(error: &text::Diagnostic) -> Diagnostic {
    let hint = error.suggestion.iter().map(|suggestion| format!("; did you mean `{suggestion}`?"));
    Diagnostic {
        file: 0,
        line: error.line as usize,
        column: error.column as usize,
        length: Some(error.length as usize),
        message: [error.message.clone()].into_iter().chain(hint).collect(),
    }
}

/// An error about the text as a whole is shown on its first line.
pub fn unplaced(error: impl ToString) -> NoAnswer {
    let error = Diagnostic::at_line(1, error.to_string());
    NoAnswer::NotRun(JobResult::Rejected(vec![error]).into())
}
