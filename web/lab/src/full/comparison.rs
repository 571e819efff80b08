//! The visitor's work beside what they have pinned.

use spvlab::Input;
use spvlab::ir::Module;
use spvlab::protocol::{Comparison, Finding, Job, Parting, Pinned, Step};
use spvlab::run::{Baseline, Effort};

use super::{Result, findings, sources};
use crate::run::{Run, digest};
use crate::views::Views;

pub fn compare(run: &Run, pinned: &Pinned, step: Step) -> Result<(Views, Comparison)> {
    let other = run_pinned(run, pinned)?;
    let (old, new) = (module_after(&other, Step::Output), module_after(run, step));
    let comparison = Comparison {
        pinned: other.summary.output,
        current: run.after(step).size(),
        flags: other.summary.flags.clone(),
        is_same: other.summary.digest == digest(&new.words),
        parting: parting(&other, run),
    };
    Ok((Views::new(spvlab::compare(&old, &new)?.timeline, Some(Step::Output)), comparison))
}

pub fn check(run: &Run, pinned: &Pinned, step: Step) -> Result<Finding> {
    let other = run_pinned(run, pinned)?;
    let (old, new) = (Module::from_words(&other.output)?, run.after(step).to_module()?);
    let specializes = other.pipeline.keeps_specialization() && run.pipeline.keeps_specialization();
    let verdict = Baseline::new(&old, Effort { specializes, ..Effort::default() }).check(&new);
    Ok(findings::plain(&verdict))
}

fn run_pinned(run: &Run, Pinned { source, plan, .. }: &Pinned) -> Result<Run> {
    let job = match source.clone() {
        Some(source) => Job { source, language: None, compiled: None, plan: plan.clone() },
        None => Job { plan: plan.clone(), ..run.job.clone() },
    };
    Ok(sources::run(job, || 0.0).map_err(|_| "the pinned text is not a module")?)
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
    let state = |run: &Run, step| digest(&run.after(step).to_words());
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
