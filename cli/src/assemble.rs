//! `spvlab as`

use std::path::PathBuf;

use spvlab::Input;
use spvlab::grammar::{TargetEnv, bytes_from_words, has_magic_number, instructions};
use spvlab::text::{AssembleOptions, NumericIds};

use crate::report::{self, Failure};
use crate::{files, validate};

/// Assemble text into a binary
#[derive(clap::Args)]
pub struct Arguments {
    /// The assembly text, or a list of a binary's words
    #[arg(default_value = "-")]
    file: PathBuf,

    /// Where to write the binary
    #[arg(short, value_name = "OUT", default_value = "out.spv")]
    output: PathBuf,

    /// Write this environment's SPIR-V version [default: the text's `; Version:`, or else the
    /// lowest that its contents need]
    #[arg(long, value_name = "ENV", value_parser = validate::target_env())]
    target_env: Option<TargetEnv>,

    /// Give %42 the id 42, and keep the header comments' generator and bound
    #[arg(long)]
    preserve_numeric_ids: bool,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let options = AssembleOptions {
        version: arguments.target_env.map(|target| target.version),
        numeric_ids: match arguments.preserve_numeric_ids {
            true => NumericIds::Preserve,
            false => NumericIds::Renumber,
        },
    };
    let bytes = files::read(&arguments.file)?;
    let loaded = files::accept(&arguments.file, Input::read(&bytes, &options))?;
    if has_magic_number(&bytes) {
        return Err(loaded.refuse("this is already a binary, which `spvlab dis` turns into text"));
    }
    // A list of words is only copied, so nothing has looked at its instructions yet.
    if loaded.input.source.is_none()
        && let Some(fault) = instructions(&loaded.input.words).find_map(Result::err)
    {
        report::warning(format_args!("{}: {fault}", loaded.name));
    }
    let binary = bytes_from_words(&loaded.input.words);
    files::write(&arguments.output, files::Form::Binary, &binary, &arguments.file)
}
