use std::io::{self, Write};
use std::process::Command;

use crate::{Directory, SHADER, assert_has};

const LOOP: &str = include_str!("../../../www/examples/loop-and-branch.spvasm");

struct Drawing {
    /// The lines in the clusters and the nodes, and on the edges.
    texts: Vec<String>,
    edges: usize,
}

/// What Graphviz draws for `out.dot`, or `None` with a note that the test was skipped. This reads
/// its SVG, since its JSON cuts a text short by a byte for each backslash.
fn rendered(directory: &Directory) -> Option<Drawing> {
    let Ok(output) = Command::new("dot").arg("-Tsvg").arg(directory.path("out.dot")).output()
    else {
        // The test harness hides what `eprintln!` prints in a test that passes.
        io::stderr().write_all(b"skipped a test of DOT: Graphviz is not installed\n").unwrap();
        return None;
    };
    assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""));
    let text = String::from_utf8(output.stdout).unwrap();
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let svg = roxmltree::Document::parse_with_options(&text, options).unwrap();
    let lines = svg.descendants().filter(|it| it.has_tag_name("text")).filter_map(|it| it.text());
    let classes = svg.descendants().filter_map(|element| element.attribute("class"));
    Some(Drawing {
        texts: lines.map(|line| line.trim().to_owned()).collect(),
        edges: classes.filter(|class| class.starts_with("edge")).count(),
    })
}

#[test]
fn the_format_follows_the_flag_or_else_the_outputs_name() {
    let directory = Directory::new();
    assert!(directory.pipe(SHADER.as_bytes(), "cfg").succeeds().text().starts_with("digraph"));
    assert!(directory.run("cfg in.spvasm --format svg").succeeds().text().starts_with("<svg"));
    directory.run("cfg in.spvasm -o out.SVG").succeeds();
    let svg = directory.text("out.SVG");
    assert!(svg.starts_with("<svg") && !svg.contains("var("), "{svg}");
}

#[test]
fn passes_run_first_and_are_marked_only_on_request() {
    let graph = |flags| Directory::new().run(&format!("cfg {flags} in.spvasm")).succeeds().text();
    let plain = graph("--ssa-rewrite");
    assert!(plain.contains("OpPhi") && !plain.contains("OpVariable") && !plain.contains(">+ "));
    assert_has(&graph("--ssa-rewrite --diff"), &["label=Before", ">- %local = OpVariable", ">+ %"]);
    assert!(!graph("--ssa-rewrite --diff=before").contains("OpPhi"));
}

#[test]
fn a_function_is_chosen_by_name() {
    let directory = Directory::new();
    let other = "%other = OpFunction %void None %signature\n%only = OpLabel\nOpKill\nOpFunctionEnd";
    directory.write("in.spvasm", format!("{SHADER}{other}"));
    assert!(!directory.run("cfg in.spvasm").succeeds().text().contains("OpKill"));
    for name in ["other", "%other"] {
        let graph = directory.run(&format!("cfg in.spvasm --function {name}")).succeeds().text();
        assert_has(&graph, &["Control flow of %other", "OpKill"]);
    }
    directory.run("cfg in.spvasm --function mian").exits(1, &["%mian", "are: %main, %other"]);
}

#[test]
fn what_cannot_be_drawn_is_refused_and_nothing_is_written() {
    let directory = Directory::new();
    directory.write("empty.spvasm", "OpCapability Shader");
    directory.write("broken.spvasm", SHADER.replace("OpBranch %merge", "OpBranch %nowhere"));
    let run = |arguments: &str| directory.run(&format!("cfg -o out.dot {arguments}"));
    run("empty.spvasm").exits(1, &["no functions"]);
    run("broken.spvasm -O").exits(1, &["can't be optimized"]);
    run("in.spvasm --fold then").exits(1, &["no header is named %then", "are: %entry"]);
    run("in.spvasm --overlay loops --select then").exits(2, &["dominators or frontiers"]);
    assert!(!directory.path("out.dot").exists());
    run("broken.spvasm --overlay dominators").succeeds();
}

#[test]
fn graphviz_draws_every_overlay_and_a_fold() {
    let directory = Directory::new();
    directory.write("in.spvasm", LOOP);
    for (flags, edges, line) in [
        ("--ssa-rewrite --diff", 24, "After"),
        ("--overlay dominators --select body", 10, "idom %entry (dominator)"),
        ("--overlay frontiers --select halve", 9, "frontier %loop (frontier)"),
        ("--overlay constructs", 12, "selection"),
        ("--overlay loops", 12, "loop, depth 1"),
        ("--fold loop", 2, "folded loop: 5 blocks, no changes"),
    ] {
        directory.run(&format!("cfg in.spvasm -o out.dot {flags}")).succeeds();
        let Some(graph) = rendered(&directory) else { return };
        assert!(graph.texts.iter().any(|text| text == line), "{flags}: {:?}", graph.texts);
        assert_eq!(graph.edges, edges, "{flags}");
    }
}

#[test]
fn markup_quotes_backslashes_and_control_characters_stay_text_in_dot() {
    let string = r#""</td><b>&amp; ]> \"q\" \\N \\l \\\\ é"#;
    let line = format!("%s = OpString {string}\t\u{1}\u{1b}\u{ffff}\"\nOpReturn");
    let directory = Directory::new();
    directory.write("in.spvasm", SHADER.replace("OpReturn", &line));
    directory.run("cfg in.spvasm -o out.dot").succeeds();
    let Some(graph) = rendered(&directory) else { return };
    let expected = format!("%s = OpString {string}␉␁␛\u{fffd}\"");
    assert!(graph.texts.contains(&expected), "{:?}", graph.texts);
}

#[test]
fn a_module_too_large_to_draw_is_refused() {
    let directory = Directory::new();
    directory.write(
        "large.spvasm",
        SHADER.replace("OpReturn", &("OpNop\n".repeat(250_000) + "OpReturn")),
    );
    directory.run("cfg large.spvasm").exits(1, &["too large to draw"]);
}
