//! Runs a pipeline, keeping the module after each pass and the reason for each change.

use spvlab_grammar::BinaryError;
use spvlab_input::Input;
use spvlab_ir::{Editor, Module, Obstacle};
use spvlab_passes::recorder::{Recorder, Recording};
use spvlab_passes::{Manager, Options, Pipeline};
use spvlab_text::Names;

use crate::{Step, Timeline};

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
    let module = Module::from_words(&input.words)?;
    let mut tracer = Tracer::new(&module, &input.names);
    let editor = Editor::new(module).map_err(|refusal| refusal.1);
    let result = editor.and_then(|it| tracer.run(it, &pipeline.steps, pipeline.options, &clock));
    Ok(tracer.finish(pipeline, result))
}

/// A timeline that is being made.
pub(crate) struct Tracer {
    timeline: Timeline,
    times: Vec<f64>,
}

impl Tracer {
    pub fn new(input: &Module, names: &Names) -> Tracer {
        Tracer { timeline: Timeline::new(input, names), times: Vec::new() }
    }

    pub fn next_pass(&self) -> usize {
        self.times.len()
    }

    pub fn run(
        &mut self,
        mut editor: Editor,
        steps: &[spvlab_passes::Step],
        options: Options,
        clock: &dyn Fn() -> f64,
    ) -> Result<Module, Obstacle> {
        editor.start_tracing();
        let mut manager = Manager::new(options);
        for step in steps {
            let start = clock();
            manager.run(&mut editor, step)?;
            self.times.push(clock() - start);
            let trace = editor.take_trace();
            self.timeline.record(&editor, trace);
        }
        Ok(editor.finish())
    }

    /// Adds a step that changed nothing, or did not run.
    pub fn skip(&mut self, time: f64) {
        self.times.push(time);
        self.timeline.record_idle();
    }

    /// Adds a step of another tool, whose result has [taken over](Module::succeed) the handles.
    pub fn adopt(&mut self, module: &Module, time: f64) {
        self.times.push(time);
        self.timeline.record_successor(module);
    }

    /// Keeps the module from which the passes that follow can be run again.
    pub fn resume_from(&mut self, module: &Module) {
        self.timeline.restarts.push((self.next_pass(), module.clone()));
    }

    pub fn finish(mut self, pipeline: &Pipeline, result: Result<Module, Obstacle>) -> Traced {
        (self.next_pass()..pipeline.steps.len()).for_each(|_| self.skip(0.0));
        let (Tracer { timeline, times }, obstacle) = (self, result.as_ref().err().copied());
        let last_good = |_| timeline.after(Step::Output).to_words();
        let output = result.map_or_else(last_good, |module| module.to_words());
        Traced { timeline, output, times, obstacle }
    }
}

/// A timeline in which `Step::Pass(pass)` is that pass's rewrite number `rewrite`, counted from 1
/// as [`Timeline::rewrites`] counts, and every other step is idle. Its handles and names are those
/// of [`trace`]. A number that the pass lacks is taken as the nearest that it has, and a pass
/// without rewrites gives the whole timeline.
pub fn trace_rewrite(
    input: &Input,
    pipeline: &Pipeline,
    pass: usize,
    rewrite: usize,
) -> Result<Traced, BinaryError> {
    Ok(trace(input, pipeline, || 0.0)?.only_rewrite(pipeline, pass, rewrite))
}

impl Traced {
    /// What [`trace_rewrite`] makes of this run of the pipeline.
    #[must_use]
    pub fn only_rewrite(mut self, pipeline: &Pipeline, pass: usize, rewrite: usize) -> Traced {
        if let Some((number, before, after)) = self.timeline.around_rewrite(pipeline, pass, rewrite)
        {
            self.timeline.narrow(pass, number, before.as_ref(), &after);
            self.output = after.to_words();
        }
        self
    }
}

impl Timeline {
    /// The module as it stands within one of our passes, after the rewrite that takes this `fuel`.
    pub fn module_within(&self, pipeline: &Pipeline, pass: usize, fuel: u64) -> Option<Module> {
        let (mut editor, mut manager) = self.replay(pipeline, pass, Some(fuel))?;
        manager.run(&mut editor, pipeline.steps.get(pass)?).ok()?;
        Some(editor.finish())
    }

    /// The binaries before and after one rewrite, which is counted as for [`trace_rewrite`].
    pub fn rewrite_words(
        &self,
        pipeline: &Pipeline,
        pass: usize,
        rewrite: usize,
    ) -> Option<[Vec<u32>; 2]> {
        let (_, before, after) = self.around_rewrite(pipeline, pass, rewrite)?;
        let start = || self.before(Step::Pass(pass)).to_words();
        Some([before.map_or_else(start, |it| it.to_words()), after.to_words()])
    }

    /// A rewrite's fuel, the module before it unless it is the pass's first, and the module after it.
    fn around_rewrite(
        &self,
        pipeline: &Pipeline,
        pass: usize,
        rewrite: usize,
    ) -> Option<(u64, Option<Module>, Module)> {
        let numbers = self.rewrite_numbers(pass);
        let index = rewrite.min(numbers.len()).saturating_sub(1);
        let past = |index: usize| self.module_within(pipeline, pass, *numbers.get(index)?);
        let after = past(index)?;
        Some((numbers[index], index.checked_sub(1).and_then(past), after))
    }

    /// Runs one of our passes again as it ran in the pipeline, and records its analysis. The modules
    /// before and after it have the timeline's handles.
    pub fn watch(&self, pipeline: &Pipeline, pass: usize) -> Option<([Module; 2], Recording)> {
        let (mut editor, mut manager) = self.replay(pipeline, pass, None)?;
        let before = Module::clone(&editor);
        manager.recorder = Recorder::listening();
        manager.run(&mut editor, pipeline.steps.get(pass)?).ok()?;
        Some(([before, editor.finish()], manager.recorder.finish()))
    }

    /// Runs the passes before this one.
    fn replay<'a>(
        &self,
        pipeline: &'a Pipeline,
        pass: usize,
        fuel: Option<u64>,
    ) -> Option<(Editor, Manager<'a>)> {
        let (first, mut editor) = match self.restarts.iter().rfind(|(first, _)| *first <= pass) {
            Some((first, module)) => (*first, Editor::unchecked(module.clone())),
            None => (0, Editor::new(self.after(Step::Input).to_module().ok()?).ok()?),
        };
        fuel.inspect(|&fuel| editor.set_fuel(fuel));
        let mut manager = Manager::new(pipeline.options);
        for step in pipeline.steps.get(first..pass)? {
            manager.run(&mut editor, step).ok()?;
        }
        Some((editor, manager))
    }
}
