//! `spvlab grade`

use spvlab::session::PassChoice;
use spvlab_lessons::{Answer, Packing, Study};

use crate::{Directory, assert_has};

/// A hand-in for the lesson on rules, with an answer to its first goal.
fn hand_in(student: &str, rule: &str) -> String {
    let mut study = Study { student: student.into(), ..Study::of_course("rules").unwrap() };
    let mut work = study.lesson.pages[2].work.clone();
    work.session.passes = vec![PassChoice::of_rules(rule)];
    study.answers[2] = Some(Answer { work, is_met: true });
    format!("http://localhost/#{}", study.pack(Packing::HandIn).unwrap())
}

const RIGHT: &str = "UMod(x, 16) => BitwiseAnd(x, 15)";

#[test]
fn each_link_gets_a_row_whether_it_is_typed_or_in_a_file() {
    let directory = Directory::new();
    let (ada, bo) = (hand_in("Ada", RIGHT), hand_in("Bø, \"B\"", "UMod(x, 16) => 0"));
    let list = format!("\u{feff}name,link\r\nBo,\"{bo}\"\r\nCy,{}\r\n", &ada[..60]);
    directory.write("class.csv", Vec::from_iter(list.encode_utf16().flat_map(u16::to_le_bytes)));
    let table = directory
        .run(&format!("grade rules {ada} class.csv in.spvasm"))
        .exits(1, &["2 of 4"])
        .text();
    let rows = Vec::from_iter(table.lines());
    assert_eq!(
        rows[..2],
        ["student,from,goals met,page 3,page 4,notes", "Ada,link 1,1,met,no answer,"]
    );
    assert!(
        rows[2].starts_with("\"Bø, \"\"B\"\"\",class.csv:2,0,not met,no answer,\"page 3 needs"),
        "{table}"
    );
    assert!(rows[3].starts_with(",class.csv:3,,,,the link is cut short"), "{table}");
    assert_eq!(rows[4..], [",in.spvasm,,,,the file holds no link"]);
}

#[test]
fn a_name_stays_text_in_a_spreadsheet() {
    let names = ["=1+1", "+1", "-1", "@A1", "007", "true", "a;=1+1", "a\n=1\u{1b}"];
    let links = names.map(|name| hand_in(name, RIGHT)).join(" ");
    let table = Directory::new().run(&format!("grade rules {links}")).succeeds().text();
    let cells = Vec::from_iter(table.lines().skip(1).map(|row| row.split(',').next().unwrap()));
    assert_eq!(cells, ["'=1+1", "'+1", "'-1", "'@A1", "'007", "'true", "a;'=1+1", "a =1 "]);
}

#[test]
fn the_lesson_is_a_file_or_a_link_but_never_a_hand_in() {
    let (directory, study, link) =
        (Directory::new(), Study::of_course("rules").unwrap(), hand_in("Ada", RIGHT));
    let of_lesson = format!("#{}", Study::new(study.lesson.clone()).pack(Packing::Lesson).unwrap());
    directory.write("lesson.json", study.lesson.write().unwrap());
    directory.write("lesson.spvlab", &of_lesson);
    for lesson in ["lesson.json", "lesson.spvlab", &of_lesson] {
        assert_has(
            &directory.run(&format!("grade {lesson} {link}")).succeeds().text(),
            &["Ada,link 1,1,met"],
        );
    }
    directory.run(&format!("grade {link} {link}")).exits(1, &["this is a hand-in"]);
    directory.write("lesson.json", r#"{"title": "Old", "pages": [{"example": "gone.spvasm"}]}"#);
    directory
        .run(&format!("grade lesson.json {link}"))
        .exits(1, &["lesson.json: page 1 names the example `gone.spvasm`"]);
    directory.run(&format!("opt {link} --diff")).exits(1, &["give it to `spvlab grade`"]);
}
