//! The middle pane: what the selected step did, and why.

use spvlab_protocol::Tab;
use yew::prelude::*;

use super::Sender;
use super::about::{about, obstacle};
use super::options::options;
use super::rows::RowList;
use super::search::search_bar;
use super::selection::selection;
use super::trial::trial;
use super::widgets::{icon_button, icons, maximize_button, note, on, segments};
use crate::state::{Action, Decompiled, Pane, State};

const TABS: [(Tab, &str); 5] = [
    (Tab::Diff, "Diff"),
    (Tab::Listing, "Module"),
    (Tab::Run, "Run"),
    (Tab::Compare, "Compare"),
    (Tab::Wgsl, "WGSL"),
];

pub fn result(state: &State, send: &Sender) -> Html {
    let view = &state.session.view;
    // A step of a reduction is no step of the pipeline, and can only be read.
    let tabs = if state.replayed().is_some() { &TABS[..2] } else { &TABS };
    let step_button = |path, label, forward| {
        icon_button(path, label, on(send, move || Action::MoveStep { forward, skip_idle: true }))
    };
    let body = match view.tab {
        Tab::Run => trial(state, send),
        Tab::Wgsl => wgsl(state.export.wgsl.as_ref()),
        _ if !state.has_rows() => Html::default(),
        _ => html! {
            <RowList
                rows={state.listing.rows.clone()}
                scroll={state.listing.scroll}
                selected={view.selected}
                found={state.search.found.value.clone()}
                send={send.clone()}
            />
        },
    };
    let has_lesson = state.lessons.open.is_some();
    html! {
        <section class={classes!("pane", "result", state.is_stale().then_some("stale"), has_lesson.then_some("taught"))} aria-label="Result">
            <header>
                <div class="tabs">{segments("View", tabs, view.tab, send.reform(Action::ShowTab))}</div>
                <span class="spacer" />
                if state.has_rows() {
                    {icon_button(icons::SEARCH, "Search", on(send, || Action::Search(Some(String::new()))))}
                }
                {step_button(icons::UP, "Previous pass that made changes", false)}
                {step_button(icons::DOWN, "Next pass that made changes", true)}
                {maximize_button(state, send, Pane::Result)}
            </header>
            if !state.errors.is_empty() && state.run.is_some() {
                <p class="caution">{"The input has errors. This is the last good result."}</p>
            }
            <div class="about" tabindex="0">{about(state, send)}</div>
            {options(state, send).unwrap_or_default()}
            {search_bar(state, send).filter(|_| state.has_rows()).unwrap_or_default()}
            {body}
            {selection(state, send).filter(|_| state.has_rows()).unwrap_or_default()}
        </section>
    }
}

fn wgsl(decompiled: Option<&Decompiled>) -> Html {
    let content = match decompiled {
        Some(Decompiled { compiler, text: Some(text), .. }) => {
            html! { <>{note(&format!("The module after this step, decompiled by {compiler}."))}<pre>{text}</pre></> }
        }
        Some(Decompiled { compiler, error, .. }) => obstacle(&format!(
            "{compiler} can't show this as WGSL: {}",
            error.as_deref().unwrap_or_default()
        )),
        None => note("Decompiling…"),
    };
    html! { <div class="wgsl" role="group" aria-label="WGSL" tabindex="0">{content}</div> }
}
