//! Draws the state. Cheap parts are plain functions, and costly ones are memoized components.

mod about;
mod comparison;
mod dialog;
mod goal;
mod graph;
mod history;
mod hooks;
mod input;
mod lessons;
mod line;
mod messages;
mod options;
mod passes;
mod pictures;
mod pipeline;
mod reduction;
mod reference;
mod result;
mod rows;
mod search;
mod selection;
mod size_bars;
mod size_chart;
mod splitter;
mod toolbar;
mod trial;
mod verdicts;
mod widgets;

use yew::prelude::*;

use self::splitter::{Edge, Splitter};
use crate::state::{Action, Dialog, Pane, State, Status};

type Sender = Callback<Action>;

pub fn page(state: &State, send: &Sender) -> Html {
    let status = match state.status() {
        Status::Working => "working",
        Status::Ready => "ready",
        Status::Error => "error",
    };
    let maximized = state.maximized.map(|pane| match pane {
        Pane::Input => "input",
        Pane::Result => "result",
        Pane::Graph => "graph",
    });
    let dialog = match state.dialog {
        Some(Dialog::Reference) => reference::reference(state, send),
        Some(Dialog::Lessons) => lessons::picker(state, send),
        None => Html::default(),
    };
    html! {
        <>
            {toolbar::toolbar(state, send)}
            <main data-state={status} data-run={state.settled_runs.to_string()} data-checks={if state.is_checking() { "working" } else { "done" }}>
                <div class="alerts">{messages::alerts(state, send)}</div>
                {lessons::bar(state, send).unwrap_or_default()}
                <div class="panes" data-maximized={maximized}>
                    {input::input(state, send)}
                    <Splitter edge={Edge::InputHeight} />
                    if let Some(reduction) = &state.reduction {
                        {reduction::pane(reduction, send)}
                    } else {
                        {passes::passes(state, send)}
                    }
                    <Splitter edge={Edge::LeftWidth} />
                    {result::result(state, send)}
                    <Splitter edge={Edge::GraphWidth} />
                    {graph::graph(state, send)}
                </div>
            </main>
            // An absent child would shift the others, and Yew would build them anew, without the editor.
            {dialog}
            {selection::tip(state).unwrap_or_default()}
            {messages::status_bar(state, send)}
        </>
    }
}
