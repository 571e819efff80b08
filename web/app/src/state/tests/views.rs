use crate::examples::EXAMPLES;
use crate::state::{Action, PipelineAction, Status};
use spvlab_protocol::{Line, Request, Row, Step, Tab};

use super::rig::Rig;

#[test]
fn each_example_opens_on_a_pass_that_changes_it() {
    for example in EXAMPLES.iter().filter(|example| example.file.ends_with(".spvasm")) {
        let rig = Rig::example(example.file);
        assert_eq!(rig.state.status(), Status::Ready, "{}", example.file);
        assert!(rig.has_changed(rig.shown_pass()), "{}", example.file);
        assert_eq!(rig.state.first_failure().is_some(), example.file == "miscompile.spvasm");
    }
}

#[test]
fn a_burst_of_edits_runs_the_first_and_the_last() {
    let mut rig = Rig::new();
    let runs = rig.state.settled_runs;
    for _ in 0..20 {
        rig.edit("OpReturn", "OpNop\nOpReturn");
    }
    assert_eq!(rig.state.status(), Status::Working);
    let before_views = rig.settle().into_iter().take_while(|it| matches!(it, Request::Run(_)));
    assert_eq!(before_views.count(), 2);
    assert_eq!(rig.state.run.unwrap().job.source, rig.state.session.source);
    assert_eq!(rig.state.settled_runs, runs + 1);
}

#[test]
fn an_error_keeps_the_last_good_result_and_its_toggles_work() {
    let mut rig = Rig::new();
    let (rows, pass) = (rig.state.listing.rows.rows.clone(), rig.shown_pass());
    rig.edit("OpIMul", "OpIMull");
    rig.settle();
    assert_eq!(rig.state.status(), Status::Error);
    assert!(rig.state.errors[0].message.contains("did you mean `OpIMul`"));
    assert_eq!(rig.state.listing.rows.rows, rows);

    rig.act(Action::Pipeline(PipelineAction::Toggle(pass)));
    assert!(!rig.has_changed(pass) && rig.state.status() == Status::Error);
    rig.edit("OpIMull", "OpIMul");
    rig.settle();
    assert_eq!(rig.state.status(), Status::Ready);
}

#[test]
fn a_long_listing_is_fetched_a_window_at_a_time() {
    let mut rig = Rig::new();
    rig.edit("OpReturn", &format!("{}OpReturn", "OpNop\n".repeat(5000)));
    rig.act(Action::SelectStep(Step::Input));
    rig.act(Action::Scrolled(3000..3030));
    let rows = rig.state.listing.rows.clone();
    assert!(rows.total > 5000 && rows.rows.len() < 200);
    assert!(rows.first <= 3000 && 3030 <= rows.first + rows.rows.len());
    rig.send(Action::Scrolled(3005..3035));
    assert!(rig.asked.is_empty());
}

#[test]
fn selecting_in_the_graph_opens_the_fold_that_hides_the_instruction() {
    let mut rig = Rig::new();
    let Row::Fold { first, .. } = rig.state.listing.rows.rows[0] else { panic!("no fold") };
    rig.act(Action::SelectInGraph(first + 1));
    assert_eq!(rig.state.listing.rows.rows[1].insts().next(), Some(first + 1));
    assert_eq!(rig.state.listing.scroll.row, 1);
}

#[test]
fn stepping_can_skip_idle_passes_and_stops_at_the_ends() {
    let mut rig = Rig::new();
    let pass = rig.shown_pass();
    rig.act(Action::ShowTab(Tab::Listing));
    for _ in 0..2 {
        rig.act(Action::MoveStep { forward: false, skip_idle: true });
        assert_eq!(rig.state.session.view.step, Step::Input);
    }
    rig.act(Action::MoveStep { forward: true, skip_idle: true });
    assert_eq!(rig.shown_pass(), pass);
    rig.act(Action::MoveStep { forward: false, skip_idle: false });
    assert_eq!(rig.shown_pass(), pass - 1);
}

#[test]
fn an_examples_unsound_pass_does_not_follow_the_visitor_to_their_own_file() {
    for example in ["miscompile.spvasm", "float-algebra.spvasm"] {
        let mut rig = Rig::example(example);
        rig.open("mine.spvasm", EXAMPLES[0].source);
        assert_eq!(rig.state.session.passes, rig.state.catalog.unwrap().recipes[0].passes);
    }
}

#[test]
fn another_step_is_shown_without_asking_and_never_from_an_older_run() {
    let mut rig = Rig::new();
    rig.edit("OpReturn", &format!("{}OpReturn", "OpNop\n".repeat(200)));
    rig.settle();
    rig.edit("%more", "%900");
    rig.edit("%more", "%900");
    rig.settle();
    rig.send(Action::SelectStep(Step::Input));
    assert_eq!(rig.state.status(), Status::Ready);
    assert_eq!(rig.state.listing.rows.total, 265);
    let graph = rig.state.graph.drawing.unwrap().graph;
    let lines = Vec::from_iter(graph.nodes.iter().flat_map(|node| &node.lines).map(Line::to_text));
    assert!(lines.contains(&"%900 = OpUGreaterThan %bool %n0 %one".into()), "{lines:?}");
}

#[test]
fn a_search_names_the_same_passes_whatever_was_sought_or_run_before() {
    let passes = |rig: &mut Rig, text: &str| {
        rig.act(Action::Search(Some(text.into())));
        rig.state.search.found.value.as_ref().unwrap().passes.clone()
    };
    let mut rig = Rig::new();
    for text in ["Op", "OpPhi", "Op", "%place", "%place =", "nothing", "OpLoad"] {
        assert_eq!(passes(&mut rig, text), passes(&mut Rig::new(), text), "{text}");
    }
    assert_ne!(passes(&mut rig, "OpLoad"), [0; 0]);
    rig.act(Action::Pipeline(PipelineAction::EnableAll(false)));
    assert_eq!(passes(&mut rig, "OpLoad"), [0; 0]);
}
