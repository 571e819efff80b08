//! A text that is pasted over another.

use super::rig::Rig;
use crate::examples::EXAMPLES;
use crate::state::{Action, Event};

const VERTEX: &str = "#version 450
layout(location = 0) in vec4 a;
layout(location = 1) in vec4 b;
layout(location = 0) out vec4 c;
void main() {
  c = a + b;
  gl_Position = a;
}
";

fn name_and_stage(rig: &Rig) -> (&str, Option<&str>) {
    (&rig.state.session.name, rig.state.session.stage.as_deref())
}

#[test]
fn only_a_new_version_of_a_shader_keeps_its_name_and_stage() {
    let other = "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() {\n  c = vec4(1);\n}";
    for (pasted, expected) in [
        (VERTEX.replace("a + b", "a * b").as_str(), ("mesh.vert", Some("vertex"))),
        (&VERTEX.replace("gl_Position = a", "c += gl_FragCoord"), ("", Some("fragment"))),
        (&VERTEX.replace("gl_Position = a", "c += a"), ("", None)),
        ("#version 450\nlayout(local_size_x = 8) in;\nvoid main() {}", ("", Some("compute"))),
        (other, ("", None)),
        ("@fragment fn main() {}", ("", None)),
        ("OpCapability Shader", ("", None)),
    ] {
        let mut rig = Rig::new();
        rig.open("mesh.vert", VERTEX);
        rig.paste(pasted);
        assert_eq!(name_and_stage(&rig), expected, "{pasted}");
    }
}

#[test]
fn no_example_passes_for_a_version_of_another() {
    let mut rig = Rig::new();
    let recipe = rig.state.catalog.as_ref().unwrap().recipes[0].passes.clone();
    for (index, old) in EXAMPLES.iter().enumerate() {
        for new in EXAMPLES.iter().filter(|new| new.file != old.file) {
            rig.send(Action::LoadExample(index));
            rig.event(Event::Replaced(new.source.into()));
            assert_eq!(name_and_stage(&rig), ("", None), "{} over {}", new.file, old.file);
            assert_eq!(rig.state.session.passes, recipe);
        }
    }
}

#[test]
fn the_shader_before_comes_back_whole_after_undo_or_a_cut() {
    for between in ["OpCapability Shader", ""] {
        let mut rig = Rig::example("miscompile.spvasm");
        let before = rig.state.session.clone();
        rig.paste(between);
        assert_ne!(rig.state.session.passes, before.passes);
        rig.paste(&before.source);
        assert_eq!(rig.state.session, before);
    }
}
