//! What is said of a download.

use spvlab_protocol::{Format, Step};

use super::rig::Rig;
use crate::state::{Action, Export, PipelineAction, Worker};

fn warning(rig: &mut Rig) -> String {
    assert!(rig.download().is_some());
    rig.state.download_warning().unwrap_or_default()
}

#[test]
fn a_sound_result_has_no_warning() {
    assert_eq!(warning(&mut Rig::new()), "");
}

#[test]
fn a_wrong_pass_is_named_even_where_no_check_catches_it() {
    let mut rig = Rig::new();
    rig.type_flags("-O --broken-store-cache");
    let expected =
        "Warning about loop-and-branch.opt.spv: broken-store-cache is on, and is wrong on purpose.";
    assert_eq!(warning(&mut rig), expected);
}

#[test]
fn a_check_that_fails_after_the_download_is_reported() {
    let mut rig = Rig::example("miscompile.spvasm");
    rig.send(Action::Pipeline(PipelineAction::Toggle(1)));
    rig.send(Action::Export(Export::Download(Format::Text)));
    while rig.saved_file().is_none() {
        rig.asked.make_contiguous().sort_by_key(|(worker, _)| *worker != Worker::Viewer);
        rig.answer().unwrap();
    }
    assert!(!rig.state.download_warning().unwrap().contains("changed its behaviour"));
    rig.settle();
    let warning = rig.state.download_warning().unwrap();
    assert!(warning.contains("broken-store-cache changed its behaviour"), "{warning}");

    rig.act(Action::SelectStep(Step::Input));
    rig.act(Action::Export(Export::DownloadStep));
    assert_eq!(rig.state.download_warning(), None);
}

#[test]
fn an_invalid_result_and_passes_that_did_not_run_are_reported() {
    let mut rig = Rig::new();
    rig.edit("OpIEqual %bool", "OpIEqual %uint");
    assert!(warning(&mut rig).contains("It is invalid."));
    rig.edit("OpIEqual %uint", "OpIEqual %nothing");
    assert_eq!(warning(&mut rig).matches("No pass could run").count(), 1);

    let mut session = Rig::new().state.session;
    session.passes[0].name = "from-the-future".into();
    assert!(warning(&mut Rig::opened("", Some(session))).contains("from-the-future was skipped"));
}

#[test]
fn a_guessed_version_is_reported_until_the_text_states_one() {
    let mut rig = Rig::new();
    let module = rig.state.session.source.split_once('\n').unwrap().1.to_owned();
    let log = format!("; IR before pass ccp\n{module}; IR after last pass\n{module}");
    let stated = "; Version: 1.5\n";
    for guessed in [module.clone(), log.clone(), format!("{stated}{log}")] {
        rig.open("mine", &guessed);
        assert!(warning(&mut rig).contains("is a guess"));
    }
    rig.act(Action::Export(Export::AdoptInput));
    assert!(rig.state.log().is_none() && warning(&mut rig).contains("is a guess"));

    for text in [format!("{stated}{module}"), log.replacen('\n', &format!("\n{stated}"), 1)] {
        rig.open("mine", &text);
        assert_eq!(rig.download().unwrap()[4..8], [0, 5, 1, 0]);
        assert!(!warning(&mut rig).contains("guess"));
    }
}
