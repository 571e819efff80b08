//! `run`, `check` and `opt --check-after-all`.

use serde_json::{Value, json};

use crate::{Directory, SHADER, assert_has};

fn first_word(directory: &Directory, arguments: &str) -> Value {
    let outputs: Value =
        serde_json::from_slice(&directory.run(arguments).succeeds().stdout).unwrap();
    outputs["buffers"][0]["words"][0].clone()
}

#[test]
fn run_reads_and_prints_json() {
    let directory = Directory::new();
    for (given, expected) in [(1, 3), (7, 8)] {
        let inputs = json!({"buffers": [{"set": 0, "binding": 0, "words": [given]}]});
        directory.write("in.json", format!("\u{feff}{inputs}"));
        assert_eq!(first_word(&directory, "run in.spvasm --inputs in.json"), expected);
    }
    assert!(first_word(&directory, "run in.spvasm --seed 5").is_u64());

    directory.write("bad.json", r#"{"bufers": []}"#);
    directory.run("run in.spvasm --inputs bad.json").exits(1, &["bad.json", "bufers"]);
    directory.run("run in.spvasm --inputs in.json --seed 1").exits(2, &["--seed"]);
}

#[test]
fn run_prints_fields_in_their_declared_types() {
    let directory = Directory::new();
    directory.write("signed.spvasm", SHADER.replace("OpTypeInt 32 0", "OpTypeInt 32 1"));
    let buffer = json!({"binding": 0, "size": 4, "words": [(-8i32).cast_unsigned()]});
    directory.write("in.json", json!({"buffers": [buffer]}).to_string());
    let shown = directory.run("run signed.spvasm --inputs in.json --fields").succeeds().text();
    assert_eq!(shown, "buffer: int = -7\n");

    directory.write("in.json", r#"{"push_constants": [{"size": 4, "words": []}]}"#);
    directory.run("run in.spvasm --inputs in.json --fields").exits(1, &["can't have a \"size\""]);
}

#[test]
fn check_has_a_status_for_each_verdict_and_inputs_that_replay() {
    let directory = Directory::new();
    directory.run("opt -O in.spvasm -o out.spv").succeeds();
    assert_eq!(directory.run("check in.spvasm out.spv").succeeds().text(), "same, proved\n");

    directory.write("other.spvasm", SHADER.replace("OpIAdd", "OpISub"));
    let report = directory.run("check in.spvasm other.spvasm").exits(1, &[]).text();
    directory.write("in.json", report.lines().last().unwrap());
    let replay = |file| first_word(&directory, &format!("run {file} --inputs in.json"));
    assert_ne!(replay("in.spvasm"), replay("other.spvasm"));

    directory.write("library.spvasm", "OpCapability Linkage OpMemoryModel Logical GLSL450");
    assert_has(
        &directory.run("check library.spvasm library.spvasm").exits(3, &[]).text(),
        &["no entry point"],
    );
}

#[test]
fn a_lost_decoration_is_named_and_needs_no_inputs() {
    let directory = Directory::new();
    let smooth = include_str!("../../../www/examples/miscompile.spvasm");
    directory.write("smooth.spvasm", smooth);
    directory
        .write("flat.spvasm", smooth.replacen("OpDecorate", "OpDecorate %uv Flat OpDecorate", 1));
    let report = directory.run("check flat.spvasm smooth.spvasm").exits(1, &[]).text();
    assert!(report.starts_with("different: uv") && report.contains("Flat"), "{report}");
    assert_eq!(report.lines().count(), 1, "{report}");
}

#[test]
fn a_miscompile_is_traced_to_its_pass_and_its_rewrite() {
    let directory = Directory::new();
    directory
        .run("opt -O --check-after-all in.spvasm")
        .exits(0, &["after every pass, same, proved"]);

    let wrong = "broken-store-cache";
    let arguments =
        format!("opt --merge-blocks --{wrong} -O --check-after-all in.spvasm -o out.spv");
    let blamed = format!("pass 2 (--{wrong}) changes behaviour");
    let report = directory.run(&arguments).exits(1, &[&blamed, "rewrite 2 of ", "%late"]).stderr;
    assert!(!report.contains("%early") && !directory.path("out.spv").exists(), "{report}");
}

#[test]
fn an_inexact_pass_may_round_otherwise() {
    let directory = Directory::new();
    directory.write(
        "divide.spvasm",
        r#"OpCapability Shader OpMemoryModel Logical GLSL450
        OpEntryPoint Vertex %main "main" %in %out
        OpDecorate %in Location 0 OpDecorate %out Location 0
        %void = OpTypeVoid %function = OpTypeFunction %void
        %float = OpTypeFloat 32 %three = OpConstant %float 3
        %to_in = OpTypePointer Input %float %in = OpVariable %to_in Input
        %to_out = OpTypePointer Output %float %out = OpVariable %to_out Output
        %main = OpFunction %void None %function %entry = OpLabel
        %x = OpLoad %float %in %third = OpFDiv %float %x %three OpStore %out %third
        OpReturn OpFunctionEnd"#,
    );
    let outcome = directory.run("opt --fold-float-algebra -O --check-after-all divide.spvasm");
    outcome.exits(
        0,
        &[
            "expected rounding: out (float): location 0",
            "1 ulp away",
            "after every other pass, same",
        ],
    );

    directory.run("opt --fold-float-algebra divide.spvasm -o rounded.spv").succeeds();
    let report = directory.run("check divide.spvasm rounded.spv").exits(1, &[]).text();
    assert!(report.starts_with("different by rounding") && report.contains("1 ulp"), "{report}");
}

#[test]
fn a_deliberate_change_is_not_called_the_same() {
    let directory = Directory::new();
    let import = r#"OpExtension "SPV_KHR_non_semantic_info"
        %debug = OpExtInstImport "NonSemantic.DebugPrintf" OpMemoryModel"#;
    let printing = SHADER
        .replace("OpMemoryModel", import)
        .replace("LocalSize 1 1 1", r#"LocalSize 1 1 1 %format = OpString "%u""#)
        .replace("OpReturn", "%print = OpExtInst %void %debug 1 %format %sum OpReturn");
    directory.write("in.spvasm", printing);
    let excuse = "pass 1 (--strip-nonsemantic): changes behaviour on purpose: side effect 1";
    let check = |rest| {
        directory.run(&format!("opt --strip-nonsemantic {rest} --check-after-all in.spvasm"))
    };
    let log = check("").exits(0, &[excuse, "no other pass changed"]).stderr;
    assert!(!log.contains("same"), "{log}");
    check("-O").exits(0, &[excuse, "after every other pass, same"]);
}

#[test]
fn frozen_constants_are_said_to_limit_the_check() {
    let directory = Directory::new();
    directory.write("in.spvasm", SHADER.replace("%two = OpConstant", "%two = OpSpecConstant"));
    let outcome = directory.run("opt --freeze-spec-const --check-after-all in.spvasm");
    outcome.exits(0, &["only their default values are checked"]);
}

#[test]
fn a_reducing_pass_changes_behaviour_on_purpose() {
    let directory = Directory::new();
    directory.write("in.spvasm", include_str!("../../../www/examples/loop-to-selection.spvasm"));
    let excuse = "pass 1 (--loop-to-selection): changes behaviour on purpose";
    directory
        .run("opt --loop-to-selection -O --check-after-all in.spvasm")
        .exits(0, &[excuse, "after every other pass, same"]);
}

#[test]
fn a_lost_store_is_not_told_as_a_new_value() {
    let directory = Directory::new();
    directory.write("lost.spvasm", SHADER.replace("OpStore %word %sum", ""));
    let says = |files: &str| directory.run(&format!("check {files}")).exits(1, &[]).text();
    assert_has(&says("in.spvasm lost.spvasm"), &["), and is now left unwritten at "]);
    assert_has(&says("lost.spvasm in.spvasm"), &["word 0 was left unwritten at "]);
}
