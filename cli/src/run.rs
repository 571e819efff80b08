//! `spvlab run`

use std::path::{Path, PathBuf};

use spvlab::run::Data;
use spvlab::run::fields::{Output, Query, Table};

use crate::report::{self, Failure};
use crate::{files, link};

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

    /// In place of JSON, print a line for each output, with its name and declared type
    #[arg(long)]
    fields: bool,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let loaded = link::load_module(&arguments.file)?;
    let inputs = match &arguments.inputs {
        Some(path) => read_inputs(path)?,
        None => Data::from_seed(arguments.seed),
    };
    let (module, refuse) = (loaded.module()?, |error| loaded.refuse(error));
    let (text, undefined_behaviour) = if arguments.fields {
        let query = Query { names: &loaded.input.names, search: "", is_limited: false };
        let Table { outputs, endings: [ending, _], .. } =
            Table::new(&module, None, &inputs, query).map_err(refuse)?;
        (outputs.iter().map(line).collect(), ending.map_err(refuse)?.undefined_behaviour)
    } else {
        let run = spvlab::run::run(&module, &inputs).map_err(refuse)?;
        (to_json(&run.outputs), run.undefined_behaviour)
    };
    if let Some(fault) = undefined_behaviour {
        report::warning(format_args!("{}: undefined behaviour: {fault}", loaded.name));
    }
    files::print(&text)
}

fn line(output: &Output) -> String {
    let texts = Vec::from_iter(output.values.iter().map(|value| &*value.texts[0]));
    let columns = Vec::from_iter(texts.chunks(output.rows).map(|column| column.join(" ")));
    // A name comes from the module, and may hold a line break or a terminal's codes.
    let label = output.label.replace(char::is_control, "\u{fffd}");
    format!("{label} = {}\n", columns.join(", "))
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
