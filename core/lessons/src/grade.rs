//! Checks a hand-in against the teacher's own copy of a lesson.

use crate::{Lesson, Result, Standing, Study, check};

pub struct Grade {
    pub student: String,
    /// One for each goal. It is absent if there is no answer.
    pub standings: Vec<Option<Standing>>,
    /// Why each goal that is not met is not, and whether the hand-in is of another lesson.
    pub notes: Vec<String>,
}

/// The lesson inside the link has no say, since the student could have changed it.
pub fn grade(lesson: &Lesson, link: &str) -> Result<Grade> {
    let hand_in = Study::unpack(link)?;
    if !hand_in.is_handed_in {
        return Err(
            "this is the link of a lesson, with no answers: Hand in gives the right one".into()
        );
    }
    let (mut standings, mut notes) = (Vec::new(), Vec::new());
    if hand_in.lesson.title != lesson.title {
        notes.push(format!("it was handed in for the lesson \"{}\"", hand_in.lesson.title));
    }
    let mut answers = hand_in.answers_by_goal();
    for index in lesson.exercises() {
        let Some(answer) = answers.next().flatten() else {
            standings.push(None);
            continue;
        };
        let number = index + 1;
        let report = check(&lesson.pages[index], &answer.work)
            .map_err(|why| format!("the goal of page {number} can't be checked: {why}"))?;
        let worst = report
            .findings
            .iter()
            .find(|it| it.standing == report.standing && !it.standing.is_met());
        notes.extend(worst.map(|it| format!("page {number} needs {}: {}", it.wanted, it.found)));
        standings.push(Some(report.standing));
    }
    Ok(Grade { student: hand_in.student.clone(), standings, notes })
}
