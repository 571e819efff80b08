//! The `spvlab` command. Each subcommand has a module; `files` and `report` do input and output.

mod assemble;
mod bench;
mod cfg;
mod check;
mod completions;
mod diff;
mod disassemble;
mod files;
mod link;
mod optimize;
mod pass_flags;
mod reduce;
mod report;
mod run;
mod validate;

use std::env;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use report::Failure;

/// Assembles, validates, optimizes and runs SPIR-V
///
/// A FILE is a binary or assembly text, whatever its name, and `-` is standard input.
/// The exit status is 0 for success, 1 for refused input and 2 for wrong usage, unless a command
/// says otherwise.
#[derive(Parser)]
#[command(name = "spvlab", version, propagate_version = true, args_override_self = true)]
enum Command {
    As(assemble::Arguments),
    Dis(disassemble::Arguments),
    Opt(optimize::Arguments),
    Val(validate::Arguments),
    Run(run::Arguments),
    Check(check::Arguments),
    Reduce(reduce::Arguments),
    Diff(diff::Arguments),
    Cfg(cfg::Arguments),
    Link(link::Arguments),
    Bench(bench::Arguments),
    Completions(completions::Arguments),
}

fn main() -> ExitCode {
    dispatch().map_or_else(Failure::status, |()| ExitCode::SUCCESS)
}

fn dispatch() -> Result<(), Failure> {
    let parser = Command::command();
    let (pipeline, rest) = pass_flags::split(&parser, env::args_os())
        .map_err(|error| Failure::Usage.because(error))?;
    // The list of passes takes longer to write than a small module to assemble, so it waits for `--help`.
    let matches = parser.try_get_matches_from(&rest);
    let matches = matches
        .unwrap_or_else(|_| pass_flags::with_help(Command::command()).get_matches_from(rest));
    let command = Command::from_arg_matches(&matches);
    match command.unwrap_or_else(|error| error.exit()) {
        Command::As(arguments) => assemble::run(&arguments),
        Command::Dis(arguments) => disassemble::run(&arguments),
        Command::Opt(arguments) => optimize::run(&arguments, &pipeline),
        Command::Val(arguments) => validate::run(&arguments),
        Command::Run(arguments) => run::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Reduce(arguments) => reduce::run(&arguments, pipeline),
        Command::Diff(arguments) => diff::run(&arguments),
        Command::Cfg(arguments) => cfg::run(&arguments, &pipeline),
        Command::Link(arguments) => link::run(&arguments, &pipeline),
        Command::Completions(arguments) => completions::run(&arguments),
        Command::Bench(arguments) => bench::run(&arguments, &pipeline),
    }
}
