//! Takes in the engine's responses, and its failures.

use spvlab_protocol::{Execution, Finding, Job, Request, Response, Scene, Step, Summary, wire};

use super::scene::pinned_text;
use super::{Channel, Effect, Failure, News, Run, State, Worker};

pub(super) const UNASKED: &str = "it answered another question";

impl State {
    /// Yew queues events, so news may come from a worker that has since been replaced.
    pub(super) fn hear(&mut self, ticket: u32, news: News) {
        let mut workers = [Worker::Viewer, Worker::Checker, Worker::Reducer].into_iter();
        let Some(worker) = workers.find(|&it| self.channel(it).ticket == Some(ticket)) else {
            return;
        };
        match news {
            News::Answered(response) => self.accept(worker, wire::decode(&response)),
            News::Unanswerable(cause) => self.accept(worker, Response::Refused(cause)),
            News::Slow => self.channel(worker).is_slow = true,
            News::Failed(message) => self.fail(worker, message),
        }
    }

    fn accept(&mut self, worker: Worker, response: Response) {
        match (worker, self.channel(worker).asked.take()) {
            (Worker::Viewer, Some(request)) if self.viewer.foresight.guess.is_some() => {
                self.viewer.foresight.keep(request, response)
            }
            (Worker::Viewer, Some(request)) => self.accept_from_viewer(request, response),
            (Worker::Checker, Some(request)) => self.accept_from_checker(request, response),
            (Worker::Reducer, Some(_)) => self.accept_from_reducer(response),
            (_, None) => {}
        }
    }

    fn accept_from_checker(&mut self, request: Request, response: Response) {
        let is_current = self.checker.holds.as_ref() == self.checked_job();
        match (request, response) {
            (Request::Run(job), Response::Ran(_)) => self.checker.holds = Some(job),
            (_, Response::InputsEdited(inputs)) => self.set_inputs(Some(inputs)),
            (Request::EditInputs(..), Response::Refused(cause)) => {
                self.trial.complaint = Some(cause)
            }
            (Request::Check(..) | Request::CheckPinned(..) | Request::Execute(_), _)
                if !is_current => {}
            (request @ Request::CheckPinned(..), Response::Checked(finding)) => {
                self.comparison.behaviour.accept(request, Some(finding))
            }
            (Request::Check(step, aspect), Response::Checked(finding)) => {
                self.accept_finding(step, aspect, finding);
            }
            (Request::Execute(trial), Response::Executed(execution)) => {
                self.accept_execution(trial, execution);
            }
            (request @ Request::CheckPinned(..), Response::Refused(summary)) => self
                .comparison
                .behaviour
                .accept(request, Some(Finding { summary, ..Finding::default() })),
            _ => self.fail(Worker::Checker, UNASKED.into()),
        }
    }

    pub(super) fn accept_from_viewer(&mut self, request: Request, response: Response) {
        match (request, response) {
            (request, Response::Refused(cause)) => self.refuse(request, cause),
            (_, Response::Catalog(catalog)) => self.catalog = Some(catalog),
            (Request::Open(file), Response::Opened(text)) => self.open_file(file.name, text.into()),
            (Request::OpenToPin(file), Response::Opened(text)) => {
                self.pin(Some(pinned_text(file.name, text.into())));
            }
            (Request::Unpack(_), Response::Unpacked(session)) => self.open_link(session),
            (_, Response::Unpacked(session)) => {
                self.effects.push(Effect::ForgetLink);
                self.open_link(session);
            }
            (request, Response::Packed(text) | Response::Reported(text)) => {
                self.accept_share(&request, text)
            }
            (Request::ReadFlags(line), Response::FlagsRead(plan)) => {
                self.accept_flags(&line, Ok(plan))
            }

            (Request::Run(job), Response::Ran(summary)) => self.accept_run(job, summary),
            (Request::Run(job), Response::Rejected(errors)) => self.reject(&job, errors),
            (Request::Run(job), Response::NeedsCompiler(language, text)) => {
                self.need_compiler(&job, language, text)
            }
            (_, Response::Shown(figures)) => self.comparison.figures = figures.map(Ok),
            (Request::Rows(query), Response::Rows(rows)) => {
                self.listing.accept(&self.session.view, query, rows);
            }
            (Request::Graph(query), Response::Graph(graph)) => self.accept_graph(query, graph),
            (Request::Detail(step, inst), Response::Detail(detail)) => {
                self.accept_detail(step, inst, detail)
            }
            (request, Response::Inspected(insight)) => {
                self.inspect.insight.accept(request, Some(insight))
            }
            (request, Response::Operands(all)) => self.inspect.hovered.accept(request, Some(all)),
            (request, Response::Uses(uses)) => self.inspect.uses.accept(request, Some(uses)),
            (request, Response::Found(found)) => self.accept_found(request, Some(found)),
            (Request::ExportGraph(export), Response::Exported(bytes)) => {
                let name = format!("{}.{}", self.stem(), export.format.extension());
                self.effects.push(Effect::SaveFile { name, bytes });
            }
            (request, Response::Module(module)) => self.accept_export(request, Ok(module)),
            _ => self.fail(Worker::Viewer, UNASKED.into()),
        }
    }

    pub(super) fn fail(&mut self, worker: Worker, message: String) {
        let lost = std::mem::take(self.channel(worker));
        let is_current = lost.holds.as_ref() == self.checked_job();
        let summary = format!("Not checked, since the engine failed: {message}");
        match lost.asked {
            _ if worker == Worker::Reducer => {
                self.fail_reduction(format!("The engine failed: {message}"))
            }
            Some(Request::Check(..) | Request::CheckPinned(..) | Request::Execute(_))
                if !is_current => {}
            Some(request @ Request::CheckPinned(..)) => self
                .comparison
                .behaviour
                .accept(request, Some(Finding { summary, ..Finding::default() })),
            Some(Request::Check(step, aspect)) => {
                self.accept_finding(step, aspect, Finding { summary, ..Finding::default() });
            }
            Some(Request::Execute(trial)) => {
                let endings = [(); 2].map(|()| format!("The engine failed: {message}"));
                let inputs = trial.inputs.clone().unwrap_or_default();
                self.accept_execution(trial, Execution { inputs, endings, ..Execution::default() });
            }
            Some(Request::Run(job))
                if worker == Worker::Checker && Some(&job) != self.checked_job() => {}
            _ if worker == Worker::Checker => {
                self.checks.failure = Some(Finding { summary, ..Finding::default() });
            }
            Some(
                request @ (Request::Run(_)
                | Request::Catalog
                | Request::Rows(_)
                | Request::Graph(_)
                | Request::Detail(..)),
            ) => self.refuse(request, message),
            Some(request) => self.refuse(request, format!("the engine failed: {message}")),
            None => self.give_up(message),
        }
    }

    fn refuse(&mut self, request: Request, cause: String) {
        let mut alert = |task: &str| self.alert = Some(format!("Could not {task}: {cause}"));
        match request {
            Request::Open(file) | Request::OpenToPin(file) => alert(&format!("open {}", file.name)),
            Request::Unpack(_) => alert("open the link"),
            Request::Pack(_) | Request::Report(_) => {
                alert("make a link");
                self.share.wanted = None;
            }
            Request::ExportGraph(_) => alert("save the graph"),
            Request::ReadFlags(line) => self.accept_flags(&line, Err(cause)),
            Request::Show(Scene::Comparison(..)) => self.comparison.figures = Some(Err(cause)),
            Request::Show(_) => alert("show that"),
            Request::Export(..) => self.accept_export(request, Err(cause)),
            Request::Inspect(..) => self.inspect.insight.accept(request, None),
            Request::Operands(..) => self.inspect.hovered.accept(request, None),
            Request::Uses(..) => self.inspect.uses.accept(request, None),
            Request::Find(..) => {
                alert("search");
                self.accept_found(request, None);
            }
            _ => self.give_up(cause),
        }
        self.is_settling = true;
    }

    /// The first time, the passes are left out. The second time, nothing more is tried.
    fn give_up(&mut self, message: String) {
        let is_total = self.failure.is_some() || self.catalog.is_none();
        self.failure = Some(Failure { message, is_total });
    }

    fn accept_run(&mut self, job: Job, summary: Summary) {
        if self.is_new_document && !self.is_current(&job) {
            self.viewer.holds = None;
            return;
        }
        self.is_new_document = false;
        self.accept_source(&job);
        // A replaced worker runs the same job again, and what was found of it still holds.
        if self.run.as_ref().is_none_or(|run| run.job != job) {
            (self.checks, self.trial.answered, self.comparison.behaviour) = Default::default();
            self.outdate_views();
        }
        self.viewer =
            Channel { holds: Some(job.clone()), ticket: self.viewer.ticket, ..Channel::default() };
        self.run = Some(Run { job, summary });
        // Only now is it known how many passes a log has.
        let is_gone =
            matches!(self.session.view.step, Step::Pass(index) if index >= self.passes().len());
        if is_gone && self.current_run().is_some() && self.replayed().is_none() {
            self.select_step(Step::Output);
        }
        self.say_if_output_is_same();
        self.say_if_result_changed();
        self.is_settling = true;
    }
}
