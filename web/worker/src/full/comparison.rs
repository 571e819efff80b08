//! The visitor's work beside what they have pinned.

use spvlab::digest_words;
use spvlab_protocol::wire::Basis;
use spvlab_protocol::{
    Comparison, Finding, Job, Parting, Pictures, Pinned, Step, Stop, TimelineKind,
};

use super::cost::cost_of;
use super::pictures::{Named, draw_versions, fragment_shader};
use super::{FullEngine, findings, sources};
use crate::job::TracedJob;
use crate::views::Views;
use crate::{Clock, NoAnswer, Result};

/// What a run is compared with. It is the same for each of the run's steps.
pub struct PinnedRun {
    run: TracedJob,
    parting: Option<Parting>,
}

impl PinnedRun {
    pub fn new(ours: &TracedJob, pinned: &Pinned, clock: Clock) -> Result<PinnedRun> {
        let plan = pinned.plan.clone();
        let job = match pinned.source.clone() {
            Some(source) => Job { source, language: None, compiled: None, plan },
            None => Job { plan, ..Job::clone(&ours.job) },
        };
        let run = sources::trace(job.into(), clock).map_err(|cause| match cause {
            NoAnswer::Refused(_) => cause,
            _ => "the pinned text is not a module".into(),
        })?;
        if let Some(Stop { pass, verb, message, .. }) = &run.summary.stop {
            let flag = run.passes()[*pass].flag();
            return Err(format!("the pinned spirv-opt {verb} in `{flag}`: {message}").into());
        }
        Ok(PinnedRun { parting: parting(&run, ours), run })
    }

    pub fn compare(&self, ours: &TracedJob, step: Step) -> Result<(Views, Option<Comparison>)> {
        let (old, new) =
            (self.run.timeline().to_input(Step::Output), ours.timeline().to_input(step));
        let timeline = spvlab::compare(&old, &new)?.timeline;
        let comparison = Comparison {
            pinned: self.run.summary.output,
            current: ours.after(step).size(),
            milliseconds: [time(&self.run, Step::Output), time(ours, step)],
            costs: cost_of(self.run.after(Step::Output))
                .zip(cost_of(ours.after(step)))
                .map(Into::into),
            can_draw: self.fragment_shaders(ours, step).is_some(),
            flags: self.run.summary.flags.clone(),
            is_same: !timeline.changed(0),
            versions: self.versions(ours, step),
            parting: self.parting.clone(),
        };
        Ok((Views::new(timeline, Some(Step::Output)), Some(comparison)))
    }

    /// Says so if they differ.
    pub fn versions(&self, ours: &TracedJob, step: Step) -> Option<String> {
        let versions = [self.run.after(Step::Output).version(), ours.after(step).version()];
        let guess = |run: &TracedJob| match run.summary.imported {
            Some(_) => " at a guess, since a log states none",
            None => "",
        };
        let ([theirs, yours], [their_guess, your_guess]) = (versions, [&self.run, ours].map(guess));
        (theirs != yours).then(|| {
            format!("The versions differ. Pinned: SPIR-V {theirs}{their_guess}. Yours: SPIR-V {yours}{your_guess}.")
        })
    }

    /// The module that is compared with.
    pub fn run(&self) -> &TracedJob {
        &self.run
    }

    pub fn check(&self, ours: &TracedJob, step: Step) -> Result<Finding> {
        let behaviour = findings::review(ours).compare(step, &findings::review(&self.run))?;
        Ok(findings::describe(ours, step, behaviour))
    }

    pub fn draw(&self, ours: &TracedJob, step: Step, inputs: Option<&str>) -> Result<Pictures> {
        let (old, new) = self.fragment_shaders(ours, step).ok_or("one is no fragment shader")?;
        Ok(draw_versions([&old, &new], inputs)?)
    }

    fn fragment_shaders<'a>(
        &'a self,
        ours: &'a TracedJob,
        step: Step,
    ) -> Option<(Named<'a>, Named<'a>)> {
        Some((fragment_shader(&self.run, Step::Output)?, fragment_shader(ours, step)?))
    }
}

impl FullEngine {
    /// `answer` gets what is pinned, and the visitor's run and step.
    pub(super) fn with_pinned<T>(
        &mut self,
        basis: &Basis,
        answer: impl FnOnce(&PinnedRun, &TracedJob, Step) -> T,
    ) -> Result<T> {
        let Some(TimelineKind::Comparison(pinned, step)) = basis.timeline.value.as_deref() else {
            return Err("nothing is being compared".into());
        };
        let (run, key) = (self.first.traced(basis)?, (basis.job.number, pinned.clone()));
        Ok(answer(self.pinned.try_get(&key, || PinnedRun::new(run, pinned, || 0.0))?, run, *step))
    }
}

/// That of the passes up to a step.
fn time(run: &TracedJob, step: Step) -> f64 {
    run.summary.passes[..run.timeline().passes(step).end].iter().map(|it| it.milliseconds).sum()
}

fn parting(pinned: &TracedJob, current: &TracedJob) -> Option<Parting> {
    // A digest leaves the header out.
    let state = |run: &TracedJob, step| {
        let snapshot = run.after(step);
        (snapshot.version(), digest_words(&snapshot.to_words()))
    };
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
                let pinned = their.map(|index| pinned.passes()[index].label().to_owned());
                return Some(Parting { agreed, pinned, current: our });
            }
        }
    }
}
