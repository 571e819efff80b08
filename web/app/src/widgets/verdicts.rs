//! Validity and behaviour: the marks on each step, and the findings in words.

use spvlab_protocol::{Aspect, Fault, Finding, Outcome, Step, Stop, Tab};
use yew::prelude::*;

use super::check_mark::CheckMark;
use super::{Sender, licence, link, on, on_own_click, prose};
use crate::model::{CheckState, Command, Model};
use crate::panes::{player, reduce};
use crate::shared::Shared;

pub fn marks(model: &Model, send: &Sender, step: Step) -> Html {
    let mark = |aspect| {
        let verdict = model.check_state(step, aspect);
        let mark = CheckMark::of(aspect, &verdict);
        let (name, subject) = match aspect {
            Aspect::Validity => ("validity", "Validity"),
            Aspect::Behaviour => ("behaviour", "Behaviour"),
        };
        let label = match verdict {
            CheckState::Pending => format!("{subject}: being checked"),
            CheckState::Unchanged => format!("{subject}: nothing changed"),
            CheckState::Found(finding) => format!("{subject}: {}", finding.summary),
        };
        let is_blank = model.run().is_none() || (step, aspect) == (Step::Input, Aspect::Behaviour);
        match is_blank {
            true => html! { <span class="mark" /> },
            false => html! {
                <span role="img" data-testid={name} data-outcome={mark.outcome} data-verdict={mark.verdict} title={label.clone()} aria-label={label}>
                    {mark.view()}
                </span>
            },
        }
    };
    let reduce =
        Aspect::ALL.into_iter().find_map(|aspect| failure_button(model, send, step, aspect));
    let reduce = reduce.or_else(|| crash_button(model, send, step));
    html! { <>{reduce}<span class="marks">{for Aspect::ALL.map(mark)}</span></> }
}

pub fn first_failure(model: &Model, send: &Sender) -> Option<Html> {
    let button = |words: String, onclick: Callback<MouseEvent>| {
        html! {
            <button class="first-failure" data-testid="first-failure" {onclick}>
                <strong>{"First failure: "}</strong><span>{words}</span>
            </button>
        }
    };
    let Some((step, aspect)) = model.first_failure() else {
        let &Stop { pass, ref verb, .. } = model.stop()?;
        let words = format!("spirv-opt {verb} in {}", model.pass_name(pass));
        return Some(button(words, on(send, move || Command::SelectStep(Step::Pass(pass)))));
    };
    let subject = match step {
        Step::Input => "the input",
        Step::Pass(index) => model.run()?.passes()[index].label(),
        Step::Output => "the pipeline",
    };
    let verb = match (step, aspect) {
        (Step::Input, _) => "is invalid",
        (Step::Output, Aspect::Validity) => "leaves the module invalid",
        (_, Aspect::Validity) => "makes the module invalid",
        (_, Aspect::Behaviour) => "changes behaviour",
    };
    let show = on(send, move || Command::ShowFailure(step, aspect));
    Some(button(format!("{subject} {verb}"), show))
}

/// The findings on the selected step.
pub fn findings(model: &Model, send: &Sender) -> Html {
    let step = model.session.view.step;
    let view = |aspect| {
        let verdict = model.check_state(step, aspect);
        let words = match &verdict {
            CheckState::Pending => match aspect {
                Aspect::Validity => html! { {"Checking validity…"} },
                Aspect::Behaviour => html! { {"Checking behaviour…"} },
            },
            CheckState::Unchanged => return Html::default(),
            CheckState::Found(finding) => finding_words(model, send, aspect, finding),
        };
        verdict_line(aspect, verdict, words, failure_button(model, send, step, aspect))
    };
    html! {
        <div class="verdicts">
            {stop_line(model, send)}
            {for Aspect::ALL.map(view)}
            {second_opinion(model, send)}
        </div>
    }
}

/// It stands on the pass that failed, and on all that comes after it.
fn stop_line(model: &Model, send: &Sender) -> Option<Html> {
    let Stop { pass, verb, message, .. } =
        model.stop().filter(|it| Step::Pass(it.pass) <= model.session.view.step)?;
    let summary =
        format!("spirv-opt {verb} in `{}`, so no later pass has run.", model.pass_name(*pass));
    let words = html! { <>{prose(&summary)}<ul><li><code>{message}</code></li></ul></> };
    let finding = Finding { outcome: Outcome::Bad, ..Finding::default() };
    let button = crash_button(model, send, Step::Pass(*pass));
    Some(verdict_line(Aspect::Validity, CheckState::Found(Shared::new(finding)), words, button))
}

fn second_opinion(model: &Model, send: &Sender) -> Html {
    let opinion = match model.second_opinion() {
        None => link("Ask spirv-val", on(send, || Command::AskSpirvVal)),
        Some(CheckState::Found(finding)) => html! {
            <>
                {CheckMark::of(Aspect::Validity, &CheckState::Found(finding.clone())).view()}
                <div>
                    {&finding.summary}{" "}{licence("spirv-tools")}
                    for fault in &finding.faults { <pre>{&fault.message}</pre> }
                </div>
            </>
        },
        Some(_) => "Asking spirv-val…".into(),
    };
    html! { <div class="second-opinion" data-testid="spirv-val">{opinion}</div> }
}

pub fn verdict_line(
    aspect: Aspect,
    verdict: CheckState,
    words: Html,
    button: Option<Html>,
) -> Html {
    let mark = CheckMark::of(aspect, &verdict);
    html! { <div class="verdict" data-outcome={mark.outcome} data-verdict={mark.verdict}>{mark.view()}<div>{words}</div>{button}</div> }
}

fn finding_words(model: &Model, send: &Sender, aspect: Aspect, finding: &Finding) -> Html {
    let view = &model.session.view;
    let step = view.step;
    let guilty_pass = finding.guilty_pass.map(Step::Pass).filter(|&pass| pass != step);
    let is_shown = view.tab == Tab::RUN && view.inputs.is_none() && view.rewrite.is_none();
    // The one pass that goes wrong has the least between its two sides.
    let has_inputs =
        |&pass: &Step| model.finding(pass, aspect).is_some_and(|it| it.inputs.is_some());
    let narrowest = guilty_pass.filter(has_inputs).unwrap_or(step);
    html! {
        <>
            {prose(&finding.summary)}
            if finding.inputs.is_some() && !is_shown {
                {" "}
                {link("Run these inputs", on(send, move || Command::ShowFailure(step, aspect)))}
            }
            if finding.inputs.is_some() {
                {" "}
                {link("Step to where they part", on(send, move || player::Action::FindParting(narrowest)))}
            }
            <ul>{for finding.faults.iter().map(|fault| fault_row(send, fault, guilty_pass))}</ul>
        </>
    }
}

/// `elsewhere` is the step that has the fault, if that is not the selected one.
fn fault_row(send: &Sender, fault: &Fault, elsewhere: Option<Step>) -> Html {
    let inst = fault.inst;
    html! {
        <li>
            {prose(&fault.message)}
            if let Some(step) = elsewhere {
                {" "}{link("Show", on(send, move || Command::ShowInDiff(step, inst)))}
            } else if let Some(inst) = inst {
                {" "}{link("Show", on(send, move || Command::Reveal(inst)))}
            }
        </li>
    }
}

/// Stands beside a check, if that has failed.
fn failure_button(model: &Model, send: &Sender, step: Step, aspect: Aspect) -> Option<Html> {
    // A log's passes can't be run again on a smaller module.
    if !model.has_changed(step) || model.log().is_some() || !model.has_failed(step, aspect) {
        return None;
    }
    // No pass has done wrong where the module was never legal.
    if (step, aspect) == (Step::Output, Aspect::Validity)
        && model.first_failure() == Some((step, aspect))
    {
        return None;
    }
    Some(reduce_button(model, on_own_click(send, move || reduce::Action::Failure(step, aspect))))
}

/// Stands beside the pass in which spirv-opt crashed or hung.
fn crash_button(model: &Model, send: &Sender, step: Step) -> Option<Html> {
    model.stop().filter(|stop| stop.is_accident && Step::Pass(stop.pass) == step)?;
    Some(reduce_button(model, on_own_click(send, move || reduce::Action::Crash(step))))
}

fn reduce_button(model: &Model, onclick: Callback<MouseEvent>) -> Html {
    html! {
        <button class="reduce-failure" data-testid="reduce-failure" title="Shrink the input and the passes for as long as this fails" disabled={model.is_stale()} {onclick}>
            {"Reduce"}
        </button>
    }
}
