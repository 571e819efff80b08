//! Opens every page of every lesson, and does what it asks the reader to try.

use serde::Deserialize;
use serde_json::Value;
use spvlab_lessons::COURSE;
use spvlab_protocol::{Aspect, Step};

use super::harness::Harness;
use super::screen::screen;
use crate::model::Command;
use crate::panes::{lessons, listing, passes, reduce, rules};
use crate::ports::{Effect, Event};

/// What the page shows and lacks, after the reader has done some things.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Claim {
    after: Vec<String>,
    shows: Vec<String>,
    lacks: Vec<String>,
}

fn perform(lab: &mut Harness, deed: &str) {
    let (verb, object) = deed.split_once(' ').unwrap_or((deed, ""));
    // Of several with one name, a reader would take the first that did something.
    let pass = |lab: &Harness| {
        let named = (0..lab.state.model.passes().len())
            .filter(|&it| lab.state.model.passes()[it].name == object);
        named.min_by_key(|&index| !lab.has_changed(index)).unwrap()
    };
    match verb {
        "toggle" => lab.act(passes::Action::Toggle(pass(lab))),
        "down" => lab.act(passes::Action::Move { from: pass(lab), to: pass(lab) + 1 }),
        "rules" => lab.act(rules::Action::Edit(object.into())),
        "flags" => lab.type_flags(object),
        "step" if object == "output" => lab.act(Command::SelectStep(Step::Output)),
        "tab" => lab.act(Command::ShowTab(serde_json::from_value(object.into()).unwrap())),
        "rewrite" => lab.act(Command::ShowRewrite(object.parse().ok())),
        "find" => lab.act(listing::Action::Search(Some(object.into()))),
        "light" => lab.act(Event::Lit(Some(object.into()))),
        "compact" => lab.act(listing::Action::ToggleCompact),
        "reduce" => {
            lab.act(reduce::Action::Failure(lab.state.model.session.view.step, Aspect::Behaviour))
        }
        "replace" => {
            let (from, to) = object.split_once(" => ").unwrap();
            lab.edit(from, to);
            lab.settle();
        }
        _ => panic!("no reader can \"{deed}\""),
    }
}

#[test]
fn what_each_lesson_claims_still_happens() {
    let (mut lab, mut faults) = (Harness::new(), Vec::new());
    for &(name, file) in COURSE {
        let lesson: Value = serde_json::from_str(file).unwrap();
        for (number, page) in (1..).zip(lesson["pages"].as_array().unwrap()) {
            // `core/lessons` solves each exercise, and only a browser has spirv-opt.
            if page["goal"].is_object() || page["passes"].to_string().contains("spirv-opt=") {
                continue;
            }
            let place = format!("{name} page {number}");
            let claims: Vec<Claim> = serde_json::from_value(page["claims"].clone()).unwrap();
            assert!(claims.iter().any(|it| it.shows.len() + it.lacks.len() > 0), "{place}");
            for claim in claims {
                lab.open_lesson(name, number);
                lab.act(listing::Action::Scrolled(0..500));
                let opened = lab.state.model.lesson.as_ref().map(|it| (it.name.as_str(), it.page));
                assert_eq!(opened, Some((name, number)), "{place} does not open");
                let view = &lab.state.model.session.view;
                assert_eq!(
                    page["view"]["search"].is_string(),
                    view.selected.is_some(),
                    "{place} finds nothing"
                );
                assert_eq!(lab.state.model.run().unwrap().summary.skipped, [], "{place}");

                claim.after.iter().for_each(|deed| perform(&mut lab, deed));
                let screen = screen(&lab.state);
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
    let mut lab = Harness::new();
    lab.edit("Collatz", "my own");
    lab.settle();
    lab.effects.clear();
    lab.open_lesson("reading", 1);
    perform(&mut lab, "replace OpIMul => OpIAdd");
    lab.open_lesson("store-cache", 1);
    perform(&mut lab, "toggle store-cache");
    lab.act(listing::Action::ToggleCompact);
    assert!(
        !lab.effects
            .iter()
            .any(|effect| matches!(effect, Effect::SaveDocument { is_lesson: false, .. }))
    );
    lab.act(lessons::Action::Close);
    assert!(
        lab.state.model.session.source.contains("my own")
            && lab.state.panes.lessons.study.is_none()
    );
}

#[test]
fn a_shader_that_is_pasted_over_a_lesson_is_the_visitors_work() {
    let mut lab = Harness::new();
    lab.open_lesson("reading", 1);
    lab.paste("OpCapability Shader ; mine");
    assert_eq!(
        (lab.state.panes.lessons.open_page(), lab.state.model.session.name.as_str()),
        (None, "")
    );
    assert!(
        lab.effects
            .iter()
            .any(|effect| matches!(effect, Effect::SaveDocument { is_lesson: false, .. }))
    );
}

#[test]
fn a_file_that_is_opened_in_a_lesson_gets_the_default_recipe() {
    let mut lab = Harness::new();
    lab.open_lesson("ssa", 1);
    lab.open("mine.spvasm", "OpCapability Shader");
    assert_eq!(lab.state.model.session.passes, lab.state.model.catalog.unwrap().recipes[0].passes);
}
