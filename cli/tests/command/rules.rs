//! `spvlab rule`, and `opt --rules`.

use crate::{Directory, assert_has};

const SHADER: &str = include_str!("../../../www/examples/loop-and-branch.spvasm");

#[test]
fn the_verdict_on_a_rule_sets_the_status() {
    let directory = Directory::new();
    let (proved, refuted) = ("IMul(x,8)=>ShiftLeftLogical(x,3)", "FAdd(x,0.0)=>x");
    let unknown = "Sin(FNegate(x))=>FNegate(Sin(x))";
    let rule = |rules: &[&str], status| {
        directory.run(&format!("rule {}", rules.join(" "))).exits(status, &[]).text()
    };
    assert_eq!(rule(&[proved], 0), "proved\n");
    assert_eq!(
        rule(&[refuted], 1),
        "refuted: for x = -0.0, the left side gives 0.0 and the right side gives -0.0\n"
    );
    assert!(rule(&[unknown], 3).starts_with("unknown: "));
    assert_has(&rule(&[proved, unknown, refuted], 1), &["FAdd(x,0.0) => x\n  refuted", "  proved"]);
    directory.run("rule IMul(x,8)").exits(2, &["line 1, column 10: expected `=>`"]);
    directory.run("rule #").exits(2, &["no rule"]);
    directory.run("rule --rules absent").exits(2, &["can't read absent"]);
}

#[test]
fn a_file_of_rules_runs_in_its_place_however_it_was_saved() {
    let directory = Directory::new();
    directory.write("in.spvasm", SHADER);
    let text =
        "\u{feff}# Mine\r\nbecause \"{0} is a half\"\r\nUDiv(x, 2) => ShiftRightLogical(x, 1)\r\n";
    let wide = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [text.into(), wide, text.replace('\n', "").into_bytes()] {
        directory.write("my.rules", bytes);
        let outcome = directory
            .run("opt --ssa-rewrite --rules my.rules --diff --check-after-all in.spvasm")
            .succeeds();
        assert!(!outcome.stderr.contains("warning"), "{}", outcome.stderr);
        assert_has(
            &outcome.text(),
            &["2, apply-rules\n", "{+OpShiftRightLogical+}", "%half is a half"],
        );
        assert_eq!(directory.run("rule --rules my.rules").succeeds().text(), "proved\n");
    }
    let link = directory.run("link --rules=my.rules in.spvasm").succeeds().text();
    assert_has(
        &directory.run(&format!("opt --diff {link}")).succeeds().text(),
        &["%half is a half"],
    );
}

#[test]
fn a_refuted_rule_runs_with_a_warning_and_the_check_catches_it() {
    let directory = Directory::new();
    directory.write("in.spvasm", SHADER);
    directory.write("wrong.rules", "UMod(x, 2) => 0");
    directory
        .run("opt --rules wrong.rules in.spvasm -o out.spvasm")
        .exits(0, &["`UMod(x, 2) => 0` is refuted: for x = 1"]);
    assert!(!directory.text("out.spvasm").contains("OpUMod"));
    directory
        .run("opt --rules wrong.rules --check-after-all in.spvasm")
        .exits(1, &["(--apply-rules) changes behaviour"]);
}

#[test]
fn rules_that_have_an_error_or_never_end_give_no_output() {
    let directory = Directory::new();
    directory.write("in.spvasm", SHADER);
    for (rules, status, words) in [
        ("\nIMul(x) => x", 2, "my.rules: line 2, column 1: this takes 2"),
        (
            "swap: IAdd(x, y) => IAdd(y, x)",
            1,
            "--apply-rules failed: the rules never finish: `swap` still applied",
        ),
    ] {
        directory.write("my.rules", rules);
        directory.run("opt --rules my.rules in.spvasm -o out.spv").exits(status, &[words]);
        assert!(!directory.path("out.spv").exists());
    }
}
