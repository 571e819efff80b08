//! The panel below the listing: all about the selected instruction, and the lit id.

use spvlab_protocol::{
    DiffLine, ExplainedOperand, Mark, Reason, SourceFile, SourcePlace, Uses, WhyNot,
};
use yew::prelude::*;

use super::InspectorPane;
use super::history::history;
use crate::model::{Command, Model};
use crate::ports::Event;
use crate::widgets::{Sender, counted, icon_button, icons, line, link, note, on, prose};

pub fn selection(pane: &InspectorPane, model: &Model, send: &Sender) -> Option<Html> {
    let view = &model.session.view;
    let (detail, insight) =
        (pane.detail.as_deref().and_then(Option::as_ref), pane.insight.as_ref());
    let past = insight.map(|insight| &insight.history);
    let last_seen = past.and_then(|past| {
        let mut lines = past.origin.iter().chain(past.events.iter().map(|event| &event.line));
        lines.rfind(|line| Some(line.inst) == view.selected)
    });
    let uses = view.lit.as_ref().zip(pane.uses.as_ref());
    let subject = detail.map(|detail| &detail.line).or(last_seen);
    if subject.is_none() && uses.is_none() {
        return None;
    }
    // A history has these reasons too, among those of the other passes.
    let has_history = past.is_some_and(|past| past.origin.is_some() || !past.events.is_empty());
    let reasons = detail.iter().filter(|_| !has_history).flat_map(|detail| &detail.reasons);
    let answers = insight.map_or(&[][..], |insight| &insight.why_not);
    Some(html! {
        <aside class="selection" aria-label="Selected instruction" tabindex="0">
            <div class="subject">
                {subject.map_or_else(|| html! { <code /> }, code)}
                {for insight.iter().flat_map(|it| &it.places).map(|&it| place(it, model, send))}
                {icon_button(icons::CROSS, "Clear the selection", on(send, || Command::Deselect))}
            </div>
            if detail.is_none() && subject.is_some() {
                <p>{note("It is not in the module at this step.")}</p>
            }
            {subject.and_then(phi_in_words)}
            {for reasons.map(reason)}
            {for answers.chunk_by(|first, second| first.answer == second.answer).map(|it| why_not(send, it))}
            {past.filter(|_| has_history).map(|past| history(model, send, past))}
            {uses.map(|(name, uses)| uses_view(send, name, uses))}
            {insight.filter(|it| !it.operands.is_empty()).map(|it| operands(send, &it.operands))}
        </aside>
    })
}

fn place(SourcePlace { file, line }: SourcePlace, model: &Model, send: &Sender) -> Html {
    let name = model.other_file(file).map_or("Input", SourceFile::base_name);
    let label = format!("{name} line {line}");
    match model.documents.is_embed {
        // It has no editor to go to.
        true => note(&label),
        false => link(&label, on(send, move || Command::GoToSource { file, line, column: 1 })),
    }
}

fn phi_in_words(line: &DiffLine) -> Option<Html> {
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

pub fn code(line: &DiffLine) -> Html {
    html! { <code data-inst={line.inst.to_string()}>{line::tokens(line)}</code> }
}

pub fn reason(reason: &Reason) -> Html {
    html! { <p>{prose(&reason.text)}{" "}<span class="badge" title="The rule that fired">{&reason.rule}</span></p> }
}

/// Questions that have one answer share it.
fn why_not(send: &Sender, alike: &[WhyNot]) -> Html {
    let WhyNot { answer, culprit, .. } = &alike[0];
    html! {
        <p class="why-not">
            for why in alike { <strong>{&why.question}{" "}</strong> }
            {prose(answer)}{" "}
            for why in alike { <span class="badge" title="The pass that was asked">{&why.pass}</span>{" "} }
            {culprit.map(|inst| link("Show", on(send, move || Command::Reveal(inst))))}
        </p>
    }
}

fn uses_view(send: &Sender, name: &str, uses: &Uses) -> Html {
    let entry = |line: &DiffLine| {
        let inst = line.inst;
        html! { <li>{jump(line, on(send, move || Command::Reveal(inst)))}</li> }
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
pub fn jump(line: &DiffLine, onclick: Callback<MouseEvent>) -> Html {
    html! { <button class="jump" {onclick}><code>{line::tokens(line)}</code></button> }
}

pub fn omitted(count: usize) -> Option<Html> {
    (count > 0).then(|| note(&format!("And {count} more.")))
}

fn operands(send: &Sender, operands: &[ExplainedOperand]) -> Html {
    let row = |operand: &ExplainedOperand| {
        let name = operand.text.clone();
        let word = match name.starts_with('%') {
            true => link(&operand.text, on(send, move || Event::Lit(Some(name.clone())))),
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

fn meaning(operand: &ExplainedOperand) -> Html {
    let parts = [&operand.ty, &operand.value].into_iter().flatten().map(String::as_str);
    html! { <code>{Vec::from_iter(parts).join(" = ")}</code> }
}

impl InspectorPane {
    /// What the word under the pointer is. `www/pointer.ts` says where it goes.
    pub fn tip(&self) -> Option<Html> {
        let names = Vec::from_iter(self.hovered.iter().map(|it| it.name.as_str())).join(", ");
        let meaning = meaning(self.hovered.first()?);
        Some(html! { <div class="tip" role="tooltip"><strong>{names}</strong>{meaning}</div> })
    }
}
