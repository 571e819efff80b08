//! The inputs of the Run view.

use spvlab_protocol::{InputEdit, Tab};

use super::harness::Harness;
use crate::model::Command;
use crate::panes::execution::Action;

#[test]
fn other_inputs_keep_the_settings_and_old_outputs_are_marked_until_theirs_come() {
    let mut lab = Harness::new();
    lab.act(Command::ShowTab(Tab::RUN));
    let settings = [r#""workgroups":[2,1,1]"#, r#""specialization":[{"id":7,"words":[5]}]"#];
    lab.act(Action::Edit(InputEdit::Json(format!(r#"{{"seed":1,{}}}"#, settings.join(",")))));
    assert!(!lab.state.panes.execution.is_outdated);

    lab.send(Action::Edit(InputEdit::Shuffle));
    assert!(lab.state.panes.execution.is_outdated);
    lab.settle();
    assert!(!lab.state.panes.execution.is_outdated);
    let inputs = lab.state.model.session.view.inputs.as_ref().unwrap();
    assert!(inputs.contains(r#""seed":2"#) && inputs.contains(settings[0]), "{inputs}");
    assert!(inputs.contains(settings[1]), "{inputs}");
}
