//! Validity and behaviour: the marks on each step, and the findings in words.

use spvlab_protocol::{Aspect, Fault, Finding, Outcome, Step, Tab};
use yew::prelude::*;

use super::Sender;
use super::reduction::failure_button;
use super::widgets::{icon, icons, link, on, prose};
use crate::state::{Action, State, Verdict};

const ASPECTS: [Aspect; 2] = [Aspect::Validity, Aspect::Behaviour];

pub fn marks(state: &State, send: &Sender, step: Step) -> Html {
    let mark = |aspect| {
        let verdict = state.verdict(step, aspect);
        let (outcome, path) = look(aspect, verdict);
        let (name, subject) = match aspect {
            Aspect::Validity => ("validity", "Validity"),
            Aspect::Behaviour => ("behaviour", "Behaviour"),
        };
        let label = match verdict {
            Verdict::Pending => format!("{subject}: being checked"),
            Verdict::Unchanged => format!("{subject}: nothing changed"),
            Verdict::Found(finding) => format!("{subject}: {}", finding.summary),
        };
        let is_blank = state.run.is_none() || (step, aspect) == (Step::Input, Aspect::Behaviour);
        match is_blank {
            true => html! { <span class="mark" /> },
            false => html! {
                <span class="mark" role="img" data-testid={name} data-outcome={outcome} title={label.clone()} aria-label={label}>
                    {icon(path)}
                </span>
            },
        }
    };
    let reduce = ASPECTS.into_iter().find_map(|aspect| failure_button(state, send, step, aspect));
    html! { <>{reduce}<span class="marks">{for ASPECTS.map(mark)}</span></> }
}

fn look(aspect: Aspect, verdict: Verdict) -> (&'static str, &'static str) {
    let outcome = match verdict {
        Verdict::Pending => return ("pending", icons::DOT),
        Verdict::Unchanged => Outcome::Good,
        Verdict::Found(finding) => finding.outcome,
    };
    match (outcome, aspect) {
        (Outcome::Good, Aspect::Validity) => ("good", icons::CHECK),
        (Outcome::Good, Aspect::Behaviour) => ("good", icons::EQUAL),
        (Outcome::Bad, Aspect::Validity) => ("bad", icons::CROSS),
        (Outcome::Bad, Aspect::Behaviour) => ("bad", icons::UNEQUAL),
        (Outcome::Expected, _) => ("expected", icons::ABOUT),
        (Outcome::Inconclusive, _) => ("inconclusive", icons::QUESTION),
    }
}

pub fn first_failure(state: &State, send: &Sender) -> Option<Html> {
    let (step, aspect) = state.first_failure()?;
    let subject = match step {
        Step::Input => "the input",
        Step::Pass(index) => &state.run.as_ref()?.passes()[index].name,
        Step::Output => "the pipeline",
    };
    let verb = match (step, aspect) {
        (Step::Input, _) => "is invalid",
        (Step::Output, Aspect::Validity) => "leaves the module invalid",
        (_, Aspect::Validity) => "makes the module invalid",
        (_, Aspect::Behaviour) => "changes behaviour",
    };
    Some(html! {
        <button class="first-failure" data-testid="first-failure" onclick={on(send, move || Action::ShowFailure(step, aspect))}>
            <strong>{"First failure: "}</strong><span>{format!("{subject} {verb}")}</span>
        </button>
    })
}

/// The findings on the selected step.
pub fn findings(state: &State, send: &Sender) -> Html {
    let step = state.session.view.step;
    let view = |aspect| {
        let verdict = state.verdict(step, aspect);
        let words = match verdict {
            Verdict::Pending => match aspect {
                Aspect::Validity => html! { {"Checking validity…"} },
                Aspect::Behaviour => html! { {"Checking behaviour…"} },
            },
            Verdict::Unchanged => return Html::default(),
            Verdict::Found(finding) => finding_words(state, send, aspect, finding),
        };
        verdict_line(aspect, verdict, words, failure_button(state, send, step, aspect))
    };
    html! { <div class="verdicts">{for ASPECTS.map(view)}</div> }
}

pub fn verdict_line(aspect: Aspect, verdict: Verdict, words: Html, button: Option<Html>) -> Html {
    let (outcome, path) = look(aspect, verdict);
    html! { <div class="verdict" data-outcome={outcome}><span class="mark">{icon(path)}</span><div>{words}</div>{button}</div> }
}

fn finding_words(state: &State, send: &Sender, aspect: Aspect, finding: &Finding) -> Html {
    let view = &state.session.view;
    let step = view.step;
    let is_shown = view.tab == Tab::Run && view.inputs.is_none();
    html! {
        <>
            {prose(&finding.summary)}
            if finding.inputs.is_some() && !is_shown {
                {" "}
                {link("Run these inputs", on(send, move || Action::ShowFailure(step, aspect)))}
            }
            <ul>{for finding.faults.iter().map(|fault| fault_row(send, fault))}</ul>
        </>
    }
}

fn fault_row(send: &Sender, fault: &Fault) -> Html {
    html! {
        <li>
            {prose(&fault.message)}
            if let Some(inst) = fault.inst {
                {" "}{link("Show", on(send, move || Action::Reveal(inst)))}
            }
        </li>
    }
}
