//! Finds what lies outside the crate, and says so when a test must do without.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, io, thread};

pub fn project_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the crate is in the workspace")
}

/// A path in `../shared`, or `None` with a note that the test was skipped.
pub fn shared(path: &str) -> Option<PathBuf> {
    let folder = project_root().join("../shared");
    if !folder.is_dir() {
        report_skip("there is no ../shared folder");
        return None;
    }
    Some(folder.join(path))
}

/// Where `./x test` installs the judges.
pub(crate) fn judges_prefix() -> PathBuf {
    project_root().join(".tools/judges")
}

/// A judge, from the PATH or from where `./x test` installs it.
pub fn program(name: &str) -> Result<PathBuf, String> {
    which::which(name)
        .or_else(|_| which::which(judges_prefix().join("bin").join(name)))
        .map_err(|_| format!("{name} is not installed"))
}

/// A missing judge skips the test, except under `./x test`, which has installed them all.
pub(crate) fn judge_or_skip<T>(judge: &Result<T, String>) -> Option<&T> {
    if let Err(reason) = judge {
        assert!(env::var_os("SPVLAB_REQUIRE_JUDGES").is_none(), "{reason}");
        report_skip(&format!("{reason} (./x test installs it)"));
    }
    judge.as_ref().ok()
}

fn report_skip(reason: &str) {
    let line = format!("skipped {}: {reason}\n", thread::current().name().unwrap_or("a test"));
    // The test harness hides what `eprintln!` prints in a test that passes.
    io::stderr().write_all(line.as_bytes()).expect("standard error is open");
}
