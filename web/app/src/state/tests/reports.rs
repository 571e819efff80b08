//! Bug reports and downloads, which must be of what is on screen.

use spvlab_protocol::{Aspect, Format, Step};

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
    for text in
        ["opt --broken-store-cache --diff miscompile.reduced", "goes wrong", "- %red = OpLoad"]
    {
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
    assert!(report.contains("- `Different") && !report.contains("Same on"), "{report}");
}
