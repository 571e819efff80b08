//! The behaviour check, which has no peer.

use std::process::Command;

use spvlab::ir::{Editor, Module};
use spvlab::passes::{Manager, Pipeline};
use spvlab::run::{Baseline, Effort};
use spvlab_tests::figures::{Table, duration, seconds};

use crate::inputs::Input;
use crate::{Bench, Result};

const STRIDE: usize = 2;

pub fn run(bench: &Bench) -> Result<()> {
    let headings = ["Work", "Modules", "Count", "Median", "90% under", "Slowest"];
    let table = Table::new("The behaviour check", 2, headings);
    let pipeline = Pipeline::from_flags(["-O"])?;
    let titles = ["input against `-O`", "the same by `spvlab check`", "every mark of `-O`"];
    for (label, inputs) in bench.rows(STRIDE) {
        let times = inputs.iter().map(|input| measure(bench, input, &pipeline));
        let times = times.collect::<Result<Vec<_>>>()?;
        for (index, title) in titles.iter().enumerate() {
            let mut sorted = Vec::from_iter(times.iter().map(|it| it[index]));
            sorted.sort_by(f64::total_cmp);
            let [median, most, slowest] =
                [50, 90, 100].map(|percent| duration(sorted[(sorted.len() - 1) * percent / 100]));
            table.row([title, &label, &sorted.len(), &median, &most, &slowest]);
        }
    }
    Ok(())
}

fn measure(bench: &Bench, input: &Input, pipeline: &Pipeline) -> Result<[f64; 3]> {
    let mut stages = vec![Module::from_words(&input.words)?];
    let mut editor = Editor::new(stages[0].clone()).map_err(|refusal| refusal.1)?;
    let mut manager = Manager::new(pipeline.options);
    for step in &pipeline.steps {
        if manager.run(&mut editor, step)? {
            stages.push(Module::clone(&editor));
        }
    }
    let whole = seconds(|| spvlab::run::check(&stages[0], &editor));
    // The page marks each pass with a quick check, and the output with a whole one.
    let quick = |pair: &[Module]| Baseline::new(&pair[0], Effort::QUICK).check(&pair[1]);
    let passes = seconds(|| Vec::from_iter(stages.windows(2).map(quick)));

    let output = bench.scratch.path().join("optimized.spv");
    std::fs::write(&output, spvlab::grammar::bytes_from_words(&editor.to_words()))?;
    let mut command = Command::new(&bench.spvlab);
    command.arg("check").arg(input.path("spv")).arg(output);
    Ok([whole, seconds(|| command.output().expect("the command starts")), whole + passes])
}
