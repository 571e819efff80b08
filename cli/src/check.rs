//! `spvlab check`

use std::path::PathBuf;

use spvlab::run::{Difference, Verdict, check};

use crate::report::Failure;
use crate::run::to_json;
use crate::{files, link};

/// Run two modules on many generated inputs, and compare their outputs
///
/// The exit status is 0 if they are the same, 1 if they differ and 3 if the check is inconclusive.
#[derive(clap::Args)]
pub struct Arguments {
    /// The original. What it leaves undefined may be anything in B
    #[arg(value_name = "A")]
    before: PathBuf,

    /// The module that should do the same
    #[arg(value_name = "B")]
    after: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let module = |path| link::load_module(path)?.module();
    let verdict = check(&module(&arguments.before)?, &module(&arguments.after)?);
    files::print(&format!("{verdict}\n"))?;
    match verdict {
        Verdict::Same(_) => Ok(()),
        Verdict::Different(difference) => {
            files::print(&inputs_of(&difference)).and(Err(Failure::Refused))
        }
        Verdict::Inconclusive { .. } => Err(Failure::Inconclusive),
    }
}

pub fn inputs_of(difference: &Difference) -> String {
    format!("on these inputs, which `spvlab run --inputs` takes:\n{}", to_json(&difference.inputs))
}
