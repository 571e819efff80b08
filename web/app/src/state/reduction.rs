//! The Reduce view. A worker of its own searches, and the viewer shows the step that is selected.

use std::sync::Arc;

use spvlab_protocol::{Aspect, Goal, Outcome, Progress, Replay, Request, Response, Session};
use spvlab_protocol::{Plan, Stage, Step, View};

use super::action::Origin;
use super::{State, Verdict, Worker};

#[derive(Debug)]
pub enum ReduceAction {
    /// Opens the view with the first failure as its goal, or closes it.
    Toggle,
    /// Opens the view, and starts at once on a failed check.
    Failure(Step, Aspect),
    SetGoal(Goal),
    Start,
    Stop,
    Show(Shown),
    /// Makes the result the visitor's work.
    Adopt,
}

/// A row of the list of steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shown {
    #[default]
    Input,
    /// The step to the stage with this index.
    Step(usize),
    /// The module of the stage with this index, which was the last when it was chosen.
    Result(usize),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Unstarted,
    Running,
    Stopped,
    Done,
}

#[derive(Default)]
pub struct Reduction {
    pub goal: Goal,
    pub phase: Phase,
    /// Why it could not start, or go on.
    pub problem: Option<String>,
    /// The input, and the case after each accepted step.
    pub stages: Vec<Arc<Stage>>,
    pub tests: usize,
    pub shown: Shown,
    /// The text of the last stage.
    source: Arc<str>,
    /// How many of the pipeline's entries take part.
    passes: usize,
    /// What was on screen before.
    view: View,
}

impl Reduction {
    pub fn rows(&self) -> impl DoubleEndedIterator<Item = Shown> + use<> {
        let ends = self.stages.len().checked_sub(1);
        let steps = (1..self.stages.len()).map(Shown::Step);
        ends.map(|_| Shown::Input).into_iter().chain(steps).chain(ends.map(Shown::Result))
    }

    pub fn is_shown(&self, row: Shown) -> bool {
        matches!((row, self.shown), (Shown::Result(_), Shown::Result(_))) || row == self.shown
    }

    pub fn neighbour(&self, forward: bool) -> Option<Shown> {
        let is_other = |&row: &Shown| !self.is_shown(row);
        match forward {
            true => self.rows().skip_while(is_other).nth(1),
            false => self.rows().rev().skip_while(is_other).nth(1),
        }
    }

    pub(super) fn replay(&self) -> Option<Replay> {
        let (from, step) = match self.shown {
            Shown::Input => (0, None),
            Shown::Step(index) => (index - 1, self.stages.get(index)?.step),
            Shown::Result(index) => (index, None),
        };
        Some(Replay { from: self.stages.get(from)?.clone(), step })
    }

    fn end(&mut self, phase: Phase) {
        self.phase = phase;
        if let (Shown::Input | Shown::Result(_), Some(result)) =
            (self.shown, self.rows().next_back())
        {
            self.shown = result;
        }
    }
}

impl State {
    /// The reduction, if the views show a part of it and not the visitor's work.
    pub fn replayed(&self) -> Option<&Reduction> {
        self.reduction.as_ref().filter(|reduction| !reduction.stages.is_empty())
    }

    pub fn has_failed(&self, step: Step, aspect: Aspect) -> bool {
        matches!(self.verdict(step, aspect), Verdict::Found(it) if it.outcome == Outcome::Bad)
    }

    pub(super) fn apply_to_reduction(&mut self, action: ReduceAction) {
        match (action, &mut self.reduction) {
            (ReduceAction::Toggle, Some(_)) => self.close_reduction(),
            (ReduceAction::Toggle, None) => {
                let goal = self.first_failure().map(|(_, aspect)| self.goal_for(aspect));
                self.open_reduction(goal.unwrap_or_default(), Step::Output);
            }
            (ReduceAction::Failure(step, aspect), _) => {
                self.open_reduction(self.goal_for(aspect), step);
                self.apply_to_reduction(ReduceAction::Start);
            }
            (_, None) => {}
            (ReduceAction::SetGoal(goal), Some(reduction)) => reduction.goal = goal,
            (ReduceAction::Show(shown), Some(reduction)) => reduction.shown = shown,
            (ReduceAction::Start, Some(_)) => self.start_reduction(),
            (ReduceAction::Stop, Some(reduction)) => {
                reduction.end(Phase::Stopped);
                self.stop(Worker::Reducer);
            }
            (ReduceAction::Adopt, Some(_)) => self.adopt_result(),
        }
    }

    fn goal_for(&self, aspect: Aspect) -> Goal {
        let was_invalid = self.has_failed(Step::Input, Aspect::Validity);
        Goal {
            changes_behaviour: aspect == Aspect::Behaviour,
            makes_invalid: aspect == Aspect::Validity && !was_invalid,
            stays_invalid: aspect == Aspect::Validity && was_invalid,
            ..Goal::default()
        }
    }

    fn open_reduction(&mut self, goal: Goal, last: Step) {
        self.close_reduction();
        let passes = match last {
            Step::Pass(index) if !goal.stays_invalid => index + 1,
            _ => self.session.passes.len(),
        };
        let view = self.session.view.clone();
        self.reduction = Some(Reduction { goal, passes, view, ..Reduction::default() });
        self.maximized = None;
    }

    /// Goes back to the visitor's work, as it was on screen.
    pub(super) fn close_reduction(&mut self) {
        let Some(Reduction { view, .. }) = self.reduction.take() else { return };
        self.stop(Worker::Reducer);
        let is_gone = matches!(view.step, Step::Pass(index) if index >= self.passes().len());
        self.select(None);
        self.regraph(|current| {
            *current = View { step: if is_gone { Step::Output } else { view.step }, ..view }
        });
        self.listing.restart(self.session.view.selected);
    }

    fn start_reduction(&mut self) {
        let (Some(old), Some(run)) = (self.reduction.take(), &self.run) else { return };
        let mut job = run.job.clone();
        job.plan.passes.truncate(old.passes);
        let Reduction { goal, passes, view, .. } = old;
        if self.reducer.asked.is_some() {
            self.stop(Worker::Reducer);
        }
        self.ask(Worker::Reducer, Request::Reduce(job, goal.clone()));
        self.reduction =
            Some(Reduction { goal, passes, view, phase: Phase::Running, ..Reduction::default() });
        if !old.stages.is_empty() {
            self.forget_handles();
            self.session.view.step = Step::Input;
        }
    }

    pub(super) fn accept_from_reducer(&mut self, response: Response) {
        match response {
            Response::Reduced(progress) => self.accept_progress(progress),
            Response::Refused(cause) => self.fail_reduction(format!("Could not reduce: {cause}.")),
            _ => self.fail(Worker::Reducer, super::answers::UNASKED.into()),
        }
    }

    fn accept_progress(&mut self, Progress { stages, source, tests, is_done }: Progress) {
        let Some(reduction) = &mut self.reduction else { return };
        reduction.stages.extend(stages.into_iter().map(Arc::new));
        reduction.tests = tests;
        if let Some(source) = source {
            reduction.source = source.into();
        }
        if is_done {
            reduction.end(Phase::Done)
        } else {
            self.ask(Worker::Reducer, Request::ReduceMore)
        }
    }

    /// The steps so far are kept, and their result is as good as any.
    pub(super) fn fail_reduction(&mut self, problem: String) {
        if let Some(reduction) = &mut self.reduction {
            reduction.problem = Some(problem);
            reduction.end(if reduction.stages.is_empty() {
                Phase::Unstarted
            } else {
                Phase::Stopped
            });
        }
    }

    /// The result, as a session that opens on what it shows.
    pub(super) fn reduced_session(&self) -> Option<Session> {
        let reduction = self.reduction.as_ref()?;
        let Plan { passes, options } = reduction.stages.last()?.plan.clone();
        let Goal { changes_behaviour, makes_invalid, rule, output, .. } = &reduction.goal;
        let blames_pass =
            *changes_behaviour || *makes_invalid || !rule.is_empty() || !output.is_empty();
        let step =
            passes.len().checked_sub(1).filter(|_| blames_pass).map_or(Step::Input, Step::Pass);
        let stem = self.session.name.split('.').next().filter(|stem| !stem.is_empty());
        Some(Session {
            name: format!("{}.reduced.spvasm", stem.unwrap_or("module")),
            source: reduction.source.clone(),
            passes,
            options,
            view: View { step, ..self.session.view.preferences() },
            ..Session::default()
        })
    }

    fn adopt_result(&mut self) {
        let Some(result) = self.reduced_session() else { return };
        self.load(result, Origin::Opened);
        self.work_changed();
        self.notice = Some("The result has replaced the input, as a new document.".into());
    }
}
