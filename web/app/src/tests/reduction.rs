use spvlab_protocol::query::Worker;
use spvlab_protocol::{Aspect, Goal, Step, Tab};

use super::harness::Harness;
use crate::model::Command;
use crate::panes::reduce::{Phase, ReducePane, Shown};
use crate::panes::{passes, reduce};
use crate::ports::{Effect, Origin};
use crate::state::Action;

const FAILURE: (Step, Aspect) = (Step::Pass(0), Aspect::Behaviour);

fn started() -> Harness {
    let mut lab = Harness::example("miscompile.spvasm");
    assert_eq!(lab.state.model.first_failure(), Some(FAILURE));
    lab.send(reduce::Action::Failure(FAILURE.0, FAILURE.1));
    lab
}

fn reduction(lab: &Harness) -> &ReducePane {
    &lab.state.panes.reduce
}

#[test]
fn every_step_has_a_diff_and_closing_brings_the_work_back() {
    let mut work = Harness::example("miscompile.spvasm");
    let mut lab = started();
    lab.settle();
    assert_eq!(reduction(&lab).phase, Phase::Done);
    let sizes = Vec::from_iter(reduction(&lab).checkpoints.iter().map(|stage| stage.instructions));
    assert_eq!(lab.state.panes.listing.rows.total, sizes[sizes.len() - 1]);

    for index in 1..sizes.len() {
        lab.act(reduce::Action::Show(Shown::Step(index)));
        let counts = lab.state.panes.listing.rows.counts;
        assert_eq!(sizes[index - 1] + counts.added - counts.removed, sizes[index]);
    }
    lab.act(reduce::Action::Toggle);
    assert_eq!(lab.state.model.session, work.state.model.session);
    [&mut lab, &mut work].into_iter().for_each(|it| it.act(Command::ShowTab(Tab::DIFF)));
    assert!(!lab.state.panes.listing.rows.rows.is_empty());
    assert_eq!(*lab.state.panes.listing.rows, *work.state.panes.listing.rows);
}

#[test]
fn the_result_replaces_the_input_as_a_new_document() {
    let mut lab = started();
    lab.settle();
    lab.act(reduce::Action::Adopt);
    assert!(lab.state.model.reduction.is_none());
    assert_eq!(lab.state.model.session.name, "miscompile.reduced.spvasm");
    assert_eq!(
        (lab.state.model.session.passes.len(), lab.state.model.first_failure()),
        (1, Some(FAILURE))
    );
    let is_new =
        |effect: &Effect| matches!(effect, Effect::ShowSession { origin: Origin::Opened, .. });
    assert!(lab.effects.iter().any(is_new));
}

#[test]
fn a_crash_keeps_the_steps_so_far() {
    let mut lab = started();
    while reduction(&lab).checkpoints.is_empty() {
        lab.answer();
    }
    lab.crash(Worker::Reducer);
    lab.settle();
    assert_eq!((reduction(&lab).phase, reduction(&lab).shown), (Phase::Stopped, Shown::Result(0)));
    assert!(reduction(&lab).problem.as_ref().unwrap().contains("out of luck"));
    assert!(lab.state.model.build.failure.is_none());
}

#[test]
fn a_goal_that_does_not_hold_says_why() {
    let mut lab = Harness::new();
    lab.act(reduce::Action::Toggle);
    let goals = [
        (Goal::default(), "choose what must stay true"),
        (Goal { input: "(".into(), ..Goal::default() }, "not a regular expression"),
        (Goal { changes_behaviour: true, ..Goal::default() }, "same, proved"),
        (Goal { stays_invalid: true, ..Goal::default() }, "the input is valid"),
    ];
    for (goal, words) in goals {
        lab.act(reduce::Action::SetGoal(goal));
        lab.act(reduce::Action::Start);
        assert!(reduction(&lab).problem.as_ref().unwrap().contains(words), "{words}");
        assert_eq!(reduction(&lab).phase, Phase::Unstarted);
    }
}

#[test]
fn other_work_ends_the_reduction() {
    for action in [Action::from(Command::LoadExample(0)), passes::Action::ChooseRecipe(0).into()] {
        let mut lab = started();
        lab.answer();
        lab.act(action);
        assert!(lab.state.model.reduction.is_none() && lab.state.model.first_failure().is_none());
    }
}

#[test]
fn passes_that_play_no_part_are_not_in_the_result() {
    let mut lab = Harness::new();
    lab.edit("OpStore %n %up", "OpStore %n %upp");
    lab.settle();
    lab.act(reduce::Action::Failure(Step::Input, Aspect::Validity));
    lab.act(reduce::Action::Adopt);
    let session = &lab.state.model.session;
    assert!(session.name.contains("reduced") && session.source.contains("%upp"));
    assert_eq!(session.passes, []);
}
