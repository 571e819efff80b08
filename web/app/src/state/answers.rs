//! Takes in the engine's responses, and its failures.

use std::sync::Arc;

use spvlab_protocol::{Detail, Diagnostic, Format, Handle, Job, Request, Response, Step, Summary};
use spvlab_protocol::{Execution, Finding};

use super::{Effect, Failure, Run, State, Worker};

pub(super) const UNASKED: &str = "it answered another question";

impl State {
    pub(super) fn accept(&mut self, worker: Worker, response: Response) {
        match (worker, self.channel(worker).asked.take()) {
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
            (Request::Check(..) | Request::Execute(_), _) if !is_current => {}
            (Request::Check(step, aspect), Response::Checked(finding)) => {
                self.accept_finding(step, aspect, finding);
            }
            (Request::Execute(trial), Response::Executed(execution)) => {
                self.accept_execution(trial, execution);
            }
            _ => self.fail(Worker::Checker, UNASKED.into()),
        }
    }

    fn accept_from_viewer(&mut self, request: Request, response: Response) {
        match (request, response) {
            (_, Response::Catalog(catalog)) => self.catalog = Some(catalog),
            (_, Response::Opened { name, source }) => self.open_file(name, source.into()),
            (_, Response::Unpacked(session)) => self.open_link(session),
            (_, Response::Replayed) => {}
            (Request::Replay(_), Response::Refused(cause)) => self.fail(Worker::Viewer, cause),
            (request, Response::Refused(cause)) => self.refuse(&request, &cause),
            (Request::Pack(session), Response::Packed(fragment)) => {
                // If the work has changed since, `wants_link` stands and it is packed again.
                if !self.is_busy && session == self.shared_session() {
                    (self.wants_link, self.is_linked) = (false, true);
                    self.effects.push(Effect::PublishLink { fragment });
                }
            }
            (Request::Run(job), Response::Ran(summary)) => self.accept_run(job, summary),
            (Request::Run(job), Response::Rejected(errors)) => self.reject(&job, errors),
            (Request::Rows(query), Response::Rows(rows)) => {
                self.listing.accept(&self.session.view, query, rows);
            }
            (Request::Graph(query), Response::Graph(graph)) => self.graph.accept(query, graph),
            (Request::Detail(step, inst), Response::Detail(detail)) => {
                self.accept_detail(step, inst, detail);
            }
            (Request::ExportGraph(export), Response::Exported(bytes)) => {
                let name = format!("{}.{}", stem(&self.session.name), export.format.extension());
                self.effects.push(Effect::SaveFile { name, bytes });
            }
            (Request::Export(format), Response::Exported(bytes)) => {
                let name = output_name(&self.session.name, format);
                self.effects.push(Effect::SaveFile { name, bytes });
            }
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
            Some(Request::Check(..) | Request::Execute(_)) if !is_current => {}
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
            Some(request @ (Request::Open(_) | Request::Unpack(_) | Request::Pack(_))) => {
                self.refuse(&request, &format!("the engine failed: {message}"));
            }
            _ => {
                let is_total = self.failure.is_some() || self.catalog.is_none();
                self.failure = Some(Failure { message, is_total });
                self.is_settling = true;
            }
        }
    }

    fn refuse(&mut self, request: &Request, cause: &str) {
        self.alert = Some(match request {
            Request::Open(file) => format!("Could not open {}: {cause}", file.name),
            Request::Unpack(_) => format!("Could not open the link: {cause}"),
            _ => format!("Could not make a link: {cause}"),
        });
        self.wants_link = false;
        self.is_settling = true;
    }

    fn accept_run(&mut self, job: Job, summary: Summary) {
        if self.is_current(&job) && !self.errors.is_empty() {
            (self.errors, self.faults) = Default::default();
            self.mark_errors();
        }
        // A replaced worker runs the same job again, and what was found of it still holds.
        if self.run.as_ref().is_none_or(|run| run.job != job) {
            (self.checks, self.trial.answered) = Default::default();
        }
        self.viewer.holds = Some(job.clone());
        self.run = Some(Run { job, summary });
        self.listing.answered = None;
        self.graph.outdate();
        self.detail_is_for = None;
        self.is_settling = true;
    }

    fn reject(&mut self, job: &Job, errors: Vec<Diagnostic>) {
        if self.is_current(job) {
            self.source_is_rejected = true;
            self.errors = errors;
            self.mark_errors();
            self.is_settling = true;
        }
    }

    pub(super) fn is_current(&self, job: &Job) -> bool {
        Arc::ptr_eq(&job.source, &self.session.source)
    }

    pub(super) fn mark_errors(&mut self) {
        self.effects.push(Effect::MarkErrors { errors: self.marks().to_vec() });
    }

    fn accept_detail(&mut self, step: Step, inst: Handle, detail: Option<Detail>) {
        if self.session.view.selected != Some(inst) {
            return;
        }
        if std::mem::take(&mut self.graph.follows_selection)
            && let Some(function) = detail.as_ref().and_then(|detail| detail.function)
        {
            self.session.view.function = Some(function);
        }
        let is_new = self.detail.as_ref().is_none_or(|old| old.line.inst != inst);
        // The detail takes its room from the listing, and must not push the selected row out.
        if let Some(row) = self.listing.cursor.filter(|_| is_new) {
            self.listing.scroll_to(row, false);
        }
        (self.detail, self.detail_is_for) = (detail, Some((step, inst)));
    }
}

fn stem(name: &str) -> &str {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    if stem.is_empty() { "module" } else { stem }
}

fn output_name(input: &str, format: Format) -> String {
    let stem = stem(input);
    match format {
        Format::Binary => format!("{stem}.opt.spv"),
        Format::Text => format!("{stem}.opt.spvasm"),
    }
}
