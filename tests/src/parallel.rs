//! Runs many cases on all cores.

use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};

use rayon::prelude::*;

const FAILURES_SHOWN: usize = 20;

/// Checks every case, then fails once with the cases that were refused or that panicked.
#[track_caller]
pub fn check_all<T: Display + Sync>(cases: &[T], check: impl Fn(&T) -> Result<(), String> + Sync) {
    assert!(!cases.is_empty(), "there are no cases to check");
    let failure = |case: &T| Some(format!("{case}: {}", without_panic(|| check(case)).err()?));
    let failures: Vec<String> = map_all(cases, failure).into_iter().flatten().collect();
    let shown = failures[..failures.len().min(FAILURES_SHOWN)].join("\n\n");
    assert!(failures.is_empty(), "{} of {} cases failed\n\n{shown}", failures.len(), cases.len());
}

/// The result for each case, in order.
pub fn map_all<T: Sync, R: Send>(cases: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    cases.par_iter().with_max_len(1).map(&work).collect()
}

/// Turns a panic into an error.
pub fn without_panic<R>(work: impl FnOnce() -> Result<R, String>) -> Result<R, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(payload.downcast_ref::<&str>().copied());
        Err(format!("panicked: {}", message.unwrap_or_default()))
    })
}
