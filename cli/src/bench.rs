//! `spvlab bench`

use std::path::PathBuf;
use std::time::{Duration, Instant};

use spvlab::grammar::instructions;
use spvlab::passes::Pipeline;
use spvlab::{Input, optimize};

use crate::files::{self, Loaded};
use crate::report::Failure;

const MOST_RUNS: usize = 5;

/// No further run of a module starts once its runs have taken this long.
const TIME_BUDGET: Duration = Duration::from_millis(500);

/// Time the optimizer, from words to words and without validation
///
/// Prints one line a module, with tabs between: path, microseconds (the best of up to five runs),
/// instructions in, instructions out, words in, words out.
#[derive(clap::Args)]
#[command(override_usage = "spvlab bench [-O | --PASS]... <FILE>...")]
pub struct Arguments {
    /// The modules
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments, pipeline: &Pipeline) -> Result<(), Failure> {
    let mut outcome = Ok(());
    for path in &arguments.files {
        let row = files::load(path, &Input::KEEP_IDS).and_then(|loaded| measure(&loaded, pipeline));
        files::print(&format!("{}\t{}\n", path.display(), row.as_deref().unwrap_or("failed")))?;
        outcome = outcome.and(row.map(drop));
    }
    outcome
}

fn measure(loaded: &Loaded, pipeline: &Pipeline) -> Result<String, Failure> {
    let input = &loaded.input.words;
    let (mut times, mut output) = (Vec::new(), Vec::new());
    while times.len() < MOST_RUNS && times.iter().sum::<Duration>() < TIME_BUDGET {
        let start = Instant::now();
        let optimized = optimize(input, pipeline).map_err(|error| loaded.refuse(error))?;
        times.push(start.elapsed());
        // The time of doing nothing would flatter the optimizer.
        if let Some(why) = optimized.skipped {
            return Err(loaded.refuse(why));
        }
        output = optimized.words;
    }
    let best = times.into_iter().min().unwrap_or_default().as_secs_f64() * 1e6;
    let [before, after] = [input, &output].map(|words| instructions(words).count());
    Ok(format!("{best:.1}\t{before}\t{after}\t{}\t{}", input.len(), output.len()))
}
