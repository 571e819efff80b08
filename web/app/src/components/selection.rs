//! The panel below the listing: all about the selected instruction, and the lit id.

use spvlab_protocol::{Line, Mark, Operand, Reason, Uses, WhyNot};
use yew::prelude::*;

use super::history::history;
use super::widgets::{counted, icon_button, icons, link, note, on, prose};
use super::{Sender, line};
use crate::state::{Action, Event, State};

pub fn selection(state: &State, send: &Sender) -> Option<Html> {
    let (view, inspect) = (&state.session.view, &state.inspect);
    let (detail, insight) = (inspect.detail.value.as_ref(), inspect.insight.value.as_ref());
    let past = insight.map(|insight| &insight.history);
    let last_seen = past.and_then(|past| {
        let mut lines = past.origin.iter().chain(past.events.iter().map(|event| &event.line));
        lines.rfind(|line| Some(line.inst) == view.selected)
    });
    let uses = view.lit.as_ref().zip(inspect.uses.value.as_ref());
    let subject = detail.map(|detail| &detail.line).or(last_seen);
    if subject.is_none() && uses.is_none() {
        return None;
    }
    // A history has these reasons too, among those of the other passes.
    let has_history = past.is_some_and(|past| past.origin.is_some() || !past.events.is_empty());
    let reasons = detail.iter().filter(|_| !has_history).flat_map(|detail| &detail.reasons);
    Some(html! {
        <aside class="selection" aria-label="Selected instruction" tabindex="0">
            <div class="subject">
                {subject.map_or_else(|| html! { <code /> }, code)}
                if let Some(line) = insight.and_then(|insight| insight.source_line) {
                    {link(&format!("Input line {line}"), on(send, move || Action::GoToSource { line, column: 1 }))}
                }
                {icon_button(icons::CROSS, "Clear the selection", on(send, || Action::Deselect))}
            </div>
            if detail.is_none() && subject.is_some() {
                <p>{note("It is not in the module at this step.")}</p>
            }
            {subject.and_then(phi_in_words)}
            {for reasons.map(reason)}
            {for insight.iter().flat_map(|insight| &insight.why_not).map(|it| why_not(send, it))}
            {past.filter(|_| has_history).map(|past| history(state, send, past))}
            {uses.map(|(name, uses)| uses_view(send, name, uses))}
            {insight.filter(|it| !it.operands.is_empty()).map(|it| operands(send, &it.operands))}
        </aside>
    })
}

fn phi_in_words(line: &Line) -> Option<Html> {
    let current = line.tokens.iter().filter(|token| token.mark != Mark::Old);
    let [_, "OpPhi", _, pairs @ ..] = &Vec::from_iter(current.map(|token| token.text.as_str()))[..]
    else {
        return None;
    };
    let cases =
        pairs.as_chunks().0.iter().map(|[value, block]| format!("`{value}` after block `{block}`"));
    Some(
        html! { <p>{prose(&format!("Its value is {}.", Vec::from_iter(cases).join(", or ")))}</p> },
    )
}

pub fn code(line: &Line) -> Html {
    html! { <code data-inst={line.inst.to_string()}>{line::tokens(line)}</code> }
}

pub fn reason(reason: &Reason) -> Html {
    html! { <p>{prose(&reason.text)}{" "}<span class="badge" title="The rule that fired">{&reason.rule}</span></p> }
}

fn why_not(send: &Sender, why: &WhyNot) -> Html {
    html! {
        <p class="why-not">
            <strong>{&why.question}</strong>{" "}{prose(&why.answer)}{" "}
            {why.culprit.map(|inst| link("Show", on(send, move || Action::Reveal(inst))))}
        </p>
    }
}

fn uses_view(send: &Sender, name: &str, uses: &Uses) -> Html {
    let entry = |line: &Line| {
        let inst = line.inst;
        html! { <li>{jump(line, on(send, move || Action::Reveal(inst)))}</li> }
    };
    html! {
        <details open=true class="uses">
            <summary>{format!("{name} has {}", counted(uses.uses.len() + uses.omitted, "use"))}</summary>
            <ul>{for uses.definition.iter().chain(&uses.uses).map(entry)}</ul>
            {omitted(uses.omitted)}
        </details>
    }
}

/// An instruction that leads to itself.
pub fn jump(line: &Line, onclick: Callback<MouseEvent>) -> Html {
    html! { <button class="jump" {onclick}><code>{line::tokens(line)}</code></button> }
}

pub fn omitted(count: usize) -> Option<Html> {
    (count > 0).then(|| note(&format!("And {count} more.")))
}

fn operands(send: &Sender, operands: &[Operand]) -> Html {
    let row = |operand: &Operand| {
        let name = operand.text.clone();
        let word = match name.starts_with('%') {
            true => {
                link(&operand.text, on(send, move || Action::Event(Event::Lit(Some(name.clone())))))
            }
            false => name.into(),
        };
        html! { <tr><th scope="row">{&operand.name}</th><td><code>{word}</code></td><td>{meaning(operand)}</td></tr> }
    };
    html! {
        <details>
            <summary>{"Operands"}</summary>
            <table>{for operands.iter().map(row)}</table>
        </details>
    }
}

fn meaning(operand: &Operand) -> Html {
    let parts = [&operand.ty, &operand.value].into_iter().flatten().map(String::as_str);
    html! { <code>{Vec::from_iter(parts).join(" = ")}</code> }
}

/// What the word under the pointer is. `www/pointer.ts` says where it goes.
pub fn tip(state: &State) -> Option<Html> {
    let operands = state.hovered_operands();
    let names = Vec::from_iter(operands.iter().map(|operand| operand.name.as_str())).join(", ");
    Some(
        html! { <div class="tip" role="tooltip"><strong>{names}</strong>{meaning(operands.first()?)}</div> },
    )
}
