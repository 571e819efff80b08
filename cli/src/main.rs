//! The `spvlab` command. Each subcommand has a module; `files` and `report` do input and output.

mod assemble;
mod bench;
mod cfg;
mod check;
mod completions;
mod cost;
mod diff;
mod disassemble;
mod files;
mod flags;
mod grade;
mod link;
mod optimize;
mod reduce;
mod report;
mod rule;
mod run;
mod validate;

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use report::Failure;

/// Assembles, validates, optimizes and runs SPIR-V
///
/// A FILE is a binary or assembly text, whatever its name, and `-` is standard input.
/// The exit status is 0 for success, 1 for refused input and 2 for wrong usage, unless a command
/// says otherwise.
///
/// Through a link named spirv-as, spirv-dis, spirv-opt or spirv-val, it acts as that command.
#[derive(Parser)]
#[command(name = "spvlab", version, propagate_version = true, args_override_self = true)]
enum Command {
    As(assemble::Arguments),
    Dis(disassemble::Arguments),
    Opt(optimize::Arguments),
    Val(validate::Arguments),
    Run(run::Arguments),
    Check(check::Arguments),
    Rule(rule::Arguments),
    Reduce(reduce::Arguments),
    Diff(diff::Arguments),
    Cost(cost::Arguments),
    Cfg(cfg::Arguments),
    Link(link::Arguments),
    Grade(grade::Arguments),
    Bench(bench::Arguments),
    Completions(completions::Arguments),
}

fn main() -> ExitCode {
    ExitCode::from(dispatch().map_or_else(|failure| failure as u8, |()| 0))
}

fn dispatch() -> Result<(), Failure> {
    let (config, matches) = flags::parse(parser, arguments())?;
    let command = Command::from_arg_matches(&matches);
    match command.unwrap_or_else(|error| error.exit()) {
        Command::As(arguments) => assemble::run(&arguments, &config),
        Command::Dis(arguments) => disassemble::run(&arguments, &config),
        Command::Opt(arguments) => optimize::run(&arguments, &config),
        Command::Val(arguments) => validate::run(&arguments, &config),
        Command::Run(arguments) => run::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Rule(arguments) => rule::run(&arguments),
        Command::Reduce(arguments) => reduce::run(&arguments, config),
        Command::Diff(arguments) => diff::run(&arguments),
        Command::Cost(arguments) => cost::run(&arguments),
        Command::Cfg(arguments) => cfg::run(&arguments, &config.pipeline),
        Command::Link(arguments) => link::run(&arguments, &config),
        Command::Grade(arguments) => grade::run(&arguments),
        Command::Completions(arguments) => completions::run(&arguments, parser()),
        Command::Bench(arguments) => bench::run(&arguments, &config.pipeline),
    }
}

/// The command line. Under the name of a Khronos tool, such as `spirv-opt`, it gets that subcommand.
fn arguments() -> impl Iterator<Item = OsString> {
    let mut given = env::args_os();
    let program = given.next().unwrap_or_default();
    let name = Path::new(&program).file_stem().and_then(|stem| stem.to_str());
    let start = match name.and_then(|name| name.strip_prefix("spirv-")) {
        Some(tool @ ("as" | "dis" | "opt" | "val")) => vec!["spvlab".into(), tool.into()],
        _ => vec![program],
    };
    start.into_iter().chain(given)
}

/// It knows the table's flags, but no passes.
fn parser() -> clap::Command {
    flags::with_rows(Command::command())
}
