//! The way from the editor's text to a run of the pipeline.

use std::sync::Arc;

use spvlab_protocol::query::{RunJob, Worker};
use spvlab_protocol::wire::{Basis, Numbered};
use spvlab_protocol::{ByteBuf, Diagnostic, EntryPoint, Job, JobResult, Language, Log};
use spvlab_protocol::{PassChoice, Session, Summary};

use super::{Change, Model, pipelines};
use crate::examples::{EXAMPLES, OPENING_BINARY, OPENING_COMPILER};
use crate::ports::{Compiled, Task};
use crate::queries::{ENGINE_FAILED, QueryError, Urgency};

#[derive(Default)]
pub struct Build {
    /// Why the source did not assemble or compile, the last time that it was tried.
    pub errors: Vec<Diagnostic>,
    pub failure: Option<Failure>,
    /// The name and version of the compiler that last had the source.
    pub compiler: Option<String>,
    /// The functions of the source that can be compiled, if it is HLSL.
    pub entry_points: Vec<EntryPoint>,
    progress: Progress,
    /// Counts the changes to what the compiler gets.
    revision: u32,
    /// The one that the source was last compiled for.
    target: Option<String>,
    /// What the page wants a run of.
    job: Numbered<Job>,
    /// The last run that succeeded.
    run: Option<Run>,
    /// Whether `run` is still that of what an example, a file or a link has replaced.
    pub is_new_document: bool,
}

#[derive(Default)]
enum Progress {
    /// It goes to the engine as it is.
    #[default]
    Text,
    /// With the number of the job that said so, and the text without any Markdown around it.
    Uncompiled(u32, Arc<str>),
    Compiled(Arc<ByteBuf>),
    Rejected,
}

pub struct Run {
    pub number: u32,
    pub job: Arc<Job>,
    pub summary: Summary,
}

/// The engine crashed or hung. The input is then run without passes, so that it can be read.
/// A compiler that fails in that way, or can't be loaded, is a total failure at once.
pub struct Failure {
    pub heading: &'static str,
    pub message: String,
    /// That failed too, so nothing more is tried until the visitor acts.
    pub is_total: bool,
}

impl Run {
    pub fn passes(&self) -> &[PassChoice] {
        self.summary.passes_for(&self.job.plan)
    }

    pub fn numbered_job(&self) -> Numbered<Job> {
        Numbered { number: self.number, value: Some(self.job.clone()) }
    }
}

impl Build {
    /// For another text, or other settings.
    pub(super) fn restart(&mut self) {
        (self.progress, self.revision) = (Progress::Text, self.revision + 1);
    }

    pub(super) fn start_document(&mut self) {
        let (run, compiler) = (self.run.take(), self.compiler.take());
        *self = Build { run, compiler, is_new_document: true, ..Build::default() };
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.failure.as_ref().is_some_and(|failure| failure.is_total)
    }

    pub fn has_wanted_run(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.number == self.job.number) && !self.has_given_up()
    }
}

impl Model {
    /// The last run that succeeded.
    pub fn run(&self) -> Option<&Run> {
        self.build.run.as_ref()
    }

    /// The last run, if it is of the work as it stands.
    pub fn current_run(&self) -> Option<&Run> {
        self.run().filter(|run| {
            let plan = &run.job.plan;
            self.is_of_source(&run.job)
                && (&plan.passes, &plan.options) == (&self.session.passes, &self.session.options)
        })
    }

    /// Whether a job is of the text in the editor.
    pub fn is_of_source(&self, job: &Job) -> bool {
        let compiled = match &self.build.progress {
            Progress::Text => None,
            Progress::Compiled(bytes) => Some(bytes),
            _ => return false,
        };
        has_input(job, &self.session.source, compiled)
    }

    /// Present if the run on screen is another optimizer's.
    pub fn log(&self) -> Option<&Log> {
        self.run()?.summary.imported.as_ref()
    }

    /// Whether an error keeps the result on screen from being that of the visitor's work.
    pub fn is_stale(&self) -> bool {
        !self.build.errors.is_empty() || self.build.failure.is_some() || self.needs_stage()
    }

    pub fn needs_stage(&self) -> bool {
        matches!(self.build.progress, Progress::Uncompiled(..))
            && self.session.language.is_some_and(Language::has_stages)
            && self.session.stage.is_none()
    }

    /// The first time, the passes are left out. The second time, nothing more is tried.
    pub(super) fn give_up(&mut self, error: &QueryError) {
        let message = error.cause.trim_start_matches(ENGINE_FAILED).to_owned();
        let is_total = self.build.failure.is_some() || self.catalog.is_none();
        self.fail(Failure { heading: "The engine failed: ", message, is_total });
    }

    fn fail(&mut self, failure: Failure) {
        (self.build.failure, self.is_settling) = (Some(failure), true);
        self.queries.forget_errors();
    }

    pub(super) fn fetch_run(&mut self) {
        // Typed flags can change the target too.
        let target =
            self.target().filter(|_| self.session.language.is_some_and(Language::has_stages));
        if self.build.target.as_deref() != target {
            self.build.target = target.map(Into::into);
            self.build.restart();
        }
        self.take_precompiled();
        self.fetch_compiled();
        self.choose_job();
        let Numbered { number, value: Some(job) } = self.build.job.clone() else { return };
        if self.build.has_wanted_run() || self.build.has_given_up() {
            return;
        }
        let basis = Basis { job: self.build.job.clone(), ..Basis::default() };
        let result = match self.queries.want(&basis, &RunJob {}, Urgency::Now) {
            Some(Ok(result)) => result,
            Some(Err(error)) => return self.give_up(&error),
            None => return,
        };
        if let JobResult::Ran(summary) = &*result {
            self.build.run = Some(Run { number, job: job.clone(), summary: (**summary).clone() });
            self.build.is_new_document = false;
        }
        if self.is_of_source(&job) {
            self.accept_source(number, &job, &result);
        }
    }

    /// Takes in what the engine made of the editor's text.
    fn accept_source(&mut self, number: u32, job: &Job, result: &JobResult) {
        if let JobResult::NeedsCompiler(language, text, entry_points) = result {
            if self.session.language != Some(*language) {
                self.set_language(Some(*language));
                self.set_errors(Vec::new());
            }
            self.build.entry_points.clone_from(entry_points);
            if self.session.stage.is_none() {
                self.session.stage = self.evident_stage(*language, text);
            }
            self.build.progress = Progress::Uncompiled(number, text.clone());
            return;
        }
        if job.compiled.is_none() {
            self.set_language(None);
        }
        match result {
            JobResult::Rejected(errors) => self.reject(errors),
            _ if !self.build.errors.is_empty() => self.set_errors(Vec::new()),
            _ => {}
        }
    }

    fn set_language(&mut self, language: Option<Language>) {
        let old = std::mem::replace(&mut self.session.language, language);
        self.build.compiler = None;
        let Some(catalog) = self.catalog.as_ref().filter(|_| old != language) else { return };
        let passes = pipelines::fit(self.session.passes.clone(), old, language, catalog);
        if std::mem::replace(&mut self.session.passes, passes) != self.session.passes {
            self.save_document();
        }
    }

    /// So the opening example needs no compiler until it is edited.
    fn take_precompiled(&mut self) {
        let Session { source, stage, entry_point, defines, .. } = &self.session;
        if matches!(self.build.progress, Progress::Text)
            && **source == *EXAMPLES[0].source
            && (stage.as_deref(), entry_point, &**defines, self.target())
                == (Some("fragment"), &None, "", None)
        {
            self.build.progress = Progress::Compiled(Arc::new(OPENING_BINARY.to_vec().into()));
            self.build.compiler = Some(OPENING_COMPILER.into());
            self.set_errors(Vec::new());
        }
    }

    fn fetch_compiled(&mut self) {
        let must_wait = self.needs_stage() || self.build.has_given_up();
        let (Progress::Uncompiled(number, text), Some(language), false) =
            (&self.build.progress, self.session.language, must_wait)
        else {
            return;
        };
        let (name, compilation) =
            ((number, self.build.revision), self.compilation(language, text.clone()));
        let task = || Task::Compile(compilation);
        let compiled = match self.queries.want_task::<Compiled>(Worker::Compiler, name, task) {
            Some(Ok(compiled)) => compiled,
            // No line of the source is at fault.
            Some(Err(error)) => {
                let (heading, message) = ("Nothing was compiled: ", error.cause.clone());
                self.set_errors(Vec::new());
                self.build.run.take_if(|_| self.build.is_new_document);
                return self.fail(Failure { heading, message, is_total: true });
            }
            None => return,
        };
        self.build.compiler = Some(compiled.compiler.clone());
        match &compiled.bytes {
            Some(bytes) => self.build.progress = Progress::Compiled(bytes.clone()),
            None => self.reject(&compiled.errors),
        }
    }

    /// A job keeps its number for as long as it is wanted, and the last run's is taken up again.
    fn choose_job(&mut self) {
        // The last good result is of no use if it is another file's.
        if self.build.is_new_document && (!self.build.errors.is_empty() || self.needs_stage()) {
            self.build.run = None;
        }
        let wanted = self.wanted_job();
        // The language is left out: it only ever changes to what the engine has found.
        let is_wanted = |job: Option<&Job>| match (job, &wanted) {
            (Some(job), Some(it)) => {
                has_input(job, &it.source, it.compiled.as_ref()) && job.plan == it.plan
            }
            (job, wanted) => job.is_none() && wanted.is_none(),
        };
        if is_wanted(self.build.job.value.as_deref()) {
            return;
        }
        let last =
            self.run().filter(|run| !self.build.is_new_document && is_wanted(Some(&run.job)));
        self.build.job = match last {
            Some(run) => run.numbered_job(),
            None => self.queries.number(wanted),
        };
        self.is_settling = true;
    }

    /// The visitor's pipeline on their source or, while that is no module, on the last that was.
    fn wanted_job(&self) -> Option<Job> {
        let (source, compiled) = match &self.build.progress {
            _ if !self.documents.is_open => return None,
            Progress::Text => (&self.session.source, None),
            Progress::Compiled(bytes) => (&self.session.source, Some(bytes)),
            _ if self.build.is_new_document => return None,
            _ => self.run().map(|run| (&run.job.source, run.job.compiled.as_ref()))?,
        };
        let mut plan = self.session.plan();
        if self.build.failure.is_some() {
            plan.passes.iter_mut().for_each(|pass| pass.enabled = false);
        }
        let language = self.session.language;
        Some(Job { source: source.clone(), language, compiled: compiled.cloned(), plan })
    }

    fn reject(&mut self, errors: &[Diagnostic]) {
        (self.build.progress, self.is_settling) = (Progress::Rejected, true);
        self.set_errors(errors.to_vec());
    }

    fn set_errors(&mut self, errors: Vec<Diagnostic>) {
        self.build.errors = errors;
        self.announce(Change::Errors);
    }
}

/// Inputs are compared by identity, since they can be megabytes.
fn has_input(job: &Job, source: &Arc<str>, compiled: Option<&Arc<ByteBuf>>) -> bool {
    Arc::ptr_eq(&job.source, source)
        && job.compiled.as_ref().map(Arc::as_ptr) == compiled.map(Arc::as_ptr)
}
