//! Runs a pipeline, keeping the module after each pass and the reason for each change.

use std::ops::Range;

use spvlab_grammar::BinaryError;
use spvlab_ir::{Editor, Module, Obstacle};
use spvlab_passes::{Manager, Pipeline};
use spvlab_protocol::Step;
use spvlab_text::Names;

use crate::{Input, Timeline};

pub struct Traced {
    /// It has an entry for every step of the pipeline, also for those that did not run.
    pub timeline: Timeline,
    pub output: Vec<u32>,
    /// The time of each step, in the clock's unit.
    pub times: Vec<f64>,
    /// Why the passes stopped, or never started. The output is then the last good module.
    pub obstacle: Option<Obstacle>,
}

/// Any module that decodes gets a timeline, so that an invalid one can still be read.
pub fn trace(
    input: &Input,
    pipeline: &Pipeline,
    clock: impl Fn() -> f64,
) -> Result<Traced, BinaryError> {
    Ok(trace_module(Module::from_words(&input.words)?, &input.names, pipeline, clock).0)
}

/// Also gives the count of rewrites before and after the last step that ran.
pub(crate) fn trace_module(
    module: Module,
    names: &Names,
    pipeline: &Pipeline,
    clock: impl Fn() -> f64,
) -> (Traced, Range<u64>) {
    let mut timeline = Timeline::new(&module, names);
    let (mut times, mut last_rewrites) = (Vec::new(), 0..0);
    let result = Editor::new(module).map_err(|refusal| refusal.1).and_then(|mut editor| {
        editor.start_tracing();
        let mut manager = Manager::new(pipeline.options);
        for step in &pipeline.steps {
            let start = clock();
            manager.run(&mut editor, step)?;
            times.push(clock() - start);
            last_rewrites = last_rewrites.end..editor.rewrite_count();
            let trace = editor.take_trace();
            timeline.record(&editor, trace);
        }
        Ok(editor.finish().to_words())
    });

    for _ in times.len()..pipeline.steps.len() {
        timeline.record_idle();
    }
    times.resize(pipeline.steps.len(), 0.0);
    let obstacle = result.as_ref().err().copied();
    let output = result.unwrap_or_else(|_| timeline.after(Step::Output).to_words());
    (Traced { timeline, output, times, obstacle }, last_rewrites)
}
