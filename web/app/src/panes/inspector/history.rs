//! An instruction's history, from the input to the output.

use spvlab_protocol::{DiffLine, Fate, History, HistoryEvent, Step};
use yew::prelude::*;

use super::view::{jump, omitted, reason};
use crate::model::{Command, Model};
use crate::widgets::{Sender, counted, link, on};

pub fn history(model: &Model, send: &Sender, history: &History) -> Html {
    let entry = |step: Step,
                 verb: &str,
                 place: &str,
                 line: &DiffLine,
                 rewrites: &[usize],
                 more: Html| {
        let inst = line.inst;
        let show = |rewrite| on(send, move || Command::RevealIn(step, rewrite, inst));
        let rewrite = |&number: &usize| html! { <>{", "}{link(&format!("rewrite {number}"), show(Some(number)))}</> };
        html! {
            <li aria-current={(step == model.session.view.step).then_some("true")}>
                <p>{verb}{link(place, show(None))}{for rewrites.iter().map(rewrite)}</p>
                {jump(line, show(None))}
                {more}
            </li>
        }
    };
    let event = |event: &HistoryEvent| {
        let verb = match event.fate {
            Fate::Created => "Created by ",
            Fate::Cloned => "Cloned by ",
            Fate::Changed => "Changed by ",
            Fate::Moved => "Moved by ",
            Fate::Removed => "Removed by ",
        };
        let name = model.pass_name(event.pass);
        entry(
            Step::Pass(event.pass),
            verb,
            name,
            &event.line,
            &event.rewrites,
            event.reasons.iter().map(reason).collect(),
        )
    };
    html! {
        <details open=true class="history">
            <summary>{"History: "}<span>{outcome(model, history)}</span></summary>
            <ol>
                {history.origin.as_ref().map(|line| entry(Step::Input, "In the ", "input", line, &[], Html::default()))}
                {for history.events.iter().map(event)}
            </ol>
            {omitted(history.omitted)}
        </details>
    }
}

/// How the story ends, which is what most readers came for.
fn outcome(model: &Model, history: &History) -> String {
    let is_cloned = history.has_clones;
    match (history.survivors, history.removed_by.map(|pass| model.pass_name(pass))) {
        (0, Some(pass)) if model.log().is_some() => format!(
            "removed by {pass}. A log does not tell copies apart, so search for any that inlining or unrolling made"
        ),
        (0, Some(pass)) if is_cloned => {
            format!("the last of it and its copies is removed by {pass}")
        }
        (0, Some(pass)) => format!("removed by {pass}"),
        (0, None) => "gone from the output".to_owned(),
        _ if history.events.is_empty() => "no pass touches it".to_owned(),
        (1, _) if !is_cloned => "it is in the output".to_owned(),
        (count, _) => format!("the output has {} of it", counted(count, "version")),
    }
}
