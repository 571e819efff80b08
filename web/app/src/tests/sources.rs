//! The way from GLSL to a run. The tests answer for the compiler, which is JavaScript.

use spvlab_protocol::Diagnostic;
use spvlab_protocol::query::Worker;

use super::harness::Harness;
use crate::model::{Command, Setting};
use crate::panes::{input, share};
use crate::ports::{Compilation, Compiled, Effect, Event, News, Task};
use crate::state::Status;

const GLSL: &str = "#version 450\nvoid main() {}\n";

fn compiles(lab: &mut Harness) -> Vec<(String, Option<String>)> {
    let asked = std::mem::take(&mut lab.effects).into_iter().filter_map(|effect| match effect {
        Effect::Ask { task: Task::Compile(Compilation { files, stage, .. }), .. } => {
            Some((files[0].text.to_string(), stage))
        }
        _ => None,
    });
    asked.collect()
}

/// Any module will do, so this gives the output of an example.
fn succeed(lab: &mut Harness) {
    let bytes = Harness::example("local-struct.spvasm").download().map(Into::into);
    answer(lab, Compiled { compiler: "mock".into(), bytes, errors: Vec::new() });
}

fn answer(lab: &mut Harness, compiled: Compiled) {
    lab.tell(Worker::Compiler, News::Compiled(compiled));
    lab.settle();
}

#[test]
fn nothing_is_compiled_until_the_stage_is_known() {
    let mut lab = Harness::new();
    lab.open("shader.txt", GLSL);
    assert!(lab.state.model.needs_stage() && compiles(&mut lab).is_empty());
    lab.act(input::Action::Set(Setting::Stage("compute")));
    assert_eq!(compiles(&mut lab), [(GLSL.into(), Some("comp".into()))]);
    succeed(&mut lab);
    assert_eq!(lab.state.status(), Status::Ready);
    assert!(lab.state.model.run().unwrap().job.compiled.is_some());
}

#[test]
fn an_answer_for_an_older_text_is_dropped_and_only_the_last_edit_is_compiled() {
    let mut lab = Harness::new();
    lab.open("shader.frag", GLSL);
    compiles(&mut lab);
    for edit in ["{ }", "{  }"] {
        lab.send(Event::Edited(GLSL.replace("{}", edit).into()));
        lab.settle();
    }
    succeed(&mut lab);
    assert!(lab.state.model.run().unwrap().job.compiled.is_none());
    assert_eq!(compiles(&mut lab), [(GLSL.replace("{}", "{  }"), Some("frag".into()))]);
}

#[test]
fn a_download_waits_for_the_compiler_to_finish_the_last_edit() {
    let mut lab = Harness::new();
    lab.open("shader.vert", GLSL);
    succeed(&mut lab);
    lab.send(Event::Edited(GLSL.replace("{}", "{ }").into()));
    assert_eq!(lab.download(), None);
    succeed(&mut lab);
    assert!(lab.saved_file().is_some());
    assert!(lab.download_warning().unwrap().contains("has no gl_Position"));
}

#[test]
fn a_source_with_errors_keeps_its_language_and_can_be_shared() {
    let mut lab = Harness::new();
    lab.open("shader.frag", GLSL);
    succeed(&mut lab);
    lab.send(Event::Edited("vo".into()));
    lab.act(share::Action::Link);
    let error = Diagnostic::at_line(1, "no".into());
    answer(
        &mut lab,
        Compiled { compiler: "mock".into(), bytes: None, errors: vec![error.clone()] },
    );
    assert_eq!(lab.state.model.build.errors, [error]);

    let Some(Effect::PublishLink(fragment)) = lab.effects.pop() else { panic!("no link") };
    let opened = Harness::opened(&fragment, None).state.model.session;
    assert_eq!((&*opened.source, opened.language.map(|it| it.name)), ("vo", Some("glsl")));
}

#[test]
fn a_compiler_that_does_not_load_marks_no_line_and_can_be_tried_again() {
    let mut lab = Harness::new();
    lab.open("shader.frag", GLSL);
    assert_eq!(compiles(&mut lab).len(), 1);
    lab.tell(Worker::Compiler, News::Unanswerable("it could not be loaded".into()));
    lab.settle();
    let model = &lab.state.model;
    assert_eq!(model.build.failure.as_ref().unwrap().message, "it could not be loaded");
    assert!(lab.marks().is_empty() && model.run().is_none());
    assert_eq!((lab.state.status(), compiles(&mut lab).len()), (Status::Error, 0));

    lab.act(Command::Retry);
    assert_eq!(compiles(&mut lab).len(), 1);
    succeed(&mut lab);
    assert_eq!(lab.state.status(), Status::Ready);
}
