//! The flags that are typed, and the options among them.

use spvlab_protocol::Request;

use super::rig::Rig;
use crate::state::{Action, PipelineAction};

const OPTIONS: [&str; 2] = ["preserve-bindings", "target-env=vulkan1.1"];
const LINE: &str = "--target-env=vulkan1.1 --preserve-bindings --ccp";

fn with_typed(line: &str) -> Rig {
    let mut rig = Rig::new();
    rig.act(Action::Pipeline(PipelineAction::EditFlags(line.into())));
    rig
}

#[test]
fn typed_flags_say_when_they_drop_the_passes_that_were_off() {
    let mut rig = Rig::new();
    rig.type_flags("-O --ccp");
    assert_eq!(rig.state.notice, None);
    rig.act(Action::Pipeline(PipelineAction::Toggle(0)));
    rig.type_flags("--ccp");
    assert!(rig.state.notice.unwrap().contains("have left the list"));
}

#[test]
fn options_outlast_a_recipe_and_a_wrong_pass() {
    let mut rig = with_typed(LINE);
    rig.act(Action::Pipeline(PipelineAction::ChooseRecipe(1)));
    assert_eq!(rig.state.session.passes, rig.state.catalog.as_ref().unwrap().recipes[1].passes);
    assert_eq!(rig.state.session.options, OPTIONS);

    rig.type_flags(&format!("{LINE} --broken-store-cache"));
    rig.open("mine.spvasm", "OpCapability Shader");
    assert_eq!(rig.state.session.options, OPTIONS);
}

#[test]
fn whatever_uses_the_pipeline_applies_the_typed_flags_first() {
    let mut applied = Rig::new();
    applied.type_flags(LINE);
    assert_ne!(applied.download(), Rig::new().download());
    assert_eq!(with_typed(LINE).download(), applied.download());
    assert_eq!(with_typed(LINE).share(), applied.share());

    let mut rig = with_typed(LINE);
    rig.act(Action::Pin);
    assert_eq!(rig.state.session.pinned.unwrap().plan, applied.state.session.plan());
}

#[test]
fn nothing_is_saved_while_the_typed_flags_are_wrong() {
    let mut rig = with_typed("--cpp");
    for _ in 0..2 {
        assert_eq!(rig.download(), None);
        assert!(rig.state.alert.take().unwrap().starts_with("Correct the flags first"));
    }
    rig.act(Action::Pipeline(PipelineAction::ChooseRecipe(0)));
    assert!(rig.download().is_some());
}

#[test]
fn flags_that_are_read_late_do_not_reach_the_next_document() {
    let mut rig = with_typed(LINE);
    rig.send(Action::Pipeline(PipelineAction::ApplyFlags));
    assert!(rig.asked.iter().any(|(_, request)| matches!(request, Request::ReadFlags(_))));
    rig.act(Action::LoadExample(0));
    assert_eq!(rig.state.session, Rig::new().state.session);
}
