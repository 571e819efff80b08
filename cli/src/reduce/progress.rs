//! What a reduction shows on standard error: a line for each step taken, and a summary.

use std::io::{self, IsTerminal};

use spvlab::reduce::{Search, Size};

use crate::report::{Failure, log};

pub struct Progress {
    input: Size,
    shown: usize,
    /// A terminal also gets a count of tests, which the next line overwrites.
    is_terminal: bool,
}

impl Progress {
    pub fn new(search: &Search) -> Progress {
        let progress =
            Progress { input: search.size(), shown: 0, is_terminal: io::stderr().is_terminal() };
        log(" tests  instructions     bytes  passes  step\n");
        progress.row(0, progress.input, "input");
        progress
    }

    /// Says whether there is a new best case.
    pub fn update(&mut self, search: &Search) -> bool {
        let new = &search.accepted()[self.shown..];
        new.iter().for_each(|step| self.row(step.tests, step.size, step.made.name()));
        self.shown += new.len();
        if self.is_terminal {
            log(&format!("\r{:>6}", search.tests()));
        }
        !new.is_empty()
    }

    /// `ending` says whether the search came to its own end.
    pub fn finish(&self, search: &Search, ending: Result<bool, Failure>) {
        let how = match ending {
            Ok(true) => "done",
            Ok(false) => "at the step limit",
            Err(_) => "stopped",
        };
        let (from, to, tests) = (self.input, search.size(), search.tests());
        self.line(&format!(
            "{how}: {} to {} instructions, {} to {} bytes, in {tests} tests",
            from.instructions, to.instructions, from.bytes, to.bytes
        ));
        if from.passes > 0 {
            let flags =
                search.best().pipeline.steps.iter().map(|step| match step.spirv_opt_flag() {
                    Some(flag) if flag.is_empty() || flag.starts_with('-') => format!(" {flag}"),
                    Some(flag) => format!(" --{flag}"),
                    None => format!(" --{}", step.label()),
                });
            self.line(&format!(
                "passes, {} of {}:{}",
                to.passes,
                from.passes,
                String::from_iter(flags)
            ));
        }
    }

    fn row(&self, tests: usize, Size { instructions, bytes, passes, .. }: Size, step: &str) {
        self.line(&format!("{tests:>6}  {instructions:>12}  {bytes:>8}  {passes:>6}  {step}"));
    }

    fn line(&self, text: &str) {
        log(&format!("{}{text}\n", if self.is_terminal { "\r" } else { "" }));
    }
}
