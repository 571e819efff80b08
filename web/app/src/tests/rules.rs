//! A visitor's own rules, as a pass of the pipeline.

use super::harness::Harness;
use super::screen::screen;
use crate::panes::{listing, passes, rules};

fn with_rules(text: &str) -> Harness {
    let mut lab = Harness::example("constant-switch.spvasm");
    lab.type_flags("");
    lab.act(rules::Action::Write);
    lab.act(rules::Action::Edit(text.into()));
    lab.act(listing::Action::Scrolled(0..100));
    lab
}

#[track_caller]
fn assert_shows(lab: &Harness, texts: &[&str]) {
    let screen = screen(&lab.state);
    assert!(texts.iter().all(|text| screen.contains(text)), "{screen}");
}

#[test]
fn rules_have_verdicts_a_diff_and_reasons_and_travel_in_the_link() {
    let mut lab =
        with_rules("# Mine\nIMul(x, 3) => ShiftLeftLogical(x, 1) + x\nFAdd(x, 0.0) => x\n");
    let shown = [
        "line 2 is proved",
        "line 3 is refuted: for x = -0.0",
        "%scaled matches the rule IMul(x, 3)",
        "Same, proved",
    ];
    assert_shows(&lab, &shown);
    let mut other = Harness::opened(&lab.share(), None);
    other.act(listing::Action::Scrolled(0..100));
    assert_shows(&other, &shown);
}

#[test]
fn a_refuted_rule_runs_is_caught_and_is_named_at_a_download() {
    let mut lab = with_rules("IMul(x, 3) => x + x");
    assert_shows(&lab, &["~ %scaled = OpIAdd", "line 1 is refuted"]);
    lab.edit("OpSwitch %mode", "OpSwitch %old");
    lab.settle();
    assert_shows(&lab, &["First failure: apply-rules"]);
    lab.download();
    assert!(lab.download_warning().unwrap().contains("`IMul(x, 3) => x + x` is refuted"));
}

#[test]
fn a_line_with_an_error_leaves_the_others_their_verdicts_and_the_pass_is_skipped() {
    let lab = with_rules("IMul(x, 3\nIMul(x, 3) => x + x + x");
    assert_shows(&lab, &["line 1, column 10: expected `)`", "line 2 is proved"]);
    assert!(lab.state.model.run().unwrap().summary.why_skipped(0).unwrap().contains("line 1"));
}

#[test]
fn rules_that_never_end_are_stopped_and_can_be_mended() {
    let mut lab = with_rules("IAdd(x, y) => IAdd(y, x)");
    let obstacle = |lab: &Harness| lab.state.model.run().unwrap().summary.obstacle.clone();
    assert!(obstacle(&lab).unwrap().starts_with("the rules never finish: `line-1`"));
    lab.act(rules::Action::Edit("IAdd(x, 1) => x - -1".into()));
    assert!(obstacle(&lab).is_none() && lab.has_changed(0));
}

#[test]
fn rules_follow_the_visitor_to_another_shader_and_their_button_leads_back_to_them() {
    let mut lab = with_rules("IMul(x, 3) => x + x + x");
    lab.act(passes::Action::Add("ccp".into()));
    lab.open("mine.spvasm", "OpCapability Shader");
    lab.act(rules::Action::Write);
    assert_eq!((lab.shown_pass(), lab.state.model.session.passes.len()), (0, 2));
    assert_shows(&lab, &["line 1 is proved"]);
}
