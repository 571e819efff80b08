use crate::state::action::Origin;
use crate::state::{Action, Effect, Phase, PipelineAction, ReduceAction, Reduction, Shown, Worker};
use spvlab_protocol::{Aspect, Goal, Request, Step};

use super::rig::Rig;

const FAILURE: (Step, Aspect) = (Step::Pass(0), Aspect::Behaviour);

fn started() -> Rig {
    let mut rig = Rig::example("miscompile.spvasm");
    assert_eq!(rig.state.first_failure(), Some(FAILURE));
    rig.send(Action::Reduce(ReduceAction::Failure(FAILURE.0, FAILURE.1)));
    rig
}

fn reduction(rig: &Rig) -> &Reduction {
    rig.state.reduction.as_ref().unwrap()
}

#[test]
fn every_step_has_a_diff_and_closing_brings_the_work_back() {
    let work = Rig::example("miscompile.spvasm");
    let mut rig = started();
    rig.settle();
    assert_eq!(reduction(&rig).phase, Phase::Done);
    let sizes = Vec::from_iter(reduction(&rig).stages.iter().map(|stage| stage.instructions));
    assert_eq!(rig.state.listing.rows.total, sizes[sizes.len() - 1]);

    for index in 1..sizes.len() {
        rig.act(Action::Reduce(ReduceAction::Show(Shown::Step(index))));
        let counts = rig.state.listing.rows.counts;
        assert_eq!(sizes[index - 1] + counts.added - counts.removed, sizes[index]);
    }
    rig.act(Action::Reduce(ReduceAction::Toggle));
    assert_eq!(rig.state.session, work.state.session);
    assert_eq!(*rig.state.listing.rows, *work.state.listing.rows);
}

#[test]
fn the_result_replaces_the_input_as_a_new_document() {
    let mut rig = started();
    rig.settle();
    rig.act(Action::Reduce(ReduceAction::Adopt));
    assert!(rig.state.reduction.is_none());
    assert_eq!(rig.state.session.name, "miscompile.reduced.spvasm");
    assert_eq!((rig.state.session.passes.len(), rig.state.first_failure()), (1, Some(FAILURE)));
    let is_new =
        |effect: &Effect| matches!(effect, Effect::ShowSession { origin: Origin::Opened, .. });
    assert!(rig.effects.iter().any(is_new));
}

#[test]
fn a_crash_keeps_the_steps_so_far() {
    let mut rig = started();
    while !rig.asked.iter().any(|(_, request)| *request == Request::ReduceMore) {
        rig.answer();
    }
    rig.crash(Worker::Reducer);
    rig.settle();
    assert_eq!((reduction(&rig).phase, reduction(&rig).shown), (Phase::Stopped, Shown::Result(0)));
    assert!(reduction(&rig).problem.as_ref().unwrap().contains("out of luck"));
    assert!(rig.state.failure.is_none());
}

#[test]
fn a_goal_that_does_not_hold_says_why() {
    let mut rig = Rig::new();
    rig.act(Action::Reduce(ReduceAction::Toggle));
    let goals = [
        (Goal::default(), "choose what must stay true"),
        (Goal { input: "(".into(), ..Goal::default() }, "not a regular expression"),
        (Goal { changes_behaviour: true, ..Goal::default() }, "same on"),
        (Goal { stays_invalid: true, ..Goal::default() }, "the input is valid"),
    ];
    for (goal, words) in goals {
        rig.act(Action::Reduce(ReduceAction::SetGoal(goal)));
        rig.act(Action::Reduce(ReduceAction::Start));
        assert!(reduction(&rig).problem.as_ref().unwrap().contains(words), "{words}");
        assert_eq!(reduction(&rig).phase, Phase::Unstarted);
    }
}

#[test]
fn other_work_ends_the_reduction() {
    for action in [Action::LoadExample(0), Action::Pipeline(PipelineAction::ChooseRecipe(0))] {
        let mut rig = started();
        rig.answer();
        rig.act(action);
        assert!(rig.state.reduction.is_none() && rig.state.first_failure().is_none());
    }
}
