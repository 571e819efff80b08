//! Puts the panes in their places, and draws what holds no state of its own.

mod about;
mod embed;
mod messages;
mod phone_tabs;
mod result;
mod splitter;
mod toolbar;

use yew::prelude::*;

use self::splitter::{Edge, Splitter};
use crate::model::Area;
use crate::panes::{Pane, player};
use crate::state::{State, Status};
use crate::widgets::Sender;

pub fn page(state: &State, send: &Sender) -> Html {
    let State { model, panes, .. } = state;
    let view = |pane: &dyn Pane| pane.view(model, send);
    let status = match state.status() {
        Status::Working => "working",
        Status::Ready => "ready",
        Status::Error => "error",
    };
    let maximized = model.maximized.map(Area::name);
    html! {
        <>
            {toolbar::toolbar(model, send)}
            <main data-state={status} data-run={state.settled_runs.to_string()} data-checks={if model.is_checking() { "working" } else { "done" }}>
                <div class="alerts">{messages::alerts(model, send)}{view(&panes.download)}{view(&panes.share)}{messages::welcome(model)}{embed::source_problem(model)}</div>
                {view(&panes.lessons)}
                {phone_tabs::phone_tabs(model, send)}
                <div class="panes" data-maximized={maximized} data-phone={model.phone_area.name()}>
                    {view(&panes.input)}
                    <Splitter edge={Edge::InputHeight} />
                    if model.reduction.is_some() { {view(&panes.reduce)} } else { {view(&panes.passes)} }
                    <Splitter edge={Edge::LeftWidth} />
                    {result::result(panes, model, send)}
                    <Splitter edge={Edge::GraphWidth} />
                    {view(&panes.graph)}
                </div>
                {player::dock(&panes.player, model, send)}
            </main>
            // An absent child would shift the others, and Yew would build them anew, without the editor.
            {view(&panes.reference)}
            {panes.lessons.dialog(send).unwrap_or_default()}
            {panes.inspector.tip().unwrap_or_default()}
            {messages::status_bar(&panes.share, model, send)}
        </>
    }
}
