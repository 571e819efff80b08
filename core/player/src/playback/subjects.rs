//! The analyses that a run of a pipeline offers, and what is said of each before it starts.

use spvlab_passes::Pipeline;
use spvlab_passes::recorder::Algorithm;
use spvlab_timeline::{Step, Timeline};

use crate::{Analysis, Frame};

/// An analysis, and the step that it is of. Dominance is that of the module which a pass is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subject {
    pub step: Step,
    pub(super) topic: Topic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Dominators,
    Frontiers,
    Pass(Algorithm),
}

impl Subject {
    pub fn new(
        timeline: &Timeline,
        pipeline: &Pipeline,
        step: Step,
        analysis: Analysis,
    ) -> Subject {
        let own = match step {
            Step::Pass(index) if !timeline.is_foreign() => {
                pipeline.steps.get(index).filter(|it| it.enabled).and_then(|it| it.pass.algorithm)
            }
            _ => None,
        };
        let topic = match analysis {
            Analysis::Dominators => Topic::Dominators,
            Analysis::Frontiers => Topic::Frontiers,
            Analysis::OfPass => own.map_or(Topic::Dominators, Topic::Pass),
        };
        Subject { step, topic }
    }

    pub fn analysis(self) -> Analysis {
        match self.topic {
            Topic::Dominators => Analysis::Dominators,
            Topic::Frontiers => Analysis::Frontiers,
            Topic::Pass(_) => Analysis::OfPass,
        }
    }

    /// The dominance of this step, and each pass that records. Of those that changed nothing, only
    /// this one is listed, and the first of an algorithm that never did.
    pub fn choices(self, timeline: &Timeline, pipeline: &Pipeline) -> Vec<Subject> {
        let of_pass = |pass| {
            (
                Subject::new(timeline, pipeline, Step::Pass(pass), Analysis::OfPass),
                timeline.changed(pass),
            )
        };
        let passes = timeline.passes(Step::Output).map(of_pass);
        let passes = Vec::from_iter(passes.filter(|it| matches!(it.0.topic, Topic::Pass(_))));
        let is_listed = |&&(subject, has_changed): &&(Subject, bool)| {
            let mut alike = passes.iter().filter(|it| it.0.topic == subject.topic);
            let stands_in =
                alike.clone().all(|it| !it.1) && alike.next().is_some_and(|it| it.0 == subject);
            has_changed || subject.step == self.step || stands_in
        };
        let own = [Topic::Dominators, Topic::Frontiers].map(|topic| Subject { topic, ..self });
        own.into_iter().chain(passes.iter().filter(is_listed).map(|it| it.0)).collect()
    }

    /// Lists the [choices](Subject::choices) in a frame of this subject.
    pub fn offer(self, timeline: &Timeline, pipeline: &Pipeline, frame: Frame) -> Frame {
        let title = |subject: &Subject| match (subject.topic, subject.step) {
            (Topic::Pass(_), Step::Pass(index)) => {
                let name = pipeline.steps[index].pass.name;
                format!("{} (pass {}, {name})", subject.topic.title(), index + 1)
            }
            _ => subject.topic.title().to_owned(),
        };
        let choices = self.choices(timeline, pipeline);
        let analysis = choices.iter().position(|&it| it == self).unwrap_or(0);
        Frame { analyses: choices.iter().map(title).collect(), analysis, ..frame }
    }
}

impl Topic {
    fn title(self) -> &'static str {
        match self {
            Topic::Dominators => "Dominators",
            Topic::Frontiers => "Dominance frontiers",
            Topic::Pass(Algorithm::PhiPlacement) => "Phi placement and renaming",
            Topic::Pass(Algorithm::ConstantPropagation) => "Constant propagation",
            Topic::Pass(Algorithm::Liveness) => "Liveness",
            Topic::Pass(Algorithm::StoreCache) => "Store cache",
            Topic::Pass(Algorithm::ValueNumbering) => "Value numbering",
        }
    }

    pub fn introduction(self) -> &'static str {
        match self {
            Topic::Dominators => {
                "A block dominates those that no path reaches without it. Block by block, the \
                 nearest such one, the idom, is found from those of the predecessors."
            }
            Topic::Frontiers => {
                "A block's frontier is where paths through it meet paths around it. Each join is \
                 listed from its predecessors up to its idom. A block in a loop leaves what lies \
                 beyond the loop to its header."
            }
            Topic::Pass(Algorithm::PhiPlacement) => {
                "One variable at a time, the pass finds the joins where its stores meet, gives each \
                 load the value that reaches it, and makes a phi at each join that a load needs."
            }
            Topic::Pass(Algorithm::ConstantPropagation) => {
                "Each value starts as unseen, and each edge as never taken. A value can only move \
                 down the lattice: to one constant, and then to varying."
            }
            Topic::Pass(Algorithm::Liveness) => {
                "Everything starts as dead. What has a visible effect is marked live, and then all \
                 that a live instruction needs, until the worklist is empty."
            }
            Topic::Pass(Algorithm::StoreCache) => {
                "The pass walks down the dominator tree. It remembers what each place holds, forgets \
                 what may be overwritten, and answers loads from the rest."
            }
            Topic::Pass(Algorithm::ValueNumbering) => {
                "The pass walks down the dominator tree with a table of computations. One that is in \
                 the table already, and has surely run, need not be made again."
            }
        }
    }
}
