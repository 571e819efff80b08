//! A bug report, in Markdown. Whatever the visitor wrote goes between backticks.

use spvlab::driver::StepChecks;
use spvlab::{TextStyle, flags, permalink};
use spvlab_protocol::wire::Basis;
use spvlab_protocol::{Aspect, Finding, Job, Outcome, Pinned, Report, Session, Step, Tab};

use super::commands::{Case, MAX_INPUT_CHARACTERS};
use super::comparison::PinnedRun;
use super::tracker_report::tracker_report;
use super::{FullEngine, commands, execution, findings, sources};
use crate::job::TracedJob;
use crate::views::Views;

/// These keep a report within the 65,536 characters of a GitHub issue.
const MAX_LINK_AND_SCRIPT_CHARACTERS: usize = 41_000;
const MAX_DIFF_CHARACTERS: usize = 16_000;

impl FullEngine {
    /// The report is of its session, which may be a reduction's result and not the basis.
    pub(super) fn report(&mut self, basis: &Basis, report: &Report) -> String {
        let (session, step) = (&report.session, report.session.view.step);
        let is_of_basis = |job: &Job| job.source == session.source && job.plan == session.plan();
        if basis.job.value.as_deref().is_some_and(is_of_basis)
            && let Ok(diff) = self.views(basis).map(|views| diff(views, step))
            && let Ok(run) = self.first.traced(basis)
        {
            return markdown(report, Some((run, diff)));
        }
        let (source, language) = (session.source.clone(), session.language);
        let job = Job { source, language, compiled: None, plan: session.plan() };
        let mut run = sources::trace(job.into(), || 0.0).ok();
        let diff = run.as_mut().map(|run| diff(&mut run.views, step));
        markdown(report, run.as_ref().zip(diff))
    }
}

/// A source that is no module has no run, and no diff.
fn markdown(report: &Report, run: Option<(&TracedJob, String)>) -> String {
    let is_plain = compared(&report.session).is_none();
    if let Some((run, _)) = run.as_ref().filter(|_| is_plain)
        && let Some(mut parts) = tracker_report(run, report.session.view.step)
    {
        parts.push(link(report, MAX_DIFF_CHARACTERS));
        return parts.join("\n\n") + "\n";
    }
    let mut parts = vec![heading(report, run.as_ref().map(|(run, _)| *run))];
    let mut room = MAX_LINK_AND_SCRIPT_CHARACTERS;
    let compiler = report.compiler.iter().filter(|_| report.session.language.is_some());
    let compiler = compiler.map(|name| format!(", compiled with {}", code(name)));
    parts.push(format!("spvlab {}{}", spvlab::VERSION, String::from_iter(compiler)));
    if let Some((run, diff)) = run {
        let (findings, script) = findings_and_script(&report.session, run);
        room = room.saturating_sub(script.len());
        parts.extend([findings, fenced("sh", &script), diff]);
    } else if !report.errors.is_empty() {
        let errors = report.errors.iter();
        parts.push(list(errors.map(|it| format!("{}:{}: {}", it.line, it.column, it.message))));
    }
    parts.insert(1, link(report, room));
    parts.join("\n\n") + "\n"
}

fn compared(session: &Session) -> Option<&Pinned> {
    session.pinned.as_deref().filter(|_| session.view.tab == Tab::COMPARE)
}

fn findings_and_script(session: &Session, run: &TracedJob) -> (String, String) {
    let step = session.view.step;
    let check = |step, aspect| findings::check(run, &mut StepChecks::default(), step, aspect);
    let [input, after] = [Step::Input, step].map(|it| check(it, Aspect::Validity));
    let pinned_run = compared(session).and_then(|pinned| PinnedRun::new(run, pinned, || 0.0).ok());
    let behaviour = match (compared(session), step) {
        (Some(_), _) => pinned_run.as_ref().and_then(|it| it.check(run, step).ok()),
        (None, Step::Pass(index)) if is_off(run, index) => None,
        _ => (step != Step::Input).then(|| check(step, Aspect::Behaviour)),
    };
    let is_valid = [&input, &after].map(|finding| finding.outcome != Outcome::Bad);
    let typed_inputs = session.view.inputs.as_deref().filter(|_| session.view.tab == Tab::RUN);
    let script = commands::script(&Case {
        run,
        step,
        session_file: format!("{}.spvlab", session.stem()),
        pinned: compared(session).zip(pinned_run.as_ref().map(PinnedRun::run)),
        is_valid,
        behaviour: behaviour.as_ref(),
        typed_inputs,
    });

    let input = (step != Step::Input && !is_valid[0])
        .then(|| Finding { summary: "The input is invalid".into(), ..input });
    let findings = [input, Some(after), behaviour].into_iter().flatten().flat_map(|it| {
        let inputs = it.inputs.filter(|json| json.len() <= MAX_INPUT_CHARACTERS);
        let faults = it.faults.into_iter().map(|fault| fault.message);
        [it.summary].into_iter().chain(faults).chain(inputs.map(|json| format!("Inputs: {json}")))
    });
    let typed = typed_inputs.into_iter().flat_map(|json| typed_run(run, step, json));
    (list(findings.chain(typed).chain(pinned_run.and_then(|it| it.versions(run, step)))), script)
}

/// What Run shows for the visitor's own inputs, which the check may not have tried.
fn typed_run(run: &TracedJob, step: Step, json: &str) -> [String; 2] {
    let shown = execution::execute(run, step, None, Some(json), "");
    let difference = shown.outputs.iter().find_map(|output| {
        let value = output.values.iter().find(|value| value.differs)?;
        Some(format!("{} was {}, and is now {}", output.label, value.before, value.after))
    });
    let [before, after] = shown.endings;
    let result = difference.unwrap_or_else(|| match step {
        Step::Input => before,
        _ => format!("before, {before}; after, {after}"),
    });
    let inputs =
        if json.len() <= MAX_INPUT_CHARACTERS { json } else { "too long, but in the link" };
    [format!("On the inputs typed into Run: {result}"), format!("Typed inputs: {inputs}")]
}

fn is_off(run: &TracedJob, index: usize) -> bool {
    run.passes().get(index).is_some_and(|pass| !pass.enabled)
}

fn list(texts: impl Iterator<Item = String>) -> String {
    Vec::from_iter(texts.map(|text| format!("- {}", code(&text)))).join("\n")
}

fn heading(Report { session, errors, .. }: &Report, run: Option<&TracedJob>) -> String {
    let subject = match (session.view.step, run) {
        (Step::Pass(index), Some(run)) if let Some(pass) = run.passes().get(index) => {
            let remark = match session.view.rewrite {
                _ if !pass.enabled => ", switched off,".into(),
                Some(number) if [Tab::DIFF, Tab::LISTING].contains(&session.view.tab) => {
                    format!(", rewrite {number},")
                }
                _ => String::new(),
            };
            format!(
                "Pass {}, {}{remark}",
                index + 1,
                code(pass.rules().map_or(&pass.name, |_| pass.label()))
            )
        }
        (Step::Output, Some(run)) if !run.summary.flags.is_empty() => "All passes".into(),
        (_, None) if !errors.is_empty() => "Errors".into(),
        _ => "No pass".into(),
    };
    let against = compared(session).map_or(String::new(), |pinned| match pinned.source {
        Some(_) => format!(", against {}", code(&pinned.name)),
        None => format!(
            ", against the output of {}",
            code(&format!("spvlab opt {}", flags::to_line(&pinned.plan)))
        ),
    });
    format!("### {subject} on {}{against}", code(&file_name(session, run)))
}

fn link(report: &Report, room: usize) -> String {
    match permalink::pack(&report.session) {
        Ok(fragment) if fragment.len() <= room => {
            format!("[Open it in spvlab](<{}#{fragment}>)", report.address)
        }
        _ => "The link is too long for an issue. Attach the file from **Save session**.".into(),
    }
}

fn diff(views: &mut Views, step: Step) -> String {
    let (timeline, diff) = views.diff(step);
    let text = diff.to_text(timeline, TextStyle::Full);
    let kept = &text[..text.floor_char_boundary(MAX_DIFF_CHARACTERS)];
    let kept = &kept[..kept.rfind('\n').unwrap_or(0)];
    match text[kept.len()..].trim().lines().count() {
        _ if text.is_empty() => "Nothing changed.".into(),
        0 => fenced("diff", kept),
        omitted => format!("{}\n\nAnd {omitted} more lines.", fenced("diff", kept)),
    }
}

/// Pasted text has no name.
fn file_name(session: &Session, run: Option<&TracedJob>) -> String {
    let assumed = match session.language {
        _ if run.is_some_and(|run| run.summary.imported.is_some()) => "opt.log".into(),
        Some(language) => format!("shader.{}", language.extensions[0]),
        None => "module.spvasm".into(),
    };
    if session.name.is_empty() { assumed } else { session.name.clone() }
}

pub fn code(text: &str) -> String {
    let (ticks, text) = (ticks(text, 1), text.replace(['\r', '\n'], " "));
    let pad = if text.contains('`') { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

pub fn fenced(language: &str, text: &str) -> String {
    let fence = ticks(text, 3);
    format!("{fence}{language}\n{text}\n{fence}")
}

/// More backticks than the text has in a row.
fn ticks(text: &str, least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
