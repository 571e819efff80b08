//! `spvlab diff`

use crate::{Directory, SHADER, assert_has};

#[test]
fn a_module_with_other_ids_is_the_same() {
    let directory = Directory::new();
    directory.run("opt in.spvasm --compact-ids -o out.spv").succeeds();
    assert_eq!(directory.run("diff in.spvasm out.spv").succeeds().text(), "");
}

#[test]
fn a_difference_is_shown_and_has_the_status_1() {
    let directory = Directory::new();
    let edited = format!("; Version: 1.2\n{}", SHADER.replace("LocalSize 1", "LocalSize 8"));
    let shown = directory.pipe(edited.as_bytes(), "diff in.spvasm -").exits(1, &[]).text();
    assert_has(&shown, &["{+1.2+}\n", "~ OpExecutionMode %main LocalSize [-1-] {+8+} 1 1\n"]);
    assert_eq!(shown.lines().filter(|line| line.starts_with(['~', '+', '-'])).count(), 2);
}

#[test]
fn the_version_alone_is_a_difference() {
    let directory = Directory::new();
    directory.run("as in.spvasm --target-env spv1.4 -o old.spv").succeeds();
    directory.run("as in.spvasm --target-env spv1.6 -o new.spv").succeeds();
    let shown = directory.run("diff old.spv new.spv").exits(1, &[]).text();
    assert_eq!(shown, "~ ; Version: [-1.4-] {+1.6+}\n");
}

#[test]
fn a_link_stands_for_its_module_or_its_log() {
    let directory = Directory::new();
    let link = directory.run("link in.spvasm").succeeds().text();
    directory.write("in.spvlab", &link);
    for command in ["diff in.spvasm", "check in.spvasm", "val", "run"] {
        directory.run(&format!("{command} {link}")).succeeds();
        directory.run(&format!("{command} in.spvlab")).succeeds();
    }

    let run = directory.run("opt in.spvasm -O --print-all").succeeds();
    directory.write("log.txt", &run.stderr);
    let link = directory.run("link log.txt").succeeds().text();
    let shown = |file: &str| directory.run(&format!("diff {file}")).succeeds().text();
    assert_eq!(shown(&link), shown("log.txt"));
    directory.run(&format!("diff {}", &link[..link.len() - 9])).exits(2, &["<link>", "cut short"]);
}

#[test]
fn our_own_log_is_shown_pass_by_pass() {
    let directory = Directory::new();
    let run = directory.run("opt in.spvasm -O --print-all --diff -o out.spv").succeeds();
    directory.write("log.txt", &run.stderr);
    let shown = directory.run("diff log.txt").succeeds().text();
    let idle = |text: &str| {
        let titles = text.lines().filter(|line| line.starts_with("=== pass"));
        Vec::from_iter(titles.map(|title| title.ends_with(": no change")))
    };
    assert!(idle(&shown).contains(&false));
    assert_eq!(idle(&shown), idle(&run.text()));
}

#[test]
fn a_log_that_is_cut_short_gets_a_warning() {
    let log = format!("; IR before pass ccp\n{SHADER}\nAborted\n");
    Directory::new().pipe(log.as_bytes(), "diff -").exits(0, &["the result of pass 1, ccp"]);
}

#[test]
fn a_refused_file_has_the_status_2() {
    let directory = Directory::new();
    directory.run("diff in.spvasm absent.spv").exits(2, &["can't read absent.spv"]);
    directory.run("diff in.spvasm").exits(2, &["this is not a log", "two modules"]);
}
