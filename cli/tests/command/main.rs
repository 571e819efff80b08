//! Runs the command as a user would, each test in a directory of its own.

mod batch;
mod behaviour;
mod cfg;
mod code;
mod diff;
mod files;
mod flags;
mod grade;
mod installed;
mod interrupts;
mod link;
mod optimize;
mod pairs;
mod reduce;
mod rules;
mod sources;
mod text;
#[cfg(unix)]
mod tool;
mod wgsl;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

const SHADER: &str = include_str!("shader.spvasm");

/// Starts with `in.spvasm`, which holds [`SHADER`].
struct Directory(TempDir);

struct Outcome {
    status: i32,
    stdout: Vec<u8>,
    stderr: String,
}

impl Directory {
    fn new() -> Directory {
        let directory = Directory(TempDir::new().unwrap());
        directory.write("in.spvasm", SHADER);
        directory
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spvlab"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path()).env("NO_COLOR", "1");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &str) -> Outcome {
        self.pipe(&[], arguments)
    }

    fn pipe(&self, input: &[u8], arguments: &str) -> Outcome {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        Outcome { status: output.status.code().unwrap(), stdout: output.stdout, stderr }
    }
}

impl Outcome {
    #[track_caller]
    fn succeeds(self) -> Outcome {
        self.exits(0, &[])
    }

    /// Asserts the status, and that standard error has each of the phrases.
    #[track_caller]
    fn exits(self, status: i32, phrases: &[&str]) -> Outcome {
        assert_eq!(self.status, status, "{}", self.stderr);
        assert_has(&self.stderr, phrases);
        self
    }

    fn text(self) -> String {
        String::from_utf8(self.stdout).unwrap()
    }
}

#[track_caller]
fn assert_has(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in:\n{text}");
    }
}
