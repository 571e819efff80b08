//! The library beside SPIRV-Tools' library, both in process.

use std::collections::BTreeMap;
use std::process::Command;

use spvlab::passes::Pipeline;
use spvlab::text::{Names, assemble, disassemble};
use spvlab::validate::validate;
use spvlab_tests::figures::{Table, best_of, duration, factor, geometric_mean, seconds};
use spvlab_tests::process;

use crate::inputs::Input;
use crate::{Bench, Result};

/// The two sides take turns after this many modules, so both meet the same machine.
const MODULES_PER_TURN: usize = 25;

struct Feature<'a> {
    title: &'a str,
    /// What `peer-time` calls it, and the extension of the file that it takes.
    job: [&'a str; 2],
    /// Says whether it succeeded.
    work: &'a dyn Fn(&Input) -> bool,
}

/// Seconds for one module.
#[derive(Clone, Copy)]
struct Times<'a> {
    input: &'a Input,
    ours: f64,
    peer: f64,
}

pub fn run(bench: &Bench) -> Result<()> {
    let (pipeline, names) = (Pipeline::from_flags(["-O"])?, Names::default());
    let features = [
        Feature {
            title: "`-O`",
            job: ["-O", "spv"],
            work: &|it| spvlab::optimize(&it.words, &pipeline).is_ok_and(|it| it.skipped.is_none()),
        },
        Feature {
            title: "assemble",
            job: ["as", "spvasm"],
            work: &|it| assemble(&it.text, &Default::default()).is_ok(),
        },
        Feature {
            title: "disassemble",
            job: ["dis", "spv"],
            work: &|it| disassemble(&it.words, &names, &Default::default()).is_ok(),
        },
        Feature {
            title: "validate",
            job: ["val", "spv"],
            work: &|it| validate(&it.words, &Default::default()).is_empty(),
        },
    ];

    let headings = ["Work", "Modules", "Count", "spvlab", "SPIRV-Tools", "Speed-up", "At worst"];
    let table = Table::new("The library", 2, headings);
    for feature in &features {
        for (label, inputs) in bench.rows(1) {
            let turns = inputs.chunks(MODULES_PER_TURN).map(|turn| measure(bench, feature, turn));
            let times = turns.collect::<Result<Vec<_>>>()?.concat();
            print_row(&table, feature.title, &label, &times);
            if let Some((source, times)) = slowest_source(&times) {
                print_row(&table, "", &format!("of those, the worst source: `{source}`"), &times);
            }
        }
    }
    Ok(())
}

/// Leaves out the modules on which the peer fails.
fn measure<'a>(bench: &Bench, feature: &Feature, inputs: &[&'a Input]) -> Result<Vec<Times<'a>>> {
    let [job, extension] = feature.job;
    let mut peer = Command::new(&bench.peer);
    peer.arg(job).args(inputs.iter().map(|input| input.path(extension)));
    let lines = String::from_utf8(process::run(&mut peer, &[])?)?;

    let mut times = Vec::new();
    for (&input, line) in inputs.iter().zip(lines.lines()) {
        let Some(Ok(microseconds)) = line.rsplit('\t').next().map(str::parse::<f64>) else {
            continue;
        };
        if !(feature.work)(input) {
            return Err(format!("{} failed on {}", feature.title, input.name).into());
        }
        let ours = best_of(|| seconds(|| (feature.work)(input)));
        times.push(Times { input, ours, peer: microseconds / 1e6 });
    }
    Ok(times)
}

fn slowest_source<'a>(times: &[Times<'a>]) -> Option<(&'a str, Vec<Times<'a>>)> {
    let mut sources = BTreeMap::<&str, Vec<Times>>::new();
    times.iter().for_each(|it| sources.entry(it.input.source()).or_default().push(*it));
    let groups = sources.into_iter().filter(|(_, group)| group.len() < times.len());
    groups.min_by(|first, second| speed_up(&first.1).total_cmp(&speed_up(&second.1)))
}

fn speed_up(times: &[Times]) -> f64 {
    geometric_mean(times.iter().map(|it| it.peer / it.ours))
}

fn print_row(table: &Table<7>, title: &str, label: &str, times: &[Times]) {
    let worst = times.chunks(1).map(speed_up).fold(f64::INFINITY, f64::min);
    table.row([
        &title,
        &label,
        &times.len(),
        &duration(geometric_mean(times.iter().map(|it| it.ours))),
        &duration(geometric_mean(times.iter().map(|it| it.peer))),
        &factor(speed_up(times)),
        &if times.len() > 1 { factor(worst) } else { String::new() },
    ]);
}
