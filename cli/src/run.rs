//! `spvlab run`

use std::path::{Path, PathBuf};

use spvlab::Input;
use spvlab::run::Data;

use crate::files;
use crate::report::{self, Failure};

/// Interpret a module, and print its outputs as JSON
#[derive(clap::Args)]
pub struct Arguments {
    /// The module
    #[arg(default_value = "-")]
    file: PathBuf,

    /// The inputs, such as {"buffers": [{"set": 0, "binding": 0, "words": [1, 2]}]}
    #[arg(long, value_name = "IN.json", conflicts_with = "seed")]
    inputs: Option<PathBuf>,

    /// Generate the inputs from this number
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let loaded = files::load(&arguments.file, &Input::KEEP_IDS)?;
    let inputs = match &arguments.inputs {
        Some(path) => read_inputs(path)?,
        None => Data::from_seed(arguments.seed),
    };
    let run = spvlab::run::run(&loaded.module()?, &inputs).map_err(|error| loaded.refuse(error))?;
    if let Some(fault) = run.undefined_behaviour {
        report::warning(format_args!("{}: undefined behaviour: {fault}", loaded.name));
    }
    files::print(&to_json(&run.outputs))
}

fn read_inputs(path: &Path) -> Result<Data, Failure> {
    let bytes = files::read(path)?;
    serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0)
        .map_err(|error| Failure::Refused.because(format_args!("{}: {error}", path.display())))
}

/// On one line, since a line for each word of a buffer is no easier to read.
pub fn to_json(data: &Data) -> String {
    serde_json::to_string(data).expect("numbers and strings can be serialized") + "\n"
}
