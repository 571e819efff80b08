//! The visitor's work beside what they have pinned.

use spvlab::ir::Module;
use spvlab::protocol::{Comparison, Finding, Job, Outcome, Parting, Pinned, Step};
use spvlab::run::{Baseline, Effort, Verdict};
use spvlab::{Input, digest_words};

use super::{Result, findings, sources};
use crate::run::Run;
use crate::views::Views;

/// What a run is compared with. It is the same for each of the run's steps.
pub struct Rival {
    run: Run,
    parting: Option<Parting>,
}

impl Rival {
    /// Gives nothing if the pinned text is not a module.
    pub fn new(ours: &Run, pinned: &Pinned) -> Option<Rival> {
        let plan = pinned.plan.clone();
        let job = match pinned.source.clone() {
            Some(source) => Job { source, language: None, compiled: None, plan },
            None => Job { plan, ..ours.job.clone() },
        };
        let run = sources::run(job, || 0.0).ok()?;
        Some(Rival { parting: parting(&run, ours), run })
    }

    pub fn compare(&self, ours: &Run, step: Step) -> Result<(Views, Comparison)> {
        let (old, new) = (module_after(&self.run, Step::Output), module_after(ours, step));
        let comparison = Comparison {
            pinned: self.run.summary.output,
            current: ours.after(step).size(),
            flags: self.run.summary.flags.clone(),
            is_same: self.run.summary.digest == digest_words(&new.words)?,
            parting: self.parting.clone(),
        };
        Ok((Views::new(spvlab::compare(&old, &new)?.timeline, Some(Step::Output)), comparison))
    }

    pub fn check(&self, ours: &Run, step: Step) -> Result<Finding> {
        let (old, new) = (Module::from_words(&self.run.output)?, ours.after(step).to_module()?);
        let specializes = [&self.run, ours].iter().all(|run| run.pipeline.keeps_specialization());
        let effort = Effort { specializes, ..Effort::default() };
        let verdict = Baseline::new(&old, effort).check(&new);
        let finding = findings::plain(&verdict);
        let has_other_values =
            |verdict| matches!(verdict, Verdict::Different(it) if !it.becomes_undefined());
        Ok(match verdict {
            // Neither is the other's original, and each may give a value to what that left undefined.
            Verdict::Different(difference)
                if difference.becomes_undefined()
                    && !has_other_values(Baseline::new(&new, effort).check(&old)) =>
            {
                let summary = format!(
                    "The pinned module defines more, which is no fault unless the original does too: {difference}"
                );
                Finding { outcome: Outcome::Inconclusive, summary, ..finding }
            }
            _ => finding,
        })
    }
}

fn module_after(run: &Run, step: Step) -> Input {
    let snapshot = run.after(step);
    Input {
        words: snapshot.to_words(),
        names: run.timeline().names(snapshot).clone(),
        source: None,
    }
}

fn parting(pinned: &Run, current: &Run) -> Option<Parting> {
    let state = |run: &Run, step| digest_words(&run.after(step).to_words());
    if state(pinned, Step::Input) != state(current, Step::Input) {
        return None;
    }
    let [mut theirs, mut ours] = [pinned, current].map(|run| {
        run.timeline().passes(Step::Output).filter(|&index| run.timeline().changed(index))
    });
    let mut agreed = Step::Input;
    loop {
        match (theirs.next(), ours.next()) {
            (None, None) => return None,
            (Some(their), Some(our))
                if state(pinned, Step::Pass(their)) == state(current, Step::Pass(our)) =>
            {
                agreed = Step::Pass(our);
            }
            (their, our) => {
                let pinned = their.map(|index| pinned.passes()[index].name.clone());
                return Some(Parting { agreed, pinned, current: our });
            }
        }
    }
}
