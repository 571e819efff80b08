//! Lessons and their goals, in the page's terms.

use spvlab_lessons::{COURSE, Page, Standing, Study, Work, check, course_lesson};
use spvlab_protocol::lessons::{CourseEntry, GoalStatus};
use spvlab_protocol::{Finding, Outcome};

use crate::Result;

pub fn course() -> Vec<CourseEntry> {
    let entry = |&(name, _): &(&str, &str)| {
        let lesson = course_lesson(name)?.ok()?;
        Some(CourseEntry { name: name.into(), title: lesson.title, summary: lesson.summary })
    };
    COURSE.iter().filter_map(entry).collect()
}

/// Progress that can't be read does not keep a lesson of the course from opening.
pub fn named(name: &str, progress: Option<&str>) -> Result<Study> {
    let is_of_course = COURSE.iter().any(|it| it.0 == name);
    match progress.map(|progress| Study::resume(name, progress)) {
        Some(resumed) if resumed.is_ok() || !is_of_course => Ok(resumed?),
        _ if is_of_course => Ok(Study::of_course(name)?),
        _ => Err(format!(
            "this browser has no lesson called \"{name:.100}\". One that is not of the course opens \
            from its own link or file."
        )
        .into()),
    }
}

pub fn goal_status(page: &Page, answer: &Work) -> Result<GoalStatus> {
    let report = check(page, answer)?;
    let finding = |spvlab_lessons::Finding { standing, wanted, found }| Finding {
        outcome: match standing {
            Standing::Met | Standing::Tested => Outcome::Good,
            Standing::Undecided => Outcome::Inconclusive,
            Standing::Unmet => Outcome::Bad,
        },
        summary: if found.is_empty() { wanted } else { format!("{wanted}: {found}") },
        ..Finding::default()
    };
    Ok(GoalStatus {
        is_met: report.standing.is_met(),
        standing: report.standing.words().into(),
        findings: report.findings.into_iter().map(finding).collect(),
        remark: report.remark,
    })
}
