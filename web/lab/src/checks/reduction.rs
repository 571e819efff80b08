//! Drives a reduction in slices of time, so that the page can show it and stop it.

use std::error::Error;

use spvlab::grammar::{bytes_from_words, words_from_bytes};
use spvlab::ir::Module;
use spvlab::passes::Step;
use spvlab::protocol::{Goal, Job, PassChoice, Progress, Replay, Stage};
use spvlab::reduce::{Case, Condition, Interest, Move, Pattern, Search, Settings};
use spvlab::text::{DisassembleOptions, Names, disassemble};
use spvlab::{Input, Timeline, Traced};

use crate::Clock;
use crate::catalog::pipeline;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SLICE_MILLISECONDS: f64 = 80.0;

pub struct Reduction {
    search: Search,
    interest: Interest,
    names: Names,
    /// The visitor's passes, if the goal has nothing to do with them and so leaves them be.
    bystanders: Option<Vec<PassChoice>>,
    /// The stages that the page has not been told of.
    news: Vec<Stage>,
}

impl Reduction {
    pub fn new(job: &Job, goal: &Goal) -> Result<Reduction> {
        let Input { words, names, .. } =
            Input::from_text(job.source.to_string(), &Input::KEEP_IDS)?;
        let settings = Settings { allows_undefined: goal.allows_undefined, ..Settings::default() };
        let conditions = conditions(goal, &words, &names, &settings)?;
        let needs_passes = conditions.iter().any(Condition::needs_pipeline);
        let (pipeline, _) = pipeline(if needs_passes { &job.passes } else { &[] });

        let search = Search::new(Case { words, pipeline }, &settings)?;
        let interest = Interest::new(conditions, search.best(), &names, &settings)
            .map_err(|why| format!("the input does not pass the test: {why}"))?;
        let bystanders = (!needs_passes).then(|| job.passes.clone());
        let mut reduction = Reduction { search, interest, names, bystanders, news: Vec::new() };
        reduction.note(None);
        Ok(reduction)
    }

    pub fn advance(&mut self, clock: Clock) -> Result<Progress> {
        let (end, mut is_done) = (clock() + SLICE_MILLISECONDS, false);
        // The input is reported at once, so that there is something to look at.
        let is_first = !self.news.is_empty();
        while !is_first && !is_done && clock() < end {
            let candidates = self.search.candidates(1).iter();
            let verdicts: Vec<_> = candidates.map(|case| self.interest.holds(case)).collect();
            is_done = verdicts.is_empty();
            if self.search.report(&verdicts) {
                self.note(self.search.accepted().last().map(|accepted| accepted.made));
            }
        }
        let text =
            || disassemble(&self.search.best().words, &self.names, &DisassembleOptions::default());
        let source = (!self.news.is_empty()).then(text).transpose()?;
        Ok(Progress {
            stages: std::mem::take(&mut self.news),
            source,
            tests: self.search.tests(),
            is_done,
        })
    }

    fn note(&mut self, made: Option<Move>) {
        let best = self.search.best();
        let choice = |step: &Step| PassChoice { name: step.to_string(), enabled: true };
        let passes = || best.pipeline.steps.iter().map(choice).collect();
        self.news.push(Stage {
            name: made.map_or("Input", |made| made.name()).to_owned(),
            summary: made.map_or("", |made| made.summary()).to_owned(),
            step: made.map(|made| [made.stage, made.start, made.count]),
            tests: self.search.tests(),
            instructions: self.search.size().instructions,
            binary: bytes_from_words(&best.words).into(),
            passes: self.bystanders.clone().unwrap_or_else(passes),
        });
    }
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
    conditions.extend(goal.changes_behaviour.then_some(Condition::Miscompiles));
    if goal.stays_invalid {
        let same = Condition::same_error(input, names, settings);
        conditions.push(same.ok_or("the input is valid")?);
    }
    if conditions.is_empty() { Err("choose what must stay true".into()) } else { Ok(conditions) }
}

/// A timeline whose only pass is the step, if there is one.
pub fn replay(Replay { from, step }: &Replay, names: &Names) -> Result<Traced> {
    let words = words_from_bytes(&from.binary)?;
    let Some([stage, start, count]) = *step else {
        let timeline = Timeline::new(&Module::from_words(&words)?, names);
        return Ok(Traced { timeline, output: words, times: Vec::new(), obstacle: None });
    };
    let case = Case { words, pipeline: pipeline(&from.passes).0 };
    let replayed = Move { stage, start, count }.replay(case, &Settings::default());
    let replayed = replayed.ok_or("this step does not fit its module")?;
    let mut timeline = Timeline::new(&replayed.before, names);
    timeline.record(&replayed.after, replayed.trace);
    Ok(Traced { timeline, output: replayed.after.to_words(), times: vec![0.0], obstacle: None })
}
