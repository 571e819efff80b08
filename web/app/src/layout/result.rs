//! The middle of the page: what the selected step did, under one tab or another.

use spvlab_protocol::Diagnostic;
use yew::prelude::*;

use super::about::about;
use crate::model::{Area, Command, Direction, Model};
use crate::panes::{Pane, Panes, listing, reduce};
use crate::widgets::{Sender, icon_button, icons, maximize_button, on, prose, segments, with};

pub fn result(panes: &Panes, model: &Model, send: &Sender) -> Html {
    let tab = &model.session.view.tab;
    // A step of a reduction is no step of the pipeline, and can only be read.
    let tabs =
        if model.is_replaying() { listing::TABS.into() } else { Vec::from_iter(panes.tabs()) };
    let step_button = |path, label, direction| {
        let onclick = match model.reduction {
            Some(_) => on(send, move || reduce::Action::Move(direction)),
            None => on(send, move || Command::MoveToChange(direction)),
        };
        icon_button(path, label, onclick)
    };
    let heading = panes.all().into_iter().find_map(|pane| pane.heading(model, send));
    let is_shown = |pane: &&dyn Pane| pane.tabs().iter().any(|(its, _)| its == tab);
    let body = panes.all().into_iter().find(is_shown).map(|pane| pane.view(model, send));
    html! {
        <section class={classes!("pane", "result", model.is_stale().then_some("stale"), model.lesson.is_some().then_some("taught"))} aria-label="Result">
            <header>
                <div class="tabs">{segments("View", &tabs, tab.clone(), with(send, Command::ShowTab))}</div>
                <span class="spacer" />
                if model.has_rows() {
                    {icon_button(icons::SEARCH, "Search", on(send, || listing::Action::OpenSearch))}
                }
                {step_button(icons::UP, "Previous pass that made changes", Direction::Back)}
                {step_button(icons::DOWN, "Next pass that made changes", Direction::Forward)}
                {maximize_button(model, send, Area::Result)}
            </header>
            if !model.build.errors.is_empty() && model.run().is_some() {
                <p class="caution">{"The input has errors. This is the last good result."}</p>
            }
            {model.build.errors.first().map(|error| first_error(error, send))}
            {panes.rules.view(model, send)}
            <div class="about" tabindex="0">{heading.unwrap_or_else(|| about(model, send))}</div>
            {panes.listing.view(model, send)}
            {body.unwrap_or_default()}
            {panes.inspector.view(model, send)}
        </section>
    }
}

/// On a phone, the list of errors is under another tab.
fn first_error(
    &Diagnostic { file, line, column, ref message, .. }: &Diagnostic,
    send: &Sender,
) -> Html {
    let onclick = on(send, move || Command::GoToSource { file, line, column });
    html! { <button class="first-failure phone-only" {onclick}><span>{format!("Line {line}: ")}{prose(message)}</span></button> }
}
