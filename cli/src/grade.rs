//! `spvlab grade`

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use spvlab::input::decode_text;
use spvlab_lessons::{Grade, Lesson, Standing, Study, course_lesson, grade, is_lesson_file};

use crate::report::Failure;
use crate::{files, link};

/// Check students' answers to a lesson, and print a table as CSV
///
/// Each goal is checked again, against LESSON. The table has a row for each link. The exit status
/// is 1 if some link could not be read, and its row then says why.
#[derive(clap::Args)]
pub struct Arguments {
    /// The lesson's file or link, or the name of one of the course, such as ssa
    lesson: PathBuf,

    /// What Hand in gave, or a text file with any number of such links
    #[arg(value_name = "LINK", required = true)]
    links: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let lesson = read_lesson(&arguments.lesson)?;
    let pages = Vec::from_iter(lesson.exercises().map(|index| format!("page {}", index + 1)));
    if pages.is_empty() {
        return Err(
            Failure::Refused.because("the lesson has no goals, so there is nothing to grade")
        );
    }
    let links = Vec::from_iter(
        (1..).zip(&arguments.links).flat_map(|(number, path)| links_in(path, number)),
    );
    let grades: Vec<_> = links.par_iter().map(|(_, link)| grade(&lesson, link.as_ref()?)).collect();

    let heading = ["student", "from", "goals met"].map(String::from).into_iter();
    let mut rows = vec![heading.chain(pages.clone()).chain(["notes".into()]).collect()];
    rows.extend(
        links.iter().zip(&grades).map(|((place, _), grade)| row(place, grade, pages.len())),
    );
    files::print(&to_csv(rows).map_err(|why| Failure::Refused.because(why))?)?;
    match grades.iter().filter(|grade| grade.is_err()).count() {
        0 => Ok(()),
        count => Err(Failure::Refused.because(format_args!(
            "{count} of {} could not be graded: see the notes",
            grades.len()
        ))),
    }
}

fn read_lesson(path: &Path) -> Result<Lesson, Failure> {
    let of_link = |link: &str| match Study::unpack(link)? {
        Study { is_handed_in: true, .. } => {
            Err("this is a hand-in: give the lesson itself first".into())
        }
        study => Ok(study.lesson),
    };
    let of_course = path.to_str().filter(|_| !path.is_file()).and_then(course_lesson);
    let (place, lesson) = match (link::typed(path), of_course) {
        (Some(link), _) => (link::TYPED.into(), of_link(link)),
        (_, Some(lesson)) => (files::input_name(path), lesson),
        _ => {
            let bytes = files::read(path)?;
            let text = decode_text(&bytes);
            let link =
                text.split_whitespace().find_map(as_link).filter(|_| !is_lesson_file(&bytes));
            (files::input_name(path), link.map_or_else(|| Lesson::read(&bytes), of_link))
        }
    };
    lesson.map_err(|why| Failure::Refused.because(format_args!("{place}: {why}")))
}

/// Each with where it is from. A file that gives none still gets a row, so that no student is lost.
fn links_in(path: &Path, number: usize) -> Vec<(String, Result<String, String>)> {
    if let Some(link) = link::typed(path) {
        return vec![(format!("link {number}"), Ok(link.into()))];
    }
    let name = files::input_name(path);
    let Ok(bytes) = files::read(path) else {
        return vec![(name, Err("the file can't be read".into()))];
    };
    let text = decode_text(&bytes).replace("\r\n", "\n");
    let lines = (1..).zip(text.split(['\n', '\r']));
    let links = lines.flat_map(|(line, text)| {
        let words = text.split(|it: char| it.is_whitespace() || ",;\"'<>()".contains(it));
        words.filter_map(as_link).map(move |link| (line, link))
    });
    let links =
        Vec::from_iter(links.map(|(line, link)| (format!("{name}:{line}"), Ok(link.into()))));
    if links.is_empty() { vec![(name, Err("the file holds no link".into()))] } else { links }
}

fn as_link(word: &str) -> Option<&str> {
    (word.contains("#v") || word.starts_with("v1.")).then_some(word)
}

fn row(place: &str, grade: &Result<Grade, String>, goals: usize) -> Vec<String> {
    let Grade { student, standings, notes } = match grade {
        Ok(grade) => grade,
        Err(why) => {
            return [
                vec![String::new(), as_text(place)],
                vec![String::new(); 1 + goals],
                vec![as_text(why)],
            ]
            .concat();
        }
    };
    let met = standings.iter().flatten().filter(|it| it.is_met()).count();
    let cells = standings.iter().map(|it| it.map_or("no answer", Standing::words).to_owned());
    [as_text(student), as_text(place), met.to_string()]
        .into_iter()
        .chain(cells)
        .chain([as_text(&notes.join(". "))])
        .collect()
}

/// A spreadsheet takes `=1+1` for a formula, and `007` for a number, unless an apostrophe comes
/// first. One that splits at semicolons finds such a cell after each of those too.
fn as_text(text: &str) -> String {
    let guarded = text.split(';').enumerate().map(|(index, part)| {
        let part = part.replace(char::is_control, " ");
        let is_word = part.trim_start().chars().next().is_none_or(char::is_alphabetic);
        let is_truth =
            index == 0 && ["true", "false"].iter().any(|it| part.eq_ignore_ascii_case(it));
        if is_word && !is_truth { part } else { format!("'{part}") }
    });
    Vec::from_iter(guarded).join(";")
}

fn to_csv(rows: Vec<Vec<String>>) -> Result<String, Box<dyn std::error::Error>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| writer.write_record(row))?;
    Ok(String::from_utf8(writer.into_inner()?)?)
}
