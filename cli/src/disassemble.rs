//! `spvlab dis`

use std::io;
use std::path::PathBuf;

use anstream::{AutoStream, ColorChoice};
use spvlab::Input;
use spvlab::grammar::TargetEnv;
use spvlab::text::DisassembleOptions;

use crate::files;
use crate::report::Failure;
use crate::validate;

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

    /// Indent blocks by their depth in structured control flow
    #[arg(long)]
    nested_indent: bool,

    /// List blocks in the order of structured control flow
    #[arg(long)]
    reorder_blocks: bool,

    /// Show each instruction's offset in bytes
    #[arg(long)]
    offsets: bool,

    /// Give sections a title, and show decorations beside what they decorate
    #[arg(long)]
    comment: bool,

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
    let Arguments { file, output, .. } = arguments;
    let (name, options) = (files::input_name(file), arguments.options());
    let read = Input::read(&files::read(file)?, &Input::KEEP_IDS);
    let listing = match read.as_ref().err().and_then(|error| error.listing(&options)) {
        Some(listing) => listing,
        None => files::accept(file, read)?.input.listing(&options),
    };
    let Some(fault) = listing.fault.clone() else {
        return files::write(output, files::Form::Assembly, listing.text.as_bytes(), file);
    };
    // Part of a listing is worth reading, but must not pass for a whole one in a file.
    files::print(&listing.into_text())?;
    Err(Failure::Refused.because(format_args!("{name}: {fault}")))
}

impl Arguments {
    fn options(&self) -> DisassembleOptions {
        let is_terminal = files::is_stream(&self.output)
            && AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        DisassembleOptions {
            raw_id: self.raw_id,
            no_header: self.no_header,
            no_indent: self.no_indent,
            color: self.color || (is_terminal && !self.no_color),
            offsets: self.offsets,
            comment: self.comment,
            nested_indent: self.nested_indent,
            reorder_blocks: self.reorder_blocks,
        }
    }
}
