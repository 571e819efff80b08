//! Runs passes, and skips those that can have nothing to do.

use smallvec::SmallVec;
use spvlab_ir::{Editor, Func, Obstacle};

use crate::pass::Context;
use crate::recorder::Recorder;
use crate::refusal::Inquiry;
use crate::{Options, Pipeline, Step};

/// Serves one editor, for the steps of one pipeline.
pub struct Manager<'a> {
    options: Options,
    /// Each distinct step that has run, with the module's revision when it last finished.
    finished: SmallVec<[(&'a Step, u32); 32]>,
    /// The functions for the step at hand.
    due: SmallVec<[Func; 8]>,
    /// Listens to the steps that run from now on.
    pub recorder: Recorder,
}

impl<'a> Manager<'a> {
    pub fn new(options: Options) -> Self {
        Manager {
            options,
            finished: SmallVec::new(),
            due: SmallVec::new(),
            recorder: Recorder::default(),
        }
    }

    /// Runs every enabled step.
    pub fn run_all(editor: &mut Editor, pipeline: &Pipeline) -> Result<(), Obstacle> {
        let mut manager = Manager::new(pipeline.options);
        pipeline.steps.iter().try_for_each(|step| manager.run(editor, step).map(drop))
    }

    /// Says whether the step changed anything. A disabled step does not.
    pub fn run(&mut self, editor: &mut Editor, step: &'a Step) -> Result<bool, Obstacle> {
        let pass = step.pass;
        let applies = pass.needs.is_empty() || pass.needs.iter().any(|&op| editor.may_contain(op));
        if !step.enabled || !applies || !(pass.has_work)(editor) {
            return Ok(false);
        }
        if !pass.is_built {
            return Err(Obstacle::PassNotBuilt);
        }
        let earlier = self.finished.iter().position(|(other, _)| *other == step);
        let last_finished = earlier.map(|index| self.finished[index].1);
        let before = editor.module_revision();
        if last_finished == Some(before) {
            return Ok(false);
        }

        let is_due = |&func: &Func| {
            editor.entry(func).is_some() && Some(editor.func_revision(func)) > last_finished
        };
        self.due.clear();
        editor.funcs().filter(is_due).for_each(|func| self.due.push(func));
        let context = Context {
            funcs: &self.due,
            argument: step.argument.as_deref(),
            options: self.options,
            inquiry: Inquiry::default(),
            recorder: self.recorder.clone(),
        };
        (pass.run)(editor, &context);

        let after = editor.module_revision();
        match earlier {
            Some(index) => self.finished[index].1 = after,
            None => self.finished.push((step, after)),
        }
        editor.failure().map_or(Ok(after != before), Err)
    }
}
