//! `spvlab completions`

use clap::{Arg, ArgAction, Command, CommandFactory};
use clap_complete::{Shell, generate};
use spvlab::passes::{PASSES, RECIPES};

use crate::files;
use crate::pass_flags::{OPTIONS, TAKE_PASSES};
use crate::report::Failure;

/// Print a shell's completions, with every pass
#[derive(clap::Args)]
#[command(after_help = "To load them, put one of these in the shell's start-up file:
  source <(spvlab completions bash)
  source <(spvlab completions zsh)
  spvlab completions fish | source
  spvlab completions powershell | Out-String | Invoke-Expression")]
pub struct Arguments {
    /// The shell
    shell: Shell,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let mut command = TAKE_PASSES.iter().fold(crate::Command::command(), |command, name| {
        command.mut_subcommand(name, with_pass_flags)
    });
    let mut script = Vec::new();
    generate(arguments.shell, &mut command, "spvlab", &mut script);
    files::print(&String::from_utf8_lossy(&script))
}

/// clap never parses these flags, so it is told of them only here.
fn with_pass_flags(command: Command) -> Command {
    let recipes = RECIPES.iter().map(|recipe| (recipe.flag, recipe.title));
    let flags = recipes.chain(OPTIONS).filter_map(|(flag, help)| match flag {
        "-O" => Some(switch(flag, help).short('O')),
        // clap can't spell `-Os`.
        _ => flag.strip_prefix("--").map(|name| switch(name, help).long(name)),
    });
    let passes = PASSES
        .iter()
        .map(|pass| switch(pass.name, pass.summary).long(pass.name).visible_aliases(pass.aliases));
    command.args(flags).args(passes)
}

/// A counted flag is still offered after its first use.
fn switch(id: &'static str, help: &'static str) -> Arg {
    Arg::new(id).help(help).action(ArgAction::Count)
}
