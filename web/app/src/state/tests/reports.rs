//! Bug reports and downloads, which must be of what is on screen.

use spvlab_protocol::{Aspect, Format, Step, Tab};

use super::rig::Rig;
use crate::state::{Action, Effect, Export, PipelineAction, ReduceAction, Sharing};

fn report(rig: &mut Rig) -> String {
    rig.act(Action::Share(Sharing::Report));
    let Some(Effect::Copy { text, .. }) = rig.effects.pop() else { panic!("nothing is copied") };
    text
}

#[test]
fn after_a_reduction_they_are_of_its_result() {
    let mut rig = Rig::example("miscompile.spvasm");
    rig.act(Action::Reduce(ReduceAction::Failure(Step::Pass(0), Aspect::Behaviour)));
    let report = report(&mut rig);
    for text in ["opt --broken-store-cache --diff \"$input", "goes wrong", "- %red = OpLoad"] {
        assert!(report.contains(text), "{text} is not in {report}");
    }
    rig.act(Action::Export(Export::Download(Format::Binary)));
    let Some(Effect::SaveFile { name, bytes }) = rig.effects.pop() else { panic!("no download") };
    assert_eq!(name, "miscompile.reduced.spv");
    assert_eq!(bytes, rig.state.reduction.unwrap().stages.last().unwrap().binary);
}

#[test]
fn a_report_of_a_comparison_has_its_verdict_and_names_the_other_side() {
    let mut rig = Rig::example("miscompile.spvasm");
    rig.act(Action::Pin);
    rig.act(Action::Pipeline(PipelineAction::Toggle(0)));
    let report = report(&mut rig);
    assert!(
        report.contains("against the output of `spvlab opt --broken-store-cache -O`"),
        "{report}"
    );
    assert!(report.contains("Different: location 0") && !report.contains("Same on"), "{report}");
    let commands = r#"spvlab opt --skip-validation -O "$input" -o "$work/after.spvasm"
spvlab opt --skip-validation --broken-store-cache -O "$input" -o "$work/pinned.spvasm"
spvlab diff "$work/pinned.spvasm" "$work/after.spvasm""#;
    assert!(report.contains(commands) && report.contains("- `Inputs: {"), "{report}");
}

#[track_caller]
fn assert_reports(rig: &mut Rig, present: &[&str], absent: &[&str]) {
    let report = report(rig);
    present.iter().for_each(|text| assert!(report.contains(text), "{text} is not in {report}"));
    absent.iter().for_each(|text| assert!(!report.contains(text), "{text} is in {report}"));
}

#[test]
fn a_report_says_what_is_wrong_with_the_input() {
    let mut rig = Rig::new();
    rig.edit("OpIEqual %bool", "OpIEqual %uint");
    rig.settle();
    assert_reports(
        &mut rig,
        &["The input is invalid`\n- `OpIEqual", "opt --skip-validation -O"],
        &[],
    );
    rig.edit("OpIEqual", "OpIEquals");
    rig.settle();
    assert_reports(&mut rig, &["### Errors on", "unknown opcode"], &["spvlab opt"]);
}

#[test]
fn a_report_claims_no_rewrite_that_is_not_shown_and_no_pass_that_is_off() {
    let mut rig = Rig::new();
    rig.act(Action::ShowRewrite(Some(1)));
    assert_reports(&mut rig, &["rewrite 1"], &[]);
    rig.act(Action::ShowTab(Tab::Run));
    assert_reports(&mut rig, &["Same on"], &["rewrite 1"]);
    rig.act(Action::Pipeline(PipelineAction::Toggle(rig.shown_pass())));
    assert_reports(&mut rig, &["switched off"], &["Same on"]);
}

#[test]
fn the_command_for_a_log_has_real_flags_and_spares_the_log() {
    let mut rig = Rig::new();
    let module = rig.state.session.source.clone();
    let passes = ["interp-fixup", "remove-unused-interface-variables-pass"];
    let log = passes.map(|pass| format!("; IR before pass {pass}\n{module}")).concat();
    rig.open("my.log", &format!("{log}; IR after last pass\n{module}"));
    let command = "spirv-opt --remove-unused-interface-variables --print-all \"$work/first.spv";
    assert_reports(&mut rig, &[command, "have no flag are left out"], &["> my.log"]);
    rig.act(Action::Pin);
    assert_reports(&mut rig, &["spvlab diff \"$pinned\" \"$after\""], &["spirv-opt"]);
}

#[test]
fn a_comparison_tells_versions_apart() {
    let mut rig = Rig::new();
    let text = rig.state.session.source.clone();
    let figures = |rig: &Rig| rig.state.comparison.figures.clone().unwrap().unwrap();
    rig.pin_file("same.spvasm", &text);
    rig.act(Action::SelectStep(Step::Input));
    assert!(figures(&rig).is_same && figures(&rig).versions.is_none());

    rig.pin_file("newer.spvasm", &text.replace("Version: 1.3", "Version: 1.6"));
    rig.act(Action::SelectStep(Step::Input));
    assert!(!figures(&rig).is_same && figures(&rig).parting.is_none());
    let stated = ["Pinned: SPIR-V 1.6. Yours: SPIR-V 1.3.", "~ ; Version: [-1.6-] {+1.3+}"];
    assert_reports(&mut rig, &stated, &["Nothing changed"]);
}

/// A digest takes two array types of one length for the same, whatever their strides.
#[test]
fn a_comparison_tells_look_alike_types_apart() {
    let module = |used: &str| {
        format!(
            "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450
            OpDecorate %tight ArrayStride 4 OpDecorate %wide ArrayStride 16
            %uint = OpTypeInt 32 0 %two = OpConstant %uint 2
            %tight = OpTypeArray %uint %two %wide = OpTypeArray %uint %two
            %block = OpTypeStruct {used}"
        )
    };
    let mut rig = Rig::new();
    rig.open("tight.spvasm", &module("%tight"));
    rig.pin_file("wide.spvasm", &module("%wide"));
    rig.act(Action::SelectStep(Step::Input));
    assert!(!rig.state.comparison.figures.unwrap().unwrap().is_same);
}
