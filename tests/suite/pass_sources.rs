//! What holds of the passes as a whole: they stand alone, and say why they refuse.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use spvlab::passes::PASSES;

/// The folders of `core/passes/src` in which each file, or each folder, is one pass or a family.
const FAMILIES: [&str; 9] = [
    "calls",
    "cleanup",
    "control",
    "descriptors",
    "legalize",
    "loops",
    "memory",
    "module",
    "values",
];

/// Each file below a folder of the repository, by its path from there, with its text.
fn files(folder: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder);
    let (mut found, mut worklist) = (Vec::new(), vec![root.clone()]);
    while let Some(path) = worklist.pop() {
        if path.is_dir() {
            worklist.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == extension) {
            let text = fs::read_to_string(&path).unwrap();
            found.push((path.strip_prefix(&root).unwrap().to_owned(), text));
        }
    }
    assert!(!found.is_empty(), "{folder}");
    found
}

/// Whether a line of the file at `path` names a pass other than the file's own.
fn reaches_into_pass(path: &Path, line: &str) -> bool {
    let folder = path.iter().next().unwrap().to_str().unwrap();
    let names_family = FAMILIES.iter().any(|family| {
        ["crate::", "crate::{", ", "]
            .iter()
            .any(|start| line.contains(&format!("{start}{family}::")))
    });
    if !FAMILIES.contains(&folder) {
        return folder == "support" && names_family;
    }
    // This many `super::` lead out of the pass, to its neighbours.
    let depth = path.iter().count() - 1 - usize::from(path.ends_with("mod.rs"));
    names_family || depth > 0 && line.contains(&"super::".repeat(depth))
}

#[test]
fn no_pass_imports_from_another() {
    for (path, line, expected) in [
        ("control/hoist.rs", "use super::unswitch::ROUNDS;", true),
        ("control/unroll/mod.rs", "use super::hoist;", true),
        ("control/unroll/plan.rs", "use super::budget::Budget;", false),
        ("control/unroll/plan.rs", "use super::super::hoist;", true),
        ("support/loops.rs", "use crate::values::ccp;", true),
        ("support/loops.rs", "use super::clones::Clones;", false),
    ] {
        assert_eq!(reaches_into_pass(Path::new(path), line), expected, "{path}: {line}");
    }
    let mut imports = Vec::new();
    for (path, text) in files("core/passes/src", "rs") {
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        let reaching = code.filter(|line| reaches_into_pass(&path, line));
        imports.extend(reaching.map(|line| format!("{}: {line}", path.display())));
    }
    assert!(imports.is_empty(), "move what is shared to support/ or the IR: {imports:#?}");
}

#[test]
fn only_passes_that_never_refuse_answer_no_question() {
    let silent =
        Vec::from_iter(PASSES.iter().filter(|it| it.questions.is_empty()).map(|it| it.name));
    // Each carries out an order on all that it names. A value that does not fit is an error.
    assert_eq!(
        silent,
        ["set-spec-const-default-value", "canonicalize-ids", "strip-nonsemantic", "compact-ids"]
    );
}

/// The name and the sentence of each cause that a `refusals!` declares.
fn declared_causes() -> Vec<(String, String)> {
    let mut causes = Vec::new();
    for (_, text) in files("core/passes/src", "rs") {
        let text: String = text.split("\\\n").map(str::trim_start).collect();
        for block in text.split("\nrefusals! {\n").skip(1) {
            for line in block.lines().take_while(|&line| line != "}") {
                let parts = line.split_once(" = \"").and_then(|it| it.1.split_once("\": \""));
                causes.extend(
                    parts.map(|(name, rest)| (name.into(), rest.trim_end_matches("\";").into())),
                );
            }
        }
    }
    causes
}

/// Whether `line` has the words of `template` in order, with anything in its blanks.
fn fits(template: &str, line: &str) -> bool {
    let mut words = template.split('{').map(|piece| piece.split_once('}').map_or(piece, |it| it.1));
    words.try_fold(line, |rest, words| Some(rest.split_once(words)?.1)).is_some()
}

/// A cause that takes a generated module is asserted by its name, in a test of this suite.
#[test]
fn every_cause_of_refusal_is_given_in_a_pass_file_or_named_by_a_test() {
    let (pass_files, tests) = (files("tests/passes", "spvasm"), files("tests/suite", "rs"));
    let answers = pass_files.iter().flat_map(|(_, text)| text.lines());
    let answers = Vec::from_iter(answers.filter_map(|line| Some(line.split_once(" stays: ")?.1)));
    let (causes, mut names) = (declared_causes(), BTreeSet::new());
    assert!(causes.len() > 100);
    let (mut untested, mut repeated) = (Vec::new(), Vec::new());
    for (name, template) in &causes {
        let is_named = tests.iter().any(|(_, text)| text.contains(&format!("\"{name}\"")));
        if !is_named && !answers.iter().any(|answer| fits(template, answer)) {
            untested.push(name);
        }
        repeated.extend((!names.insert(name)).then_some(name));
    }
    assert!(
        untested.is_empty() && repeated.is_empty(),
        "untested: {untested:?}\nrepeated: {repeated:?}"
    );
}
