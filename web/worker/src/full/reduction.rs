//! Drives a reduction in slices of time, so that the page can show it and stop it.

use std::sync::Arc;

use spvlab::grammar::{bytes_from_words, words_from_bytes};
use spvlab::ir::Module;
use spvlab::passes::spirv_opt::flags_of;
use spvlab::reduce::{Case, Condition, Interest, Move, Pattern, Search, Settings};
use spvlab::text::{DisassembleOptions, Names, disassemble};
use spvlab::{Input, Timeline, flags};
use spvlab_protocol::wire::Basis;
use spvlab_protocol::{Checkpoint, Goal, Job, PassChoice, Progress, Replay};
use spvlab_protocol::{Plan, Step};

use super::inputs::from_json;
use super::spirv_tools::SpirvTools;
use super::{FullEngine, sources};
use crate::job::with_target;
use crate::views::Views;
use crate::{Clock, Result};

const SLICE_MILLISECONDS: f64 = 80.0;

pub struct Reduction {
    search: Search,
    interest: Interest,
    names: Names,
    options: Vec<String>,
    checkpoints: Vec<Arc<Checkpoint>>,
}

impl FullEngine {
    /// The search is deterministic, so an engine that starts it afresh comes to the same checkpoints.
    pub(super) fn reduce(
        &mut self,
        basis: &Basis,
        goal: Goal,
        passes: usize,
        known: usize,
    ) -> Result<Progress> {
        let job = basis.job.value.as_deref().ok_or("the query needs a job")?;
        let key = (basis.job.number, goal, passes);
        let reduction =
            self.reduction.try_get(&key, || Reduction::new(job.clone(), &key.1, passes))?;
        reduction.advance(known, self.first.clock)
    }
}

impl Reduction {
    fn new(mut job: Job, goal: &Goal, passes: usize) -> Result<Reduction> {
        job.plan = with_target(&job);
        job.plan.passes.truncate(passes);
        let without_passes = Job { plan: Plan::default(), ..job.clone() };
        let Input { words, names, .. } = sources::trace(without_passes.into(), || 0.0)?.input;
        let settings = Settings { allows_undefined: goal.allows_undefined, ..settings(&job.plan) };
        let conditions = conditions(goal, &words, &names, &settings)?;
        let needs_passes = conditions.iter().any(Condition::needs_pipeline);
        let (config, _) = flags::Config::from_plan(&job.plan);
        let tool = Arc::new(SpirvTools::for_pipeline(&config, &words));
        let mut pipeline = config.pipeline;
        pipeline.steps.retain(|_| needs_passes);
        let options = job.plan.options;

        let search = Search::new(Case { words, pipeline }, &settings)?;
        let interest =
            Interest::with_tool(Some(tool), conditions, search.best(), &names, &settings)
                .map_err(|why| format!("the input does not pass the test: {why}"))?;
        let mut reduction = Reduction { search, interest, names, options, checkpoints: Vec::new() };
        reduction.note("Input", "", None);
        let input = reduction.search.best();
        let has_theirs =
            input.pipeline.steps.len() > 1 && !flags_of(&input.pipeline.steps).is_empty();
        if let Some(alone) = has_theirs.then(|| reduction.interest.isolate(input)).flatten() {
            reduction.search = Search::new(alone, &settings)?;
            let summary =
                "Keeps the first pass that shows it alone, and the module that this pass gets.";
            reduction.note("isolate-pass", summary, None);
        }
        Ok(reduction)
    }

    fn advance(&mut self, known: usize, clock: Clock) -> Result<Progress> {
        let (end, mut is_done) = (clock() + SLICE_MILLISECONDS, false);
        // The input is reported at once, so that there is something to look at.
        while known > 0 && !is_done && clock() < end {
            let candidates = self.search.candidates(1).iter();
            let verdicts: Vec<_> = candidates.map(|case| self.interest.holds(case)).collect();
            is_done = verdicts.is_empty();
            if self.search.report(&verdicts)
                && let Some(made) = self.search.accepted().last().map(|accepted| accepted.made)
            {
                self.note(made.name(), made.summary(), Some(made));
            }
        }
        let text =
            || disassemble(&self.search.best().words, &self.names, &DisassembleOptions::default());
        let checkpoints = self.checkpoints.get(known..).unwrap_or_default().to_vec();
        let source = (!checkpoints.is_empty()).then(text).transpose()?.map(Arc::from);
        Ok(Progress { checkpoints, source, tests: self.search.tests(), is_done })
    }

    fn note(&mut self, name: &str, summary: &str, made: Option<Move>) {
        let best = self.search.best();
        let (passes, options) = (PassChoice::all_of(&best.pipeline), self.options.clone());
        self.checkpoints.push(Arc::new(Checkpoint {
            name: name.to_owned(),
            summary: summary.to_owned(),
            step: made.map(|made| [made.stage, made.start, made.count]),
            tests: self.search.tests(),
            instructions: self.search.size().instructions,
            binary: bytes_from_words(&best.words).into(),
            plan: Plan { passes, options },
        }));
    }
}

fn settings(plan: &Plan) -> Settings {
    Settings { validation: flags::Config::from_plan(plan).0.rules, ..Settings::default() }
}

fn conditions(
    goal: &Goal,
    input: &[u32],
    names: &Names,
    settings: &Settings,
) -> Result<Vec<Condition>> {
    let pattern = |text: &str| (!text.is_empty()).then(|| Pattern::new(text)).transpose();
    let mut conditions = Vec::from_iter(pattern(&goal.input)?.map(Condition::Matches));
    conditions.extend(pattern(&goal.output)?.map(Condition::OutputMatches));
    conditions.extend(pattern(&goal.error)?.map(Condition::Reports));
    conditions
        .extend((!goal.rule.is_empty()).then(|| Condition::Fires(goal.rule.trim().to_owned())));
    conditions.extend(goal.makes_invalid.then_some(Condition::Invalidates));
    conditions.extend(goal.crashes.then_some(Condition::Crashes));
    if goal.changes_behaviour {
        conditions.push(match &goal.counterexample {
            Some(json) => Condition::MiscompilesOn(from_json(json)?.into()),
            None => Condition::Miscompiles,
        });
    }
    if goal.stays_invalid {
        let same = Condition::same_error(input, names, settings);
        conditions.push(same.ok_or("the input is valid")?);
    }
    if conditions.is_empty() { Err("choose what must stay true".into()) } else { Ok(conditions) }
}

/// Views of the step or, without one, of the checkpoint alone.
pub fn replay(Replay { from, step }: &Replay, names: &Names) -> Result<Views> {
    let words = words_from_bytes(&from.binary)?;
    let Some([stage, start, count]) = *step else {
        return Ok(Views::new(
            Timeline::new(&Module::from_words(&words)?, names),
            Some(Step::Input),
        ));
    };
    let case = Case { words, pipeline: flags::Config::from_plan(&from.plan).0.pipeline };
    let replayed = Move { stage, start, count }.replay(case, &settings(&from.plan));
    let replayed = replayed.ok_or("this step does not fit its module")?;
    let mut timeline = Timeline::new(&replayed.before, names);
    timeline.record(&replayed.after, replayed.trace);
    Ok(Views::new(timeline, Some(Step::Pass(0))))
}
