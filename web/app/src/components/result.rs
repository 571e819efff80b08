//! The middle pane: what the selected step did, and why.

use spvlab_protocol::{Change, Counts, Detail, Reason, Step, Tab};
use yew::prelude::*;

use super::rows::RowList;
use super::trial::trial;
use super::verdicts::findings;
use super::widgets::{counted, grouped, icon_button, icons, maximize_button, on, prose, segments};
use super::{Sender, line};
use crate::state::{Action, Pane, State};

pub fn result(state: &State, send: &Sender) -> Html {
    let view = &state.session.view;
    let tabs = [(Tab::Diff, "Diff"), (Tab::Listing, "Whole module"), (Tab::Run, "Run")];
    // A step of a reduction is not meant to behave the same, so it has nothing to run.
    let tabs = if state.replayed().is_some() { &tabs[..2] } else { &tabs };
    let step_button = |path, label, forward| {
        icon_button(path, label, on(send, move || Action::MoveStep { forward, skip_idle: true }))
    };
    html! {
        <section class={classes!("pane", "result", state.is_stale().then_some("stale"))} aria-label="Result">
            <header>
                <div class="tabs">{segments("View", tabs, view.tab, send.reform(Action::ShowTab))}</div>
                <span class="spacer" />
                {step_button(icons::UP, "Previous pass that made changes", false)}
                {step_button(icons::DOWN, "Next pass that made changes", true)}
                {maximize_button(state, send, Pane::Result)}
            </header>
            if !state.errors.is_empty() && state.run.is_some() {
                <p class="caution">{"The input has errors. This is the last good result."}</p>
            }
            <div class="about" tabindex="0">{about(state, send)}</div>
            {options(state, send)}
            if view.tab == Tab::Run {
                {trial(state, send)}
            } else {
                <RowList
                    rows={state.listing.rows.clone()}
                    scroll={state.listing.scroll}
                    selected={view.selected}
                    send={send.clone()}
                />
            }
            if let Some(detail) = &state.detail {
                {selection(state, send, detail)}
            }
        </section>
    }
}

fn about(state: &State, send: &Sender) -> Html {
    if let Some(reduction) = state.replayed() {
        return super::reduction::about(reduction);
    }
    let Some(run) = &state.run else {
        let has_errors = !state.errors.is_empty();
        return html! { if has_errors { <p>{"A result appears here once the input assembles."}</p> } };
    };
    let (input, output) = (run.summary.input, run.summary.output);
    let (count, bytes) = (counted(input.instructions, "instruction"), counted(input.bytes, "byte"));
    let (title, text) = match state.session.view.step {
        Step::Input => {
            ("Input", html! { {format!("The module before any pass: {count} in {bytes}.")} })
        }
        Step::Output => {
            let (new_count, new_bytes) = (grouped(output.instructions), grouped(output.bytes));
            let text = format!(
                "All passes together turn {count} into {new_count}, and {bytes} into {new_bytes}."
            );
            let is_listing = state.session.view.tab == Tab::Listing;
            (if is_listing { "Output" } else { "Input against output" }, html! { {text} })
        }
        Step::Pass(index) => {
            let name = &state.session.passes[index].name;
            let info = state.catalog.as_ref().and_then(|catalog| catalog.pass(name));
            let text = match (run.summary.why_skipped(index), info) {
                (Some(why), _) => prose(&format!("This pass is skipped: {why}")),
                (None, Some(info)) => {
                    html! { <><b>{prose(&info.summary)}</b>{" "}{prose(&info.explanation)}</> }
                }
                (None, None) => Html::default(),
            };
            (name.as_str(), text)
        }
    };
    html! {
        <>
            <h2>{title}</h2>
            <p>{text}</p>
            {findings(state, send)}
            if let Some(obstacle) = &run.summary.obstacle {
                <p class="obstacle">{format!("The passes cannot run on this module: {obstacle}.")}</p>
            }
        </>
    }
}

fn options(state: &State, send: &Sender) -> Html {
    let view = &state.session.view;
    if view.step == Step::Input || view.tab == Tab::Run || state.run.is_none() {
        return Html::default();
    }
    let check = |label: &str, checked: bool, action: fn() -> Action| {
        html! { <label class="check"><input type="checkbox" {checked} onchange={on(send, action)} />{label}</label> }
    };
    html! {
        <div class="options">
            {counts(state)}
            <span class="spacer" />
            if view.tab == Tab::Diff {
                <span class="checks">
                    if view.step != Step::Output {
                        {check("Reasons", !view.hide_reasons, || Action::ToggleReasons)}
                    }
                    {check("Side by side", view.side_by_side, || Action::ToggleSideBySide)}
                </span>
            }
        </div>
    }
}

fn counts(state: &State) -> Html {
    let counts = state.listing.rows.counts;
    if counts == Counts::default() {
        let is_off = matches!(state.session.view.step, Step::Pass(index) if state.replayed().is_none() && !state.session.passes[index].enabled);
        return html! { <span class="note">{if is_off { "This pass is switched off." } else { "Nothing changed." }}</span> };
    }
    let kinds = [
        (Change::Added, counts.added, "added"),
        (Change::Removed, counts.removed, "removed"),
        (Change::Changed, counts.changed, "changed"),
        (Change::MovedHere, counts.moved, "moved"),
    ];
    html! {
        for (change, count, word) in kinds.into_iter().filter(|&(_, count, _)| count > 0) {
            <span class={classes!("count", line::change_class(change))}>
                <span class="sign" aria-hidden="true">{line::sign(change)}</span>
                {format!("{} {word}", grouped(count))}
            </span>
        }
    }
}

fn selection(state: &State, send: &Sender, detail: &Detail) -> Html {
    html! {
        <aside class="selection" aria-label="Selected instruction">
            <div class="subject">
                <code>{line::tokens(&detail.line)}</code>
                if let Some(line) = detail.source_line {
                    <button class="link" onclick={on(send, move || Action::GoToSource { line, column: 1 })}>
                        {format!("Input line {line}")}
                    </button>
                }
                {icon_button(icons::CROSS, "Clear the selection", on(send, || Action::Deselect))}
            </div>
            <ul>
                {for detail.reasons.iter().map(|reason| reason_row(state, send, reason))}
                if detail.reasons.is_empty() && state.session.view.step != Step::Input {
                    <li class="note">{"No rewrite in this step touched it."}</li>
                }
            </ul>
        </aside>
    }
}

fn reason_row(state: &State, send: &Sender, reason: &Reason) -> Html {
    let step = Step::Pass(reason.pass);
    let pass = state.session.passes.get(reason.pass).filter(|_| step != state.session.view.step);
    html! {
        <li>
            if let Some(pass) = pass {
                <button class="link" onclick={on(send, move || Action::SelectStep(step))}>{&pass.name}</button>
            }
            <span>{prose(&reason.text)}</span>
            <span class="badge" title="The rule that fired">{&reason.rule}</span>
        </li>
    }
}
