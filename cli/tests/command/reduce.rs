//! `reduce`, with built-in tests and with scripts.

use crate::{Directory, SHADER, assert_has};

#[test]
fn a_miscompile_shrinks_to_one_pass_that_still_shows_it() {
    let directory = Directory::new();
    let arguments = "reduce in.spvasm --merge-blocks --broken-store-cache -O --changes-behaviour";
    let phrases = ["drop-passes", "done: 39 to ", "passes, 1 of ", ": --broken-store-cache\n"];
    directory.run(&format!("{arguments} -o out.spvasm")).exits(0, &phrases);
    directory
        .run("opt --broken-store-cache --check-after-all out.spvasm")
        .exits(1, &["changes behaviour"]);

    let reduced = directory.text("out.spvasm");
    assert!(reduced.contains("%late") && !reduced.contains("%sum") && !reduced.contains("OpUndef"));
    directory.run(&format!("{arguments} --jobs 3 -o parallel.spvasm")).succeeds();
    assert_eq!(directory.text("parallel.spvasm"), reduced);
}

#[test]
fn built_in_tests_combine() {
    let directory = Directory::new();
    let arguments =
        "reduce in.spvasm -O --rule stored --matches OpIAdd --output-matches %word -o out.spvasm";
    directory
        .run(arguments.replace("-O", "--store-cache -O").as_str())
        .exits(0, &[": --store-cache\n"]);
    assert_has(&directory.text("out.spvasm"), &["OpIAdd", "%word", "OpStore", "OpLoad"]);
    assert!(!directory.text("out.spvasm").contains("OpSelectionMerge"));
}

#[test]
fn a_module_that_can_not_be_edited_shrinks_to_its_error() {
    let directory = Directory::new();
    directory.write("bad.spvasm", SHADER.replace("%late %42", "%late %nowhere"));
    directory.run("reduce bad.spvasm --error %nowhere -o out.spvasm").succeeds();
    directory.run("val out.spvasm").exits(1, &["%nowhere"]);
    assert!(!directory.text("out.spvasm").contains("OpStore"));
}

#[test]
fn an_invalid_module_gains_no_fault_behind_its_first() {
    let directory = Directory::new();
    let model = "OpMemoryModel Logical GLSL450\n";
    directory.write("bad.spvasm", SHADER.replace(model, &model.repeat(2)));
    directory.run("reduce bad.spvasm --error OpMemoryModel -o out.spvasm").succeeds();
    directory.write("mended.spvasm", directory.text("out.spvasm").replacen(model, "", 1));
    directory.run("val mended.spvasm").succeeds();
}

#[test]
fn refusals_say_why_and_leave_out_alone() {
    let directory = Directory::new();
    directory.write("out.spv", "precious");
    let cases: [(&str, i32, &[&str]); 11] = [
        ("--matches OpFMul", 1, &["not interesting", "OpFMul"]),
        ("-O --changes-behaviour", 1, &["not interesting", "same, proved"]),
        ("-O --makes-invalid", 1, &["not interesting", "valid after every pass"]),
        ("-O --rule storde", 2, &["did you mean `stored`?"]),
        ("-O --rule promotd", 2, &["no pass has a rule `promotd`; did you mean `promoted`"]),
        ("-- ./missing", 1, &["`./missing` can't be run"]),
        ("--matches . --target-function nobody", 1, &["no function is called %nobody"]),
        ("", 2, &["there is no test"]),
        ("--matches (", 2, &["not a regular expression"]),
        ("--changes-behaviour", 2, &["need passes"]),
        ("-O --matches .", 2, &["passes are run only for"]),
    ];
    for (arguments, status, phrases) in cases {
        directory.run(&format!("reduce in.spvasm -o out.spv {arguments}")).exits(status, phrases);
        assert_eq!(directory.text("out.spv"), "precious");
    }
}

#[cfg(unix)]
mod scripts {
    use std::fs;
    use std::process::{Child, Command};
    use std::time::Duration;

    use rustix::process::{Pid, Signal, kill_process};

    use crate::{Directory, assert_has};

    /// Logs a checksum of each candidate, and looks for its first argument in the text.
    const GREP: &str =
        r#"cksum < "$2" >> calls; touch "$2.litter"; "$SPVLAB" dis "$2" | grep -q "$1""#;

    fn reduce(directory: &Directory, flags: &str, script: &str) -> Command {
        fs::create_dir_all(directory.path("tmp")).unwrap();
        directory.write("test.sh", script);
        let mut command =
            directory.command(&format!("reduce in.spvasm -o out.spv {flags} -- sh test.sh"));
        command.arg("= OpIAdd ").env("TMPDIR", directory.path("tmp"));
        command.env("SPVLAB", env!("CARGO_BIN_EXE_spvlab"));
        command
    }

    /// Gives standard error.
    #[track_caller]
    fn finish(directory: &Directory, child: Child, status: i32) -> String {
        let output = child.wait_with_output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{stderr}");
        assert_eq!(fs::read_dir(directory.path("tmp")).unwrap().count(), 0);
        stderr
    }

    #[track_caller]
    fn run(directory: &Directory, flags: &str, script: &str, status: i32) -> String {
        finish(directory, reduce(directory, flags, script).spawn().unwrap(), status)
    }

    #[test]
    fn a_script_gets_its_arguments_unsplit_and_only_the_result_twice() {
        let directory = Directory::new();
        run(&directory, "--jobs 2", GREP, 0);
        let text = directory.run("dis out.spv").succeeds().text();
        assert!(text.contains("OpIAdd") && !text.contains("OpLoad"), "{text}");
        directory.run("val --target-env vulkan1.1 out.spv").succeeds();

        let calls = directory.text("calls");
        let distinct = std::collections::BTreeSet::from_iter(calls.lines());
        assert_eq!(distinct.len() + 1, calls.lines().count());
    }

    #[test]
    fn a_result_that_fails_a_flaky_test_is_not_done() {
        let directory = Directory::new();
        let script = r#"echo >> calls; [ "$(wc -l < calls)" -le 2 ]"#;
        let stderr = run(&directory, "", script, 1);
        assert_has(&stderr, &["the test is flaky", "stopped: 39 to "]);
        assert!(directory.path("out.spv").exists());
    }

    #[test]
    fn the_step_limit_counts_candidates() {
        let directory = Directory::new();
        assert_has(&run(&directory, "--step-limit=3 --jobs 2", GREP, 0), &["at the step limit"]);
        // The input comes first, and the result last.
        assert_eq!(directory.text("calls").lines().count(), 1 + 3 + 1);
    }

    #[test]
    fn a_script_that_refuses_the_input_is_quoted() {
        let directory = Directory::new();
        let stderr = run(&directory, "", "echo no such driver; exit 3", 1);
        assert_has(&stderr, &["not interesting", "exit status: 3", "no such driver"]);
        assert_has(
            &run(&directory, "--timeout 0.1", "sleep 600", 1),
            &["still running after 100ms"],
        );
        assert!(!directory.path("out.spv").exists());
    }

    #[test]
    fn a_test_that_hangs_is_ended_with_its_children_and_counts_as_uninteresting() {
        let directory = Directory::new();
        // The pipe is read to its end only once everything that holds it has ended.
        assert!(Command::new("mkfifo").arg(directory.path("pipe")).status().unwrap().success());
        let script = "[ -e seen ] || { touch seen; exit 0; }; sleep 600 > pipe & wait";
        let child = reduce(&directory, "--timeout 3 --step-limit 1", script).spawn().unwrap();
        assert_eq!(directory.read("pipe"), b"");
        assert_has(&finish(&directory, child, 0), &["39 to 39 instructions"]);
    }

    #[test]
    fn ctrl_c_leaves_the_best_so_far() {
        let directory = Directory::new();
        let script = r#"[ -e second ] && { touch waiting; sleep 600; }
            [ -e first ] && cp "$2" second; touch first"#;
        let child = reduce(&directory, "", script).spawn().unwrap();
        while !directory.path("waiting").exists() {
            std::thread::sleep(Duration::from_millis(10));
        }
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
        assert_has(&finish(&directory, child, 130), &["stopped: 39 to "]);
        assert_eq!(directory.read("out.spv"), directory.read("second"));
    }
}
