//! A batch that is cut short leaves whole results, and nothing else.

#![cfg(unix)]

use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::Directory;

const FILES: usize = 1500;

fn with_many_files() -> Directory {
    let directory = Directory::new();
    let names = Vec::from_iter((0..FILES).map(|number| format!("src/{number:04}.spv")));
    directory.add_binaries(&Vec::from_iter(names.iter().map(String::as_str)));
    directory
}

/// Sends the signal once the batch has written its first result.
fn interrupt(directory: &Directory, command: &mut Command, signal: Signal) -> Child {
    let first = directory.path("out/0000.spv");
    let _ = fs::remove_file(&first);
    let mut child = command.spawn().unwrap();
    while !first.exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_micros(200));
    }
    if child.try_wait().unwrap().is_none() {
        kill_process(Pid::from_child(&child), signal).unwrap();
    }
    child
}

/// Says whether the signal came in time to end the batch.
fn cut_short(directory: &Directory, signal: Signal) -> bool {
    let mut command = directory.command("opt -j 4 src -o out");
    let status = interrupt(directory, &mut command, signal).wait().unwrap();
    let expected = directory.read("src/0000.spv");
    for name in directory.files_under("out") {
        assert!(
            name.ends_with(".spv") && directory.read(&format!("out/{name}")) == expected,
            "{name}"
        );
    }
    status.signal() == Some(signal.as_raw())
}

#[test]
fn a_signal_ends_the_batch_between_files() {
    let directory = with_many_files();
    directory.run("opt src -o out").succeeds();
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let ended = (0..5).filter(|_| cut_short(&directory, signal)).count();
        // A shell starts a background job with SIGINT ignored, and `nohup` does so with SIGHUP.
        assert!(ended > 0 || signal != Signal::TERM);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_killed_batch_leaves_only_whole_new_results() {
    let directory = with_many_files();
    let ended = (0..10).filter(|_| {
        let _ = fs::remove_dir_all(directory.path("out"));
        cut_short(&directory, Signal::KILL)
    });
    assert!(ended.count() > 0);
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let directory = with_many_files();
    let mut command = Command::new("nohup");
    command.args([env!("CARGO_BIN_EXE_spvlab"), "opt", "src", "-o", "out"]);
    command.current_dir(directory.path("")).stdout(Stdio::null()).stderr(Stdio::null());
    assert!(interrupt(&directory, &mut command, Signal::HUP).wait().unwrap().success());
    assert_eq!(directory.files_under("out").len(), FILES);
}

#[test]
fn the_next_batch_removes_what_a_killed_one_left_but_not_what_a_running_one_holds() {
    let directory = Directory::new();
    directory.add_binaries(&[
        "src/a.spv",
        "out/.spvlab-killed.tmp",
        "out/.spvlab-in-use.tmp",
        "out/.spvlab",
    ]);
    let in_use = File::open(directory.path("out/.spvlab-in-use.tmp")).unwrap();
    in_use.lock().unwrap();
    directory.run("opt src -o out").succeeds();
    assert_eq!(directory.files_under("out"), [".spvlab", ".spvlab-in-use.tmp", "a.spv"]);
}
