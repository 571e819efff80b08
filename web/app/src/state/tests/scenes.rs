//! Rewrites and comparisons, which the viewer shows in place of its run.

use spvlab_protocol::{Outcome, Step, Tab};

use super::rig::Rig;
use super::screen::screen;
use crate::state::{Action, PipelineAction, Status, Worker};

#[test]
fn stepping_goes_through_every_rewrite_and_back_to_the_whole_pass() {
    let mut rig = Rig::example("store-cache.spvasm");
    let whole = screen(&rig.state);
    let removed = (0..3).map(|_| {
        rig.act(Action::MoveRewrite { forward: true });
        rig.state.listing.rows.counts.removed
    });
    assert_eq!(Vec::from_iter(removed), [1, 1, 1]);
    rig.act(Action::MoveRewrite { forward: true });
    assert_eq!(screen(&rig.state), whole);
}

#[test]
fn a_rewrite_that_an_edit_takes_away_gives_way_to_the_whole_pass() {
    let mut rig = Rig::example("store-cache.spvasm");
    rig.act(Action::ShowRewrite(Some(3)));
    rig.edit("OpStore %a %next", "");
    rig.settle();
    assert!(matches!(rig.state.rewrites(), Some((..3, None))));
    assert_eq!(rig.state.status(), Status::Ready);
}

#[test]
fn a_pinned_pipeline_follows_edits_and_outlives_a_crash() {
    let mut rig = Rig::new();
    rig.act(Action::Pin);
    rig.edit("OpUDiv", "OpIMul");
    rig.settle();
    let is_same = |rig: &Rig| rig.state.comparison.figures.clone().unwrap().unwrap().is_same;
    assert!(is_same(&rig));

    rig.send(Action::Pipeline(PipelineAction::EnableAll(false)));
    rig.crash(Worker::Viewer);
    rig.act(Action::Retry);
    assert!(!is_same(&rig));
    assert!(screen(&rig.state).contains("+ OpStore %n %up"));
}

#[test]
fn a_selection_does_not_cross_into_a_comparison() {
    let mut rig = Rig::new();
    rig.act(Action::Pin);
    rig.act(Action::ShowTab(Tab::Diff));
    rig.act(Action::SelectStep(Step::Input));
    rig.act(Action::Reveal(30));
    rig.act(Action::ShowTab(Tab::Compare));
    assert_eq!(rig.state.session.view.selected, None);
}

#[test]
fn a_comparison_is_checked_once_its_views_are_shown() {
    let mut rig = Rig::example("miscompile.spvasm");
    rig.act(Action::Pin);
    rig.act(Action::Pipeline(PipelineAction::Toggle(0)));
    let screen = screen(&rig.state);
    assert!(screen.contains("Pinned behaviour: Different"), "{screen}");
}

#[test]
fn a_new_pin_takes_the_place_of_the_old_one() {
    let mut rig = Rig::new();
    let is_same = |rig: &Rig| rig.state.comparison.figures.clone().unwrap().unwrap().is_same;
    rig.act(Action::Pin);
    rig.act(Action::Pipeline(PipelineAction::EnableAll(false)));
    assert!(!is_same(&rig));
    rig.act(Action::Pin);
    assert!(is_same(&rig));
}

#[test]
fn a_pinned_module_outlives_opening_a_file_only_while_it_is_in_sight() {
    let mut rig = Rig::new();
    let text = rig.state.session.source.clone();
    rig.pin_file("theirs.spvasm", &text);
    rig.open("first.spvasm", &format!("{text}; first"));
    assert!(rig.state.is_comparing());
    rig.act(Action::ShowTab(Tab::Diff));
    rig.open("second.spvasm", &format!("{text}; second"));
    assert_eq!(rig.state.session.pinned, None);
}

#[test]
fn a_value_that_only_the_pinned_module_defines_is_not_called_a_fault() {
    let mut rig = Rig::new();
    let text = rig.state.session.source.clone();
    rig.pin_file("theirs.spvasm", &text);
    let outcome = |rig: &Rig| rig.state.pinned_behaviour().unwrap().outcome;
    rig.edit("OpLoad %uint %steps\n", "OpUndef %uint\n");
    rig.settle();
    assert_eq!(outcome(&rig), Outcome::Inconclusive);
    assert!(screen(&rig.state).contains("The pinned module defines more"));
    rig.edit("OpUndef %uint\n", "OpCopyObject %uint %two\n");
    rig.settle();
    assert_eq!(outcome(&rig), Outcome::Bad);
}
