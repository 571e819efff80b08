//! Writing a lesson, meeting its goals, keeping the progress and handing it in.

use spvlab_lessons::{Lesson, Part, Standing, grade};

use super::harness::{ADDRESS, Harness};
use crate::model::Command;
use crate::panes::lessons::{Action, Edit, Export};
use crate::panes::{passes, rules};
use crate::ports::{Effect, Event};

const SOLUTION: [&str; 2] = ["%b0 = OpLoad %uint %b", "%b0 = OpSelect %uint %large %next %two"];

fn is_met(lab: &Harness) -> bool {
    lab.state.panes.lessons.status.clone().unwrap().ok().unwrap().is_met
}

/// The fragment of the link that is copied.
fn copied(lab: &mut Harness, export: Export) -> String {
    lab.effects.clear();
    lab.act(Action::Export(export));
    let text = lab.effects.iter().find_map(|effect| match effect {
        Effect::Copy { text, .. } => text.strip_prefix(ADDRESS)?.strip_prefix('#'),
        _ => None,
    });
    text.expect("a link is copied").into()
}

/// Another visit with the same storage.
fn revisit(lab: &Harness) -> Harness {
    let mut next = Harness::new();
    next.shelf.clone_from(&lab.shelf);
    next
}

fn two_page_draft() -> Harness {
    let mut lab = Harness::example("store-cache.spvasm");
    lab.act(Edit::New);
    lab.act(Edit::Title("Loads".into()));
    lab.act(Edit::Text("A *first* page".into()));
    lab.act(Edit::AddPage);
    lab.open("mine.spvasm", &lab.state.model.session.source.replace("%ten", "%limit"));
    lab.type_flags("--ccp");
    lab.act(Edit::Capture);
    lab.act(Edit::Goal(Some(Part::Passes)));
    lab.act(Edit::Requirements("at most 1 pass\n\nno %a1 = OpLoad".into()));
    lab
}

#[test]
fn a_lesson_is_written_shared_solved_and_graded() {
    let mut teacher = two_page_draft();
    assert!(!is_met(&teacher));
    let link = copied(&mut teacher, Export::LessonLink);
    teacher.act(Action::Export(Export::LessonFile));
    let lesson = Lesson::read(&teacher.saved_file().unwrap()).unwrap();

    let mut student = Harness::opened(&link, None);
    assert_eq!(student.state.model.session, lesson.pages[0].work.session);
    student.act(Action::Turn(1));
    assert!(student.state.model.session.source.contains("%limit") && !is_met(&student));
    // The hand-in waits for an answer that is still on its way.
    student.send(passes::Action::Remove(0));
    student.send(passes::Action::Add("store-cache".into()));
    student.send(Action::SetStudent("Ada".into()));
    let hand_in = copied(&mut student, Export::HandInLink);
    assert!(is_met(&student));
    let grade = grade(&lesson, &hand_in).unwrap();
    assert_eq!((grade.student.as_str(), grade.standings), ("Ada", vec![Some(Standing::Met)]));

    // A teacher who opens it sees the answer, and keeps nothing of it.
    let shelf = teacher.shelf.clone();
    teacher.act(Event::Navigated(hand_in));
    assert!(is_met(&teacher) && teacher.state.panes.lessons.page == 1 && teacher.shelf == shelf);

    let mut later = revisit(&student);
    later.act(Event::Navigated(link));
    later.act(Action::Turn(1));
    assert!(is_met(&later));
}

#[test]
fn a_draft_is_kept_unfinished_and_says_why_it_cannot_be_shared() {
    let mut lab = two_page_draft();
    lab.act(Edit::Requirements("few loads".into()));
    assert!(
        lab.state
            .panes
            .lessons
            .status
            .clone()
            .unwrap()
            .err()
            .unwrap()
            .cause
            .contains("must start with")
    );
    lab.act(Action::Export(Export::LessonLink));
    assert!(lab.state.model.messages.alert.as_ref().unwrap().contains("the goal of page 2"));

    let mut later = revisit(&lab);
    later.act(Action::Choose("draft-1".into()));
    later.act(Edit::Open);
    assert_eq!(later.state.panes.lessons.study, lab.state.panes.lessons.study);
    // Each takes a second press.
    later.act(Edit::RemovePage);
    assert_eq!(later.state.panes.lessons.open_page().unwrap().text, "A *first* page");
    later.act(Edit::RemovePage);
    assert_eq!(later.state.model.session.name, "mine.spvasm");
    later.act(Action::Remove("draft-1".into()));
    assert_eq!(later.shelf.len(), 1);
    later.act(Action::Remove("draft-1".into()));
    assert!(later.shelf.is_empty() && later.state.panes.lessons.study.is_none());
}

#[test]
fn editing_a_lesson_of_the_course_makes_a_copy() {
    let mut lab = two_page_draft();
    lab.open_lesson("ssa", 2);
    lab.act(Edit::Open);
    lab.act(Edit::MoveUp);
    assert_eq!(Vec::from_iter(lab.shelf.iter().map(|it| it.name.as_str())), ["draft-1", "draft-2"]);
    lab.act(Edit::Preview);
    assert!(lab.state.panes.lessons.open_page().unwrap().text.starts_with("Where two paths"));
    assert_eq!(lab.state.model.lesson.as_ref().map(|it| it.page), Some(1));
}

#[test]
fn an_unfinished_answer_is_kept_and_one_that_is_met_outlasts_later_tries() {
    let mut lab = Harness::new();
    lab.open_lesson("store-cache", 5);
    assert!(!is_met(&lab) && lab.shelf.is_empty());
    lab.edit("OpIMul", "OpHalfTyped");
    lab.settle();
    let mut lab = revisit(&lab);
    lab.open_lesson("store-cache", 5);
    assert!(lab.state.model.session.source.contains("OpHalfTyped"));

    lab.act(Action::StartOver);
    lab.edit(SOLUTION[0], SOLUTION[1]);
    lab.settle();
    assert!(is_met(&lab));
    lab.paste("OpCapability Shader ; pasted over it");
    assert!(!is_met(&lab));
    assert_eq!((lab.shelf[0].met, lab.shelf[0].goals), (1, 1));
    let mut lab = revisit(&lab);
    lab.open_lesson("store-cache", 5);
    assert!(is_met(&lab));
}

#[test]
fn a_goal_is_not_checked_again_for_a_change_of_view() {
    let mut lab = Harness::new();
    lab.open_lesson("rules", 3);
    lab.act(rules::Action::Edit("UMod(x, 16) => BitwiseAnd(x, 15)".into()));
    lab.send(Command::ShowCode(true));
    assert!(is_met(&lab) && !lab.settle().contains(&spvlab_protocol::query::QueryKind::CheckGoal));
}

#[test]
fn a_press_makes_an_entry_in_the_history_and_following_the_history_makes_none() {
    let mut lab = Harness::new();
    let entries =
        |lab: &Harness| lab.effects.iter().filter(|it| **it == Effect::NewHistoryEntry).count();
    lab.act(Action::Choose("ssa".into()));
    lab.act(Action::Turn(1));
    assert_eq!(entries(&lab), 2);
    lab.open_lesson("ssa", 1);
    lab.act(Event::LessonLeft);
    assert_eq!((entries(&lab), &lab.state.model.lesson), (2, &None));
}

#[test]
fn a_lesson_that_cannot_be_opened_says_why_and_leaves_the_work_alone() {
    let mut lab = Harness::new();
    let session = lab.state.model.session.clone();
    for (text, words) in [
        (
            r#"{"title": "Old", "pages": [{"example": "gone.spvasm"}]}"#,
            "names the example `gone.spvasm`",
        ),
        (r#"{"title": "Cut", "pag"#, "the lesson is damaged"),
    ] {
        lab.open("lesson.json", text);
        assert!(lab.state.model.messages.alert.as_ref().unwrap().contains(words));
    }
    lab.open_lesson("0123", 1);
    assert!(lab.state.model.messages.alert.as_ref().unwrap().contains("no lesson called \"0123\""));
    assert_eq!(lab.state.model.session, session);

    lab.open("order.json", include_str!("../../../../core/lessons/tests/lessons/0.2.0/order.json"));
    assert_eq!(lab.state.model.session.name, "short-loop.spvasm");
}
