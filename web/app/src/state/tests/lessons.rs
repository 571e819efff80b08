//! Opens every page of every lesson, and does what it asks the reader to try.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use spvlab_protocol::{Aspect, Step};

use super::rig::Rig;
use super::screen::screen;
use crate::state::{Action, Effect, Event, PipelineAction, ReduceAction};

/// What the page shows and lacks, after the reader has done some things.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Claim {
    after: Vec<String>,
    shows: Vec<String>,
    lacks: Vec<String>,
}

fn lessons() -> Vec<Value> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../www/lessons");
    let read = |name: &str| -> Value {
        serde_json::from_slice(&fs::read(folder.join(format!("{name}.json"))).unwrap()).unwrap()
    };
    let names: Vec<String> = serde_json::from_value(read("index")).unwrap();
    assert_eq!(names.len() + 1, fs::read_dir(&folder).unwrap().count(), "the index lists them all");
    let named = |name: &String| {
        let mut lesson = read(name);
        lesson["name"] = name.as_str().into();
        lesson
    };
    names.iter().map(named).collect()
}

pub fn with_lessons(mut rig: Rig) -> Rig {
    rig.act(Action::Event(Event::LessonsLoaded(serde_json::from_value(lessons().into()).unwrap())));
    rig
}

fn perform(rig: &mut Rig, deed: &str) {
    let (verb, object) = deed.split_once(' ').unwrap_or((deed, ""));
    // Of several with one name, a reader would take the first that did something.
    let pass = |rig: &Rig| {
        let named =
            (0..rig.state.passes().len()).filter(|&it| rig.state.passes()[it].name == object);
        named.min_by_key(|&index| !rig.has_changed(index)).unwrap()
    };
    let action = match verb {
        "toggle" => Action::Pipeline(PipelineAction::Toggle(pass(rig))),
        "down" => Action::Pipeline(PipelineAction::Move { from: pass(rig), to: pass(rig) + 1 }),
        "flags" => return rig.type_flags(object),
        "step" if object == "output" => Action::SelectStep(Step::Output),
        "tab" => Action::ShowTab(serde_json::from_value(object.into()).unwrap()),
        "rewrite" => Action::ShowRewrite(object.parse().ok()),
        "find" => Action::Search(Some(object.into())),
        "light" => Action::Event(Event::Lit(Some(object.into()))),
        "compact" => Action::ToggleCompact,
        "reduce" => {
            Action::Reduce(ReduceAction::Failure(rig.state.session.view.step, Aspect::Behaviour))
        }
        "replace" => {
            let (from, to) = object.split_once(" => ").unwrap();
            rig.edit(from, to);
            rig.settle();
            return;
        }
        _ => panic!("no reader can \"{deed}\""),
    };
    rig.act(action);
}

#[test]
fn what_each_lesson_claims_still_happens() {
    let (mut rig, mut faults) = (with_lessons(Rig::new()), Vec::new());
    for (index, lesson) in lessons().iter().enumerate() {
        for (number, page) in lesson["pages"].as_array().unwrap().iter().enumerate() {
            let place = format!("{} page {}", lesson["name"], number + 1);
            let claims: Vec<Claim> = serde_json::from_value(page["claims"].clone()).unwrap();
            assert!(claims.iter().any(|it| it.shows.len() + it.lacks.len() > 0), "{place}");
            for claim in claims {
                rig.act(Action::ShowLesson(index, number));
                rig.act(Action::Scrolled(0..500));
                assert_eq!(rig.state.lessons.open, Some((index, number)), "{place} does not open");
                let view = &rig.state.session.view;
                assert_eq!(
                    page["view"]["search"].is_string(),
                    view.selected.is_some(),
                    "{place} finds nothing"
                );
                assert_eq!(rig.state.run.as_ref().unwrap().summary.skipped, [], "{place}");

                claim.after.iter().for_each(|deed| perform(&mut rig, deed));
                let screen = screen(&rig.state);
                let absent = claim.shows.iter().filter(|text| !screen.contains(*text));
                let wrong = Vec::from_iter(
                    absent.chain(claim.lacks.iter().filter(|text| screen.contains(*text))),
                );
                if !wrong.is_empty() {
                    faults.push(format!(
                        "{place}, after {:?}, is wrong about {wrong:?}:\n{screen}",
                        claim.after
                    ));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn a_lesson_leaves_the_document_alone_and_gives_the_work_back() {
    let mut rig = with_lessons(Rig::new());
    rig.edit("Collatz", "my own");
    rig.settle();
    rig.effects.clear();
    rig.act(Action::ShowLesson(0, 0));
    perform(&mut rig, "replace OpIMul => OpIAdd");
    rig.act(Action::ShowLesson(2, 0));
    perform(&mut rig, "toggle store-cache");
    rig.act(Action::ToggleCompact);
    assert!(
        !rig.effects
            .iter()
            .any(|effect| matches!(effect, Effect::SaveDocument { is_lesson: false, .. }))
    );
    rig.act(Action::CloseLesson);
    assert!(rig.state.session.source.contains("my own") && rig.state.lessons.open.is_none());
}

#[test]
fn a_shader_that_is_pasted_over_a_lesson_is_the_visitors_work() {
    let mut rig = with_lessons(Rig::new());
    rig.act(Action::ShowLesson(0, 0));
    rig.paste("OpCapability Shader ; mine");
    assert_eq!((rig.state.lessons.open, rig.state.session.name.as_str()), (None, ""));
    assert!(
        rig.effects
            .iter()
            .any(|effect| matches!(effect, Effect::SaveDocument { is_lesson: false, .. }))
    );
}

#[test]
fn a_file_that_is_opened_in_a_lesson_gets_the_default_recipe() {
    let mut rig = with_lessons(Rig::new());
    rig.act(Action::ShowLesson(3, 0));
    rig.open("mine.spvasm", "OpCapability Shader");
    assert_eq!(rig.state.session.passes, rig.state.catalog.unwrap().recipes[0].passes);
}
