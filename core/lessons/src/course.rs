//! The built-in lessons, and the examples that any lesson may name.

use crate::{Lesson, Result};

macro_rules! course {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../course/", $name, ".json")))),*] };
}

/// Each lesson's name and file, in order.
pub static COURSE: &[(&str, &str)] = course![
    "reading",
    "control-flow",
    "store-cache",
    "ssa",
    "folding",
    "dead-code",
    "scalar-replacement",
    "inlining",
    "subroutines",
    "loops",
    "order",
    "uniformity",
    "floats",
    "legalization",
    "rules",
    "miscompile",
    "reporting"
];

static EXAMPLES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

pub fn course_lesson(name: &str) -> Option<Result<Lesson>> {
    COURSE.iter().find(|it| it.0 == name).map(|(_, file)| Lesson::read(file.as_bytes()))
}

pub(crate) fn example(name: &str) -> Option<&'static str> {
    EXAMPLES.iter().find(|it| it.0 == name).map(|it| it.1)
}
