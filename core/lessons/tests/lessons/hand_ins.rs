//! Links of lessons and of answers, and their grades.

use spvlab::permalink::{self, LinkError, pack_json, unpack_json};
use spvlab_lessons::{Answer, Lesson, Packing, Standing, Study, course_lesson, grade};

use crate::answer;

const RIGHT: &str = "rules UMod(x, 16) => BitwiseAnd(x, 15)";
const WRONG: &str = "rules SDiv(x, 4) => 0";

/// The lesson on rules, as a teacher's own.
fn own_lesson() -> Lesson {
    Lesson { title: "Mine".into(), ..course_lesson("rules").unwrap().unwrap() }
}

/// Each answer is said to be met.
fn answered(mut study: Study, deeds: &[&str]) -> Study {
    for (page, deeds) in study.lesson.exercises().zip(deeds) {
        study.answers[page] =
            Some(Answer { work: answer(&study.lesson.pages[page], deeds), is_met: true });
    }
    Study { student: " Zoë ".into(), ..study }
}

#[test]
fn a_grade_is_of_the_answers_and_not_of_what_the_link_says_of_them() {
    for study in [Study::new(own_lesson()), Study::of_course("rules").unwrap()] {
        let progress = answered(study.clone(), &[RIGHT, WRONG]).pack(Packing::Progress).unwrap();
        let mut forged: serde_json::Value = unpack_json(&progress).unwrap();
        forged["purpose"] = "hand_in".into();
        let grade = grade(&study.lesson, &pack_json(&forged).unwrap()).unwrap();
        assert_eq!(
            (grade.student.as_str(), grade.standings),
            ("Zoë", vec![Some(Standing::Met), Some(Standing::Unmet)])
        );
        assert!(
            matches!(&grade.notes[..], [note] if note.starts_with("page 4 needs")),
            "{:?}",
            grade.notes
        );
    }
}

#[test]
fn a_student_who_eases_the_goal_is_graded_by_the_teachers() {
    let mut eased = Lesson { title: "Eased".into(), ..own_lesson() };
    eased.pages[2].goal.as_mut().unwrap().require.clear();
    let link = answered(Study::new(eased.clone()), &["rules IAdd(x, 0) => x"])
        .pack(Packing::HandIn)
        .unwrap();
    assert_eq!(grade(&eased, &link).unwrap().standings, [Some(Standing::Met), None]);
    let strict = grade(&own_lesson(), &link).unwrap();
    assert_eq!(strict.standings, [Some(Standing::Unmet), None]);
    assert_eq!(strict.notes[0], "it was handed in for the lesson \"Eased\"");
}

#[test]
fn answers_stay_with_their_goals_when_a_page_of_words_is_added() {
    let link = answered(Study::new(own_lesson()), &[RIGHT]).pack(Packing::HandIn).unwrap();
    let mut longer = own_lesson();
    longer.pages.insert(0, longer.pages[0].clone());
    assert_eq!(grade(&longer, &link).unwrap().standings, [Some(Standing::Met), None]);
}

#[test]
fn a_lessons_link_has_no_answers_and_each_kind_of_link_is_named_where_another_is_wanted() {
    let link = answered(Study::new(own_lesson()), &[RIGHT]).pack(Packing::Lesson).unwrap();
    assert!(Study::unpack(&link) == Ok(Study::new(own_lesson())));
    assert!(grade(&own_lesson(), &link).err().unwrap().contains("with no answers"));
    assert_eq!(permalink::unpack(&link), Err(LinkError::Lesson));
    let of_view = permalink::pack(&own_lesson().pages[0].work.session).unwrap();
    assert!(Study::unpack(&of_view).unwrap_err().contains("the link of one view"));
    assert!(Study::unpack(&link[..200]).unwrap_err().contains("cut short"));
}

#[test]
fn progress_is_found_again_after_a_change_of_words_but_not_of_goals() {
    let mut lesson = own_lesson();
    lesson.pages[0].text += " Mended.";
    assert_eq!(Study::new(lesson.clone()).name, Study::new(own_lesson()).name);
    lesson.pages[2].goal.as_mut().unwrap().require.clear();
    assert_ne!(Study::new(lesson).name, Study::new(own_lesson()).name);
}

#[test]
fn an_unfinished_draft_is_kept_but_not_shared() {
    let draft = Study::new(Lesson { title: String::new(), ..own_lesson() });
    assert_eq!(draft.pack(Packing::Lesson).unwrap_err(), "the lesson has no title");
    assert!(Study::resume(&draft.name, &draft.pack(Packing::Progress).unwrap()) == Ok(draft));
}
