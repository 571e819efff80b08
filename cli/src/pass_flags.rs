//! Pass flags, whose order matters and whose names come from the pass table, not from clap.

use std::ffi::OsString;
use std::fmt::Write;

use spvlab::passes::{FlagError, PASSES, Pipeline, RECIPES};
use spvlab::text::closest;

/// Splits a command line into the pipeline and the arguments that are left for clap.
pub fn split(
    command: &clap::Command,
    arguments: impl IntoIterator<Item = OsString>,
) -> Result<(Pipeline, Vec<OsString>), FlagError> {
    let mut pipeline = Pipeline::default();
    let mut arguments = arguments.into_iter();
    let mut rest = Vec::from_iter(arguments.by_ref().take(2));
    let name = rest.get(1).filter(|&name| name == "opt" || name == "reduce" || name == "bench");
    let Some(subcommand) = name.and_then(|name| command.find_subcommand(name)) else {
        rest.extend(arguments);
        return Ok((pipeline, rest));
    };

    let own = subcommand.get_arguments().filter_map(clap::Arg::get_long);
    let own = Vec::from_iter(own.chain(["help", "version"]));
    // clap has its own suggestions for slips in these.
    let is_for_clap =
        |flag: &str| closest(flag.split('=').next().unwrap_or(flag), own.clone()).is_some();
    let mut flags_ended = false;
    for argument in arguments {
        flags_ended |= argument == "--";
        let flag = argument.to_str().filter(|it| it.starts_with("--") || it.starts_with("-O"));
        match flag.filter(|_| !flags_ended).map(|flag| (flag, pipeline.push_flag(flag))) {
            Some((_, Ok(()))) => {}
            Some((flag, Err(error))) if !is_for_clap(flag.trim_start_matches('-')) => {
                return Err(error);
            }
            _ => rest.push(argument),
        }
    }
    Ok((pipeline, rest))
}

pub fn help() -> String {
    let mut help = String::from("Recipes and passes, which run in the order given:\n");
    let mut entry = |flag: &str, summary: &str| {
        writeln!(help, "  {flag:<39} {summary}").expect("a string takes any text");
    };
    RECIPES.iter().for_each(|recipe| entry(recipe.flag, recipe.title));
    for pass in PASSES {
        let argument = pass.argument.map(|argument| format!("[={}]", argument.form));
        entry(&format!("--{}{}", pass.name, argument.unwrap_or_default()), pass.summary);
        pass.argument.iter().for_each(|argument| entry("", argument.help));
        pass.aliases.iter().for_each(|alias| entry("", &format!("Also --{alias}")));
    }
    entry("--preserve-bindings", "Keep unused variables that have a binding");
    entry("--preserve-interface", "Keep unused variables that an entry point lists");
    entry("--preserve-spec-constants", "Keep unused specialization constants");
    help
}
