//! What is said of a download.

use spvlab_protocol::query::Worker;
use spvlab_protocol::{File, Format, Step};

use super::harness::Harness;
use crate::model::Command;
use crate::panes::{download, passes};
use crate::ports::{Effect, Event};

fn warning(lab: &mut Harness) -> String {
    assert!(lab.download().is_some());
    lab.download_warning().unwrap_or_default()
}

#[test]
fn a_sound_result_has_no_warning() {
    assert_eq!(warning(&mut Harness::new()), "");
}

#[test]
fn a_wrong_pass_is_named_even_where_no_check_catches_it() {
    let mut lab = Harness::new();
    lab.type_flags("-O --broken-store-cache");
    let expected =
        "Warning about loop-and-branch.opt.spv: broken-store-cache is on, and is wrong on purpose.";
    assert_eq!(warning(&mut lab), expected);
}

#[test]
fn a_check_that_fails_after_the_download_is_reported() {
    let mut lab = Harness::example("miscompile.spvasm");
    lab.send(passes::Action::Toggle(1));
    lab.send(download::Action::Output(Format::Text));
    while lab.saved_file().is_none() {
        lab.asked.make_contiguous().sort_by_key(|(worker, _)| *worker != Worker::Viewer);
        lab.answer().unwrap();
    }
    assert!(!lab.download_warning().unwrap().contains("changed its behaviour"));
    lab.settle();
    let warning = lab.download_warning().unwrap();
    assert!(warning.contains("broken-store-cache changed its behaviour"), "{warning}");

    lab.act(Command::SelectStep(Step::Input));
    lab.act(download::Action::Step);
    assert_eq!(lab.download_warning(), None);
}

#[test]
fn an_invalid_result_and_passes_that_did_not_run_are_reported() {
    let mut lab = Harness::new();
    lab.edit("OpIEqual %bool", "OpIEqual %uint");
    assert!(warning(&mut lab).contains("It is invalid."));
    lab.edit("OpIEqual %uint", "OpIEqual %nothing");
    assert_eq!(warning(&mut lab).matches("No pass could run").count(), 1);

    let mut session = Harness::new().state.model.session;
    session.passes[0].name = "from-the-future".into();
    assert!(
        warning(&mut Harness::opened("", Some(session))).contains("from-the-future was skipped")
    );
}

#[test]
fn a_guessed_version_is_reported_until_the_text_states_one() {
    let mut lab = Harness::new();
    let module = lab.state.model.session.source.split_once('\n').unwrap().1.to_owned();
    let log = format!("; IR before pass ccp\n{module}; IR after last pass\n{module}");
    let stated = "; Version: 1.5\n";
    for guessed in [module.clone(), log.clone(), format!("{stated}{log}")] {
        lab.open("mine", &guessed);
        assert!(warning(&mut lab).contains("is a guess"));
    }
    lab.act(download::Action::AdoptInput(spvlab_protocol::Engine::Spvlab));
    assert!(lab.state.model.log().is_none() && warning(&mut lab).contains("is a guess"));

    for text in [format!("{stated}{module}"), log.replacen('\n', &format!("\n{stated}"), 1)] {
        lab.open("mine", &text);
        assert_eq!(lab.download().unwrap()[4..8], [0, 5, 1, 0]);
        assert!(!warning(&mut lab).contains("guess"));
    }
}

#[test]
fn a_download_is_of_the_step_that_was_selected_at_the_click() {
    let mut lab = Harness::new();
    let name = format!("loop-and-branch.pass-{}.spv", lab.shown_pass() + 1);
    lab.send(download::Action::Step);
    lab.act(Command::SelectStep(Step::Output));
    assert!(
        lab.effects
            .iter()
            .any(|it| matches!(it, Effect::SaveFile { name: its, .. } if *its == name))
    );
}

#[test]
fn what_is_left_of_a_damaged_binary_does_not_pass_for_its_optimized_form() {
    let mut lab = Harness::new();
    let bytes = lab.download().unwrap()[..50].to_vec().into();
    lab.act(Event::FileRead(File { name: "cut.spv".into(), bytes }));
    let warning = warning(&mut lab);
    assert!(warning.starts_with("Warning about cut.damaged.spv:"), "{warning}");
    assert!(warning.contains("lacks all that came after the damage"), "{warning}");
}
