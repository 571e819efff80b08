mod course;
mod files;
mod goals;
mod hand_ins;
mod markdown;

use serde_json::{Value, json};
use spvlab::session::PassChoice;
use spvlab_lessons::{GoalReport, Lesson, Page, Work, check};

/// A lesson of one page, which has these fields.
fn lesson_of(page: Value) -> Result<Lesson, String> {
    Lesson::read(json!({"title": "A test", "pages": [page]}).to_string().as_bytes())
}

/// The page's work after some deeds, one a line: `OLD => NEW` edits the shader, and `passes`, `rules`
/// or `inputs` sets those. In the new text of an edit, `|` starts a line.
fn answer(page: &Page, deeds: &str) -> Work {
    let mut work = page.work.clone();
    let session = &mut work.session;
    for deed in deeds.lines().map(str::trim) {
        match deed.split_once(' ').unwrap_or((deed, "")) {
            ("passes", flags) => session.passes = spvlab::flags::from_line(flags).unwrap().passes,
            ("rules", text) => session.passes = vec![PassChoice::of_rules(text)],
            ("inputs", json) => session.view.inputs = Some(json.into()),
            _ => {
                let (old, new) = deed.split_once(" =>").unwrap();
                assert!(session.source.contains(old), "the shader has no {old}");
                session.source = session.source.replacen(old, &new.replace('|', "\n"), 1).into();
            }
        }
    }
    work
}

fn report(page: &Page, deeds: &str) -> GoalReport {
    check(page, &answer(page, deeds)).unwrap()
}

/// What a report holds against an answer.
fn complaints(report: &GoalReport) -> String {
    let unmet = report.findings.iter().filter(|it| !it.standing.is_met());
    unmet.map(|it| format!("{}: {}\n", it.wanted, it.found)).collect()
}
