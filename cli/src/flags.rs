//! The library's flags on a command line. clap is told of the table's rows. It never sees
//! recipes and passes, whose order matters.

use std::ffi::OsString;
use std::fmt::Write;
use std::fs;

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use spvlab::flags::{ASSEMBLING, LISTING, OPT, PIPELINE, STORED, VALIDATION};
use spvlab::flags::{Config, Flag, Section, TWO_WORDS, rows};
use spvlab::passes::{FlagError, PASSES, RECIPES};
use spvlab::text::closest;

use crate::report::Failure;
use crate::rule;

const CONFIG: &str = "-Oconfig=";
const RULES: &str = "--rules";

/// The sections of the table that each subcommand takes.
fn sections(subcommand: &str) -> Vec<&'static Section> {
    match subcommand {
        "as" => vec![&ASSEMBLING],
        "dis" => vec![&LISTING],
        "val" => vec![&VALIDATION],
        "opt" => OPT.to_vec(),
        "link" => STORED.to_vec(),
        "reduce" => vec![&PIPELINE, &VALIDATION],
        "bench" | "cfg" => vec![&PIPELINE],
        _ => Vec::new(),
    }
}

fn takes_passes(subcommand: &Command) -> bool {
    spvlab::flags::takes_passes(&sections(subcommand.get_name()))
}

/// Changes each subcommand that takes recipes and passes.
pub fn for_passes(command: Command, change: impl Fn(Command) -> Command) -> Command {
    command.mut_subcommands(|it| if takes_passes(&it) { change(it) } else { it })
}

pub fn with_rows(command: Command) -> Command {
    let add = |subcommand: Command, section: &Section| {
        subcommand
            .args(section.flags.iter().map(|flag| argument(flag).help_heading(section.heading)))
    };
    command.mut_subcommands(|it| sections(it.get_name()).into_iter().fold(it, add))
}

fn argument(flag: &Flag) -> Arg {
    let argument = Arg::new(flag.name()).long(flag.name()).help(flag.help);
    match (flag.value(), flag.choices) {
        (None, _) => argument.action(ArgAction::SetTrue),
        (Some(value), None) => argument.value_name(value),
        (Some(value), Some(choices)) => {
            argument.value_name(value).value_parser(choices()).hide_possible_values(true)
        }
    }
}

/// Gives what the library's flags ask for, and the matches, which have the command's own.
pub fn parse(
    parser: fn() -> Command,
    arguments: impl Iterator<Item = OsString>,
) -> Result<(Config, ArgMatches), Failure> {
    let (command, mut config) = (parser(), Config::default());
    let rest = take_passes(&command, arguments, &mut config)?;
    // The list of passes takes longer to write than a small module to assemble, so it waits for `--help`.
    let matches = command.try_get_matches_from(&rest).unwrap_or_else(|_| {
        for_passes(parser(), |it| it.after_help(help())).get_matches_from(rest)
    });
    if let Some((name, own)) = matches.subcommand() {
        let is_given = |it: &&Flag| own.value_source(it.name()) == Some(ValueSource::CommandLine);
        let mut given = Vec::from_iter(rows(&sections(name)).filter(is_given));
        // Of `--color` and `--no-color`, the later counts.
        given.sort_by_key(|flag| own.index_of(flag.name()));
        for flag in given {
            let value = flag.value().and_then(|_| own.get_one::<String>(flag.name()));
            flag.apply(value.map(String::as_str), &mut config)
                .map_err(|it| Failure::Usage.because(it))?;
        }
    }
    Ok((config, matches))
}

/// Moves recipes and passes to `config`, and gives the arguments that are left for clap.
fn take_passes(
    command: &Command,
    mut arguments: impl Iterator<Item = OsString>,
    config: &mut Config,
) -> Result<Vec<OsString>, Failure> {
    let usage = |why: String| Failure::Usage.because(why);
    let mut rest = Vec::from_iter(arguments.by_ref().take(2));
    let subcommand = rest.get(1).and_then(|name| command.find_subcommand(name));
    let Some(subcommand) = subcommand.filter(|it| takes_passes(it)) else {
        rest.extend(arguments);
        return Ok(rest);
    };

    let own = subcommand.get_arguments().filter_map(Arg::get_long);
    let own = Vec::from_iter(own.chain(["help", "version"]));
    let mut flags_ended = false;
    let mut arguments = expand_configs(arguments).map_err(usage)?.into_iter();
    while let Some(mut argument) = arguments.next() {
        let two_words = [(TWO_WORDS, "\"ID:VALUE ...\""), (RULES, "a FILE")];
        if let Some((flag, value)) =
            two_words.into_iter().find(|it| argument == it.0 && !flags_ended)
        {
            argument.push("=");
            argument
                .push(arguments.next().ok_or_else(|| usage(format!("`{flag}` needs {value}")))?);
        }
        let rule_file = argument.to_str().and_then(|it| it.strip_prefix(RULES)?.strip_prefix('='));
        if let Some(path) = rule_file.filter(|_| !flags_ended) {
            argument = rule::flag_for(path.as_ref())?.into();
        }
        flags_ended |= argument == "--";
        let flag = argument.to_str().filter(|it| it.starts_with("--") || it.starts_with("-O"));
        let name = flag.and_then(|it| it.trim_start_matches('-').split('=').next()).unwrap_or("");
        let flag = flag.filter(|_| !flags_ended && !own.contains(&name));
        match flag.map(|flag| config.pipeline.push_flag(flag)) {
            Some(Ok(())) => {}
            Some(Err(error @ FlagError::OnlyInSpirvOpt { .. })) => {
                return Err(usage(error.to_string()));
            }
            // clap has its own suggestions for slips in its flags.
            Some(Err(error)) if closest(name, own.clone()).is_none() => {
                return Err(usage(error.to_string()));
            }
            _ => rest.push(argument),
        }
    }
    Ok(rest)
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

fn help() -> String {
    let mut help = String::from("Recipes and passes, which run in the order given:\n");
    let mut entry = |flag: &str, summary: &str| {
        writeln!(help, "  {flag:<38}  {summary}").expect("a string takes any text");
    };
    RECIPES.iter().for_each(|recipe| entry(recipe.flag, recipe.title));
    for pass in PASSES {
        let argument = pass.argument.map(|argument| format!("[={}]", argument.form));
        entry(&format!("--{}{}", pass.name, argument.unwrap_or_default()), pass.summary);
        pass.argument.iter().for_each(|argument| entry("", argument.help));
        pass.aliases.iter().for_each(|alias| entry("", &format!("Also --{alias}")));
    }
    entry("--rules=FILE", "Applies the rules in FILE, which `spvlab rule` checks");
    entry("--apply-rules=RULES", "The same, with the text of the rules");
    entry("-Oconfig=FILE", "The flags in FILE, where # starts a comment");
    help
}
