//! Pass flags, whose order matters and whose names come from the pass table, not from clap.

use std::ffi::OsString;
use std::fmt::Write;
use std::fs;

use spvlab::flags::TWO_WORDS;
use spvlab::passes::{PASSES, Pipeline, RECIPES};
use spvlab::text::closest;

/// The flags that are neither a pass nor a recipe.
pub const OPTIONS: [(&str, &str); 3] = [
    ("--preserve-bindings", "Keep unused variables that have a binding"),
    ("--preserve-interface", "Keep unused variables that an entry point lists"),
    ("--preserve-spec-constants", "Keep unused specialization constants"),
];
pub const TAKE_PASSES: [&str; 5] = ["opt", "reduce", "bench", "cfg", "link"];
const CONFIG: &str = "-Oconfig=";

/// Splits a command line into the pipeline and the arguments that are left for clap.
pub fn split(
    command: &clap::Command,
    arguments: impl IntoIterator<Item = OsString>,
) -> Result<(Pipeline, Vec<OsString>), String> {
    let mut pipeline = Pipeline::default();
    let mut arguments = arguments.into_iter();
    let mut rest = Vec::from_iter(arguments.by_ref().take(2));
    let name = rest.get(1).filter(|&name| TAKE_PASSES.iter().any(|it| name == it));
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
    let mut arguments = expand_configs(arguments)?.into_iter();
    while let Some(mut argument) = arguments.next() {
        if argument == TWO_WORDS && !flags_ended {
            argument.push("=");
            argument.push(arguments.next().ok_or(format!("`{TWO_WORDS}` needs \"ID:VALUE ...\""))?);
        }
        flags_ended |= argument == "--";
        let flag = argument.to_str().filter(|it| it.starts_with("--") || it.starts_with("-O"));
        match flag.filter(|_| !flags_ended).map(|flag| (flag, pipeline.push_flag(flag))) {
            Some((_, Ok(()))) => {}
            Some((flag, Err(error))) if !is_for_clap(flag.trim_start_matches('-')) => {
                return Err(error.to_string());
            }
            _ => rest.push(argument),
        }
    }
    Ok((pipeline, rest))
}

/// Puts the flags in each `-Oconfig=FILE` in its place.
fn expand_configs(arguments: impl Iterator<Item = OsString>) -> Result<Vec<OsString>, String> {
    let mut expanded = Vec::new();
    for argument in arguments {
        let path = argument.to_str().and_then(|flag| flag.strip_prefix(CONFIG));
        match path.filter(|_| !expanded.iter().any(|earlier| earlier == "--")) {
            Some(path) => {
                expanded.extend(read_config(path).map_err(|why| format!("{path}: {why}"))?)
            }
            None => expanded.push(argument),
        }
    }
    Ok(expanded)
}

fn read_config(path: &str) -> Result<Vec<OsString>, String> {
    let bytes = fs::read(path).map_err(|error| error.to_string())?;
    let text = encoding_rs::UTF_8.decode(&bytes).0.replace('\r', "\n");
    let flags = shlex::split(&text).ok_or("a quote is never closed")?;
    if flags.iter().any(|flag| flag.starts_with(CONFIG)) {
        return Err("a file of flags can't name another".into());
    }
    Ok(flags.into_iter().map(OsString::from).collect())
}

pub fn with_help(command: clap::Command) -> clap::Command {
    TAKE_PASSES
        .iter()
        .fold(command, |command, name| command.mut_subcommand(name, |it| it.after_help(help())))
}

fn help() -> String {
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
    entry("-Oconfig=FILE", "The flags in FILE, where # starts a comment");
    OPTIONS.iter().for_each(|(flag, summary)| entry(flag, summary));
    help
}
