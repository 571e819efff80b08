//! Stepping through runs and analyses, and what is of the one rewrite on screen.

use spvlab_protocol::query::QueryKind;
use spvlab_protocol::{Frame, InputEdit, Motion, Sides, Step, Tab};

use super::harness::Harness;
use super::screen::text;
use crate::model::Command;
use crate::panes::player::Action;
use crate::panes::{execution, graph};
use crate::shared::Shared;

fn frame(lab: &Harness) -> Shared<Frame> {
    lab.state.model.frame.clone().expect("there is a frame")
}

fn line_of(lab: &Harness, text: &str) -> usize {
    1 + lab.state.model.session.source.lines().position(|line| line.contains(text)).unwrap()
}

/// The Collatz example's input, about to run on 6.
fn collatz() -> Harness {
    let mut lab = Harness::new();
    lab.act(Command::SelectStep(Step::Input));
    lab.act(Command::ShowTab(Tab::RUN));
    let json = r#"{"buffers": [{"set": 0, "binding": 0, "words": [6]}]}"#;
    lab.act(execution::Action::Edit(InputEdit::Json(json.into())));
    lab.act(Command::ShowTab(Tab::DEBUG));
    lab
}

#[test]
fn a_breakpoint_in_the_source_stops_at_each_value_and_a_link_keeps_the_place() {
    let mut lab = collatz();
    let line = line_of(&lab, "%n0 =");
    lab.act(Action::ToggleLineBreakpoint(line));
    let values =
        [Motion::Continue, Motion::Continue, Motion::Continue, Motion::Rewind].map(|motion| {
            lab.act(Action::Move(motion));
            let marks = lab.state.model.decor().marks.unwrap();
            assert_eq!((marks.current, marks.breakpoints), (Some(line), vec![line]));
            marks.values.into_iter().find(|it| it.0 == line).unwrap().1
        });
    assert_eq!(values, ["6", "3", "10", "3"]);
    assert_eq!(*frame(&Harness::opened(&lab.share(), None)), *frame(&lab));

    lab.act(Action::ClearBreakpoints);
    lab.act(Action::Move(Motion::Continue));
    let rows = &lab.state.panes.listing.rows.rows;
    assert!(rows.iter().flat_map(|row| row.insts()).any(|it| it == frame(&lab).current()[0]));
    assert!(frame(&lab).tables[0].rows.iter().any(|(cells, _)| cells == &["%steps", "8"]));
}

#[test]
fn the_next_step_is_at_hand_and_quick_steps_all_count() {
    let mut lab = collatz();
    lab.send(Action::Move(Motion::Forward));
    assert_eq!(frame(&lab).playing.position, 1);
    (0..5).for_each(|_| lab.send(Action::Move(Motion::Forward)));
    assert!(!lab.settle().contains(&QueryKind::Execute));
    assert_eq!(frame(&lab).playing.position, 6);

    // In code, the load and the comparison that are folded into a branch are no steps.
    lab.act(Command::ShowCode(true));
    lab.act(Action::Move(Motion::To(0)));
    lab.act(Action::TogglePlay);
    lab.act(Action::ToggleLineBreakpoint(line_of(&lab, "%more %body")));
    let ticks = (1..).find(|_| {
        lab.act(Action::Tick);
        frame(&lab).is_at_breakpoint
    });
    assert!(ticks.unwrap() < frame(&lab).playing.position / 2);
}

#[test]
fn one_action_goes_from_a_difference_to_its_first_value() {
    let mut lab = Harness::example("miscompile.spvasm");
    lab.act(Action::FindParting(Step::Pass(0)));
    let frame = frame(&lab);
    assert!(frame.note.starts_with("The runs first part at `%green`"), "{}", frame.note);
    let [old, new] = frame.marks.each_ref().map(|side| &side.of(side.current[0]).unwrap().text);
    assert_ne!(old, new);
    assert_eq!(lab.state.model.decor().marks.unwrap().current, Some(line_of(&lab, "%green =")));
}

#[test]
fn a_pixel_of_a_picture_is_run_in_its_quad() {
    let mut lab = Harness::example("miscompile.spvasm");
    lab.act(graph::Action::ShowSides(Sides::Before));
    let inside = |lab: &mut Harness, pixel| {
        lab.act(Action::DebugPixel(Some(pixel)));
        lab.act(Action::Move(Motion::Continue));
        let line = line_of(lab, "%inside =");
        frame(lab).line_values.iter().find(|it| it.0 == line).unwrap().1.clone()
    };
    assert_eq!([inside(&mut lab, (80, 80)), inside(&mut lab, (3, 3))], ["true", "false"]);
    lab.act(Action::Move(Motion::ToInvocation(0)));
    assert_eq!(
        (frame(&lab).invocations.pixel, frame(&lab).invocations.lanes.len()),
        (Some((2, 2)), 4)
    );
}

#[test]
fn choosing_an_analysis_goes_to_its_pass_and_shows_the_module_that_it_is_given() {
    let mut lab = Harness::new();
    lab.act(Command::SelectStep(Step::Input));
    lab.act(Command::ShowTab(Tab::WATCH));
    let titles = frame(&lab).analyses.clone();
    let phis = titles.iter().position(|it| it.contains("ssa-rewrite")).unwrap();
    lab.act(Action::Move(Motion::ToAnalysis(phis)));
    assert_eq!(lab.state.model.pass_name(lab.shown_pass()), "ssa-rewrite");
    lab.act(Action::Move(Motion::Forward));
    assert!(frame(&lab).sentence.starts_with("The pass turns to `%n`"), "{}", frame(&lab).sentence);
    let graph = &lab.state.panes.graph.drawing.as_ref().unwrap().graph;
    let lines = Vec::from_iter(graph.nodes.iter().flat_map(|node| &node.lines).map(text));
    assert!(
        lines.iter().any(|it| it.starts_with("  %n0 = OpLoad"))
            && !lines.concat().contains("OpPhi")
    );

    for index in 0..titles.len() {
        lab.act(Action::Move(Motion::ToAnalysis(index)));
        for _ in 0..frame(&lab).last {
            lab.act(Action::Move(Motion::Forward));
            assert!(frame(&lab).sentence.ends_with('.'), "{:?}", *frame(&lab));
        }
    }
}

#[test]
fn a_history_leads_to_its_rewrite_and_run_and_download_are_of_that() {
    let mut lab = Harness::new();
    let pass = lab.state.model.passes().iter().position(|it| it.name == "ssa-rewrite").unwrap();
    lab.act(Command::SelectStep(Step::Pass(pass)));
    let whole = lab.state.model.rewrites().unwrap().0;
    let executed = |lab: &mut Harness, rewrite| {
        lab.act(Command::ShowTab(Tab::RUN));
        lab.act(Command::ShowRewrite(rewrite));
        lab.state.panes.execution.execution.as_ref().unwrap().endings.clone()
    };
    let [all, first, last] = [None, Some(1), Some(whole)].map(|it| executed(&mut lab, it));
    assert!(
        whole == 2
            && first[0] == all[0]
            && first[1] == last[0]
            && last[1] == all[1]
            && first[0] != first[1]
    );

    // The instructions count from the line after the example's comments and blank lines.
    let is_code = |line: &&str| !line.trim().is_empty() && !line.starts_with(';');
    let source = lab.state.model.session.source.clone();
    let load =
        1 + source.lines().filter(is_code).position(|it| it.contains("%s0 =")).unwrap() as u32;
    lab.act(Command::RevealIn(Step::Input, None, load));
    let events = lab.state.panes.inspector.insight.as_ref().unwrap().history.events.clone();
    assert_eq!((events[0].pass, &events[0].rewrites[..]), (pass, &[2][..]));
    lab.act(Command::RevealIn(Step::Pass(pass), Some(2), load));
    assert!(super::screen::screen(&lab.state).contains("- %s0 = OpLoad"));

    let [first, second] = [1, 2].map(|rewrite| {
        lab.act(Command::ShowRewrite(Some(rewrite)));
        lab.download().unwrap()
    });
    assert!(
        lab.download_warning().unwrap().contains("rewrite-2.spv: It is the module after rewrite 2")
    );
    lab.act(Command::ShowRewrite(None));
    lab.act(crate::panes::download::Action::Step);
    assert!(first != second && lab.saved_file() == Some(second));
}
