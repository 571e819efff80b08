//! `spvlab dis`

use std::io;
use std::path::PathBuf;

use anstream::{AutoStream, ColorChoice};
use spvlab::Input;
use spvlab::grammar::TargetEnv;
use spvlab::text::{DisassembleOptions, disassemble};

use crate::report::Failure;
use crate::{files, validate};

/// Disassemble a module into text
#[derive(clap::Args)]
pub struct Arguments {
    /// The module
    #[arg(default_value = "-")]
    file: PathBuf,

    /// Where to write the text
    #[arg(short, value_name = "OUT", default_value = "-")]
    output: PathBuf,

    /// Show ids as numbers, not as friendly names
    #[arg(long)]
    raw_id: bool,

    /// Leave out the header comments
    #[arg(long)]
    no_header: bool,

    /// Don't line the opcodes up
    #[arg(long)]
    no_indent: bool,

    /// Colour the text, which is the default on a terminal
    #[arg(long, overrides_with = "no_color")]
    color: bool,

    /// Don't colour the text
    #[arg(long)]
    no_color: bool,

    /// Accepted as by the other subcommands. The text is the same for every environment
    #[arg(long, value_name = "ENV", value_parser = validate::target_env(), hide_possible_values = true)]
    target_env: Option<TargetEnv>,

    /// Always on: an unknown opcode is shown as OpUnknown
    #[arg(long, hide = true)]
    handle_unknown_opcodes: bool,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let &Arguments { raw_id, no_header, no_indent, color, no_color, ref output, .. } = arguments;
    let is_terminal =
        files::is_stream(output) && AutoStream::choice(&io::stdout()) != ColorChoice::Never;
    let color = color || (is_terminal && !no_color);

    let loaded = files::load(&arguments.file, &Input::KEEP_IDS)?;
    let options = DisassembleOptions { raw_id, no_header, no_indent, color };
    let text = disassemble(&loaded.input.words, &loaded.input.names, &options);
    files::write(output, text.map_err(|error| loaded.refuse(error))?.as_bytes())
}
