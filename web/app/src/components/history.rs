//! An instruction's history, from the input to the output.

use spvlab_protocol::{Event, Fate, History, Line, Step};
use yew::prelude::*;

use super::Sender;
use super::selection::{jump, omitted, reason};
use super::widgets::{counted, link, on};
use crate::state::{Action, State};

pub fn history(state: &State, send: &Sender, history: &History) -> Html {
    let entry = |step: Step, verb: &str, place: &str, line: &Line, more: Html| {
        let inst = line.inst;
        let show = on(send, move || Action::RevealIn(step, inst));
        html! {
            <li aria-current={(step == state.session.view.step).then_some("true")}>
                <p>{verb}{link(place, show.clone())}</p>
                {jump(line, show)}
                {more}
            </li>
        }
    };
    let event = |event: &Event| {
        let verb = match event.fate {
            Fate::Created => "Created by ",
            Fate::Cloned => "Cloned by ",
            Fate::Changed => "Changed by ",
            Fate::Moved => "Moved by ",
            Fate::Removed => "Removed by ",
        };
        let name = state.passes().get(event.pass).map_or("", |pass| &pass.name);
        entry(
            Step::Pass(event.pass),
            verb,
            name,
            &event.line,
            event.reasons.iter().map(reason).collect(),
        )
    };
    let is_cloned = history.events.iter().any(|event| event.fate == Fate::Cloned);
    let end = match history.survivors {
        0 => "Gone from the output.".to_owned(),
        _ if history.events.is_empty() => "No pass touches it.".to_owned(),
        1 if !is_cloned => "It is in the output.".to_owned(),
        count => format!("The output has {} of it.", counted(count, "version")),
    };
    html! {
        <details open=true class="history">
            <summary>{"History"}</summary>
            <ol>
                {history.origin.as_ref().map(|line| entry(Step::Input, "In the ", "input", line, Html::default()))}
                {for history.events.iter().map(event)}
                <li>{omitted(history.omitted)}{" "}{end}</li>
            </ol>
        </details>
    }
}
