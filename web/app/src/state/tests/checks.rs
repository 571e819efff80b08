use crate::state::{Action, PipelineAction, Status, Verdict, Worker};
use spvlab_protocol::{Aspect, InputEdit, Outcome, Request, Step, Tab};

use super::rig::Rig;

fn outcome(rig: &Rig, step: Step, aspect: Aspect) -> Option<Outcome> {
    match rig.state.verdict(step, aspect) {
        Verdict::Found(finding) => Some(finding.outcome),
        Verdict::Pending | Verdict::Unchanged => None,
    }
}

/// Answers requests until the checker has been asked to check something.
fn reach_a_check(rig: &mut Rig) {
    while !matches!(rig.asked[0].1, Request::Check(..)) {
        rig.answer();
    }
}

#[test]
fn checks_start_after_the_views_and_hold_up_none() {
    let mut rig = Rig::new();
    rig.send(Action::Pipeline(PipelineAction::Toggle(0)));
    reach_a_check(&mut rig);
    assert!(rig.state.status() == Status::Ready && rig.state.is_checking());
    rig.send(Action::SelectStep(Step::Output));
    assert!(matches!(rig.asked[1], (Worker::Viewer, Request::Rows(_))));
}

#[test]
fn a_finding_on_an_older_run_is_dropped() {
    let mut rig = Rig::new();
    rig.edit("OpIMul %uint", "OpIMul %bool");
    reach_a_check(&mut rig);
    rig.edit("OpIMul %bool", "OpIMul %uint");
    rig.asked.swap(0, 1);
    rig.settle();
    assert_eq!((rig.state.first_failure(), rig.state.marks()), (None, &[][..]));
}

#[test]
fn an_invalid_input_is_marked_on_its_line_and_still_shown() {
    let mut rig = Rig::new();
    rig.edit("OpStore %n %up", "OpStore %n %upp");
    rig.settle();
    let line = rig.state.session.source.lines().position(|line| line.contains("%upp")).unwrap() + 1;
    let mark = &rig.state.marks()[0];
    assert!(mark.line == line && mark.message.contains("`%up`"), "{mark:?}");
    assert_eq!(rig.state.first_failure(), Some((Step::Input, Aspect::Validity)));
    assert!(rig.state.run.unwrap().summary.obstacle.unwrap().contains("%upp"));
    assert_eq!(rig.state.graph.drawing.unwrap().graph.nodes.len(), 8);
}

#[test]
fn a_module_that_could_not_be_stripped_says_so() {
    let mut rig = Rig::new();
    rig.state.session.passes[0].name = "strip-debug".into();
    rig.edit("OpStore %n %up", "OpUnknown(7777, 1)");
    rig.settle();
    let obstacle = rig.state.run.unwrap().summary.obstacle.unwrap();
    assert!(obstacle.contains("`strip-debug` has not been carried out"), "{obstacle}");
}

#[test]
fn only_the_wrong_pass_is_blamed_and_its_inputs_are_run() {
    let rig = Rig::example("miscompile.spvasm");
    assert_eq!(rig.state.first_failure(), Some((Step::Pass(0), Aspect::Behaviour)));
    assert_eq!(outcome(&rig, Step::Pass(0), Aspect::Validity), Some(Outcome::Good));
    let mut later = (1..rig.state.session.passes.len()).map(Step::Pass);
    assert!(later.all(|step| outcome(&rig, step, Aspect::Behaviour) != Some(Outcome::Bad)));

    let execution = rig.state.trial.execution.unwrap();
    assert!(execution.outputs.iter().flat_map(|output| &output.values).any(|value| value.differs));
    let pictures = execution.pictures.clone().unwrap().unwrap();
    // A disc of radius 1/4.
    let share = pictures.differing_pixels as f64 / f64::from(pictures.size.pow(2));
    assert!((share - std::f64::consts::PI / 16.0).abs() < 0.01, "{share}");
}

#[test]
fn edited_inputs_are_run_and_a_wrong_edit_is_refused() {
    let mut rig = Rig::new();
    rig.act(Action::ShowTab(Tab::Run));
    for text in ["27", "twenty"] {
        let target = rig.state.trial.execution.as_ref().unwrap().fields[0].target.clone();
        rig.act(Action::EditInputs(InputEdit::Field { target, text: text.into() }));
        let value = &rig.state.trial.execution.as_ref().unwrap().outputs[0].values[0];
        assert_eq!((&*value.before, &*value.after), ("111", "111"));
    }
    assert!(rig.state.trial.complaint.unwrap().contains("twenty"));
}

#[test]
fn the_pictures_and_the_tables_are_of_one_entry_point() {
    let mut rig = Rig::example("rings.spvasm");
    rig.edit("OpEntryPoint", "OpEntryPoint GLCompute %idle \"idle\"\nOpEntryPoint");
    rig.edit("OpExecutionMode", "OpExecutionMode %idle LocalSize 1 1 1\nOpExecutionMode");
    let idle = "%idle = OpFunction %void None %Main\n%start = OpLabel\nOpReturn\nOpFunctionEnd";
    rig.edit("OpFunctionEnd", &format!("OpFunctionEnd\n{idle}"));
    rig.settle();
    let shown = |rig: &Rig| {
        let execution = rig.state.trial.execution.as_ref().unwrap();
        (
            execution.entry_point.clone().unwrap().0,
            execution.pictures.is_some(),
            !execution.outputs.is_empty(),
        )
    };
    assert_eq!(shown(&rig), ("main".into(), true, true));
    rig.act(Action::EditInputs(InputEdit::Json(r#"{"entry_point": "idle"}"#.into())));
    assert_eq!(shown(&rig), ("idle".into(), false, false));
}

#[test]
fn a_crash_in_one_check_costs_only_that_check() {
    let mut rig = Rig::new();
    rig.send(Action::Pipeline(PipelineAction::Toggle(0)));
    reach_a_check(&mut rig);
    rig.crash(Worker::Checker);
    rig.settle();
    assert_eq!(outcome(&rig, Step::Input, Aspect::Validity), Some(Outcome::Inconclusive));
    assert_eq!(outcome(&rig, Step::Output, Aspect::Behaviour), Some(Outcome::Good));
    assert_eq!(rig.state.status(), Status::Ready);
}
