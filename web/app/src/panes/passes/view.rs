//! The pipeline: the input, a row for each pass, and the output.

use spvlab_protocol::query::CheckRules;
use spvlab_protocol::{ModuleSize, PassChoice, Step, VerdictKind};
use yew::prelude::*;

use super::controls::{flags_form, key_action, options_line, row_controls};
use super::{Action, PassesPane};
use crate::model::{Command, Direction, Model};
use crate::panes::{listing, reference, rules};
use crate::widgets::check_mark::legend;
use crate::widgets::steps::{Steps, name_button};
use crate::widgets::verdicts::{first_failure, marks};
use crate::widgets::{Sender, button, counted, duration, link, note, on, on_key, on_own_click};

const SHORTEST_FOLD: usize = 2;

pub fn passes(pane: &PassesPane, model: &Model, send: &Sender) -> Html {
    let (passes, current) = (model.passes(), model.session.view.step);
    let summary = model.run().map(|run| &run.summary);
    let active =
        summary.map_or(0, |summary| summary.passes.iter().filter(|pass| pass.changed).count());
    let is_editing = pane.is_editing && model.log().is_none();
    html! {
        <section class="pane passes" aria-label="Passes">
            <header>
                <h2>{"Passes"}</h2>
                {note(&format!("{active} made changes"))}
                <span class="spacer" />
                if model.log().is_some() {
                    <span class="badge warn">{"imported"}</span>
                } else {
                    {button("quiet", "All on", on_own_click(send, || Action::EnableAll))}
                    {button("quiet", "All off", on_own_click(send, || Action::DisableAll))}
                    {button("quiet", "Add…", on(send, || reference::Action::Open(String::new())))}
                    <button class="quiet" title="Reorder and remove passes, set arguments, or type flags" aria-pressed={is_editing.to_string()} onclick={on_own_click(send, || Action::ToggleEditing)}>{"Edit"}</button>
                }
            </header>
            <div class="columns">
                if model.log().is_none() { {link("Write a rule", on(send, || rules::Action::Write))} }
                if pane.shows_idle { {link("Fold idle passes", on(send, || Action::ToggleIdle))} }
                <span class="spacer" /><span>{"instructions"}</span>
                if !is_editing { <span class="time">{"time"}</span><span>{"valid, same"}</span> }
            </div>
            <Steps {current} count={passes.len()} onkeydown={keys(current, send)}>
                {end_row(model, send, Step::Input, summary.map(|summary| summary.input))}
                {for pass_rows(pane, model, send)}
                {end_row(model, send, Step::Output, summary.map(|summary| summary.output))}
            </Steps>
            {undo_link(pane, model, send).unwrap_or_default()}
            {first_failure(model, send).unwrap_or_default()}
            {if is_editing { flags_form(pane, model, send) } else { options_line(model).unwrap_or_default() }}
            {(!is_editing).then(legend)}
        </section>
    }
}

fn undo_link(pane: &PassesPane, model: &Model, send: &Sender) -> Option<Html> {
    let label = format!("Bring back {}", pane.last_removal(model)?.pass.label());
    Some(html! { <p class="flags">{link(&label, on(send, || Action::UndoRemoval))}</p> })
}

fn keys(current: Step, send: &Sender) -> Callback<KeyboardEvent> {
    let moves = on_key(send, |key| {
        let direction = Direction::of_key(key);
        Some(match key {
            "ArrowDown" | "ArrowUp" => Command::MoveStep(direction).into(),
            "ArrowRight" | "ArrowLeft" => Command::MoveToChange(direction).into(),
            "Home" => Command::SelectStep(Step::Input).into(),
            "End" => Command::SelectStep(Step::Output).into(),
            "[" | "]" => Command::MoveRewrite(direction).into(),
            "/" => listing::Action::OpenSearch.into(),
            _ => return None,
        })
    });
    let send = send.clone();
    Callback::from(move |event: KeyboardEvent| match key_action(&event, current) {
        Some(action) => {
            event.prevent_default();
            send.emit(action.into());
        }
        None => moves.emit(event),
    })
}

fn end_row(model: &Model, send: &Sender, step: Step, size: Option<ModuleSize>) -> Html {
    let (name, class) = if step == Step::Input { ("Input", "first") } else { ("Output", "last") };
    html! {
        <li key={name} class={classes!("step", "end", class)} onclick={on(send, move || Command::SelectStep(step))}>
            {name_button(name.into(), model.session.view.step == step)}
            if let Some(size) = size {
                <span class="size" title={counted(size.bytes, "byte")}>
                    {counted(size.instructions, "instruction")}
                </span>
            }
            {marks(model, send, step)}
        </li>
    }
}

/// A run of idle passes shares a row, which has only their toggles.
fn pass_rows(pane: &PassesPane, model: &Model, send: &Sender) -> Vec<Html> {
    let passes = model.passes();
    let is_idle = |&index: &usize| {
        let has_run = model.run().is_some_and(|it| {
            it.summary.obstacle.is_none() && it.summary.why_skipped(index).is_none()
        });
        has_run
            && passes[index].enabled
            && passes[index].rules().is_none()
            && passes[index].engine() == model.engine()
            && model.pass_summary(index).is_some_and(|it| !it.changed)
            && model.stop().is_none_or(|stop| index < stop.pass)
            && model.session.view.step != Step::Pass(index)
    };
    let mut rows = Vec::new();
    for run in Vec::from_iter(0..passes.len()).chunk_by(|one, next| is_idle(one) && is_idle(next)) {
        let is_folded = run.len() >= SHORTEST_FOLD
            && !pane.shows_idle
            && !pane.is_editing
            && model.lesson.is_none();
        rows.extend(is_folded.then(|| html! {
            <li key={format!("idle {}", run[0])} class="idle-run">
                <button tabindex="-1" title="Give each its own row" onclick={on(send, || Action::ToggleIdle)}>{format!("{} had nothing to do", run.len())}</button>
            </li>
        }));
        rows.extend(
            run.iter().map(|&index| pass_row(pane, model, send, index, &passes[index], is_folded)),
        );
    }
    rows
}

fn pass_row(
    pane: &PassesPane,
    model: &Model,
    send: &Sender,
    index: usize,
    pass: &PassChoice,
    is_folded: bool,
) -> Html {
    let step = Step::Pass(index);
    let summary = model.pass_summary(index).unwrap_or_default();
    let is_editable = model.log().is_none();
    let catalog = model.catalog.as_ref().filter(|_| is_editable);
    let info = catalog.and_then(|catalog| catalog.pass(&pass.name));
    let is_skipped = model.run().is_some_and(|run| run.summary.why_skipped(index).is_some());
    let stop = model.stop().filter(|stop| stop.pass <= index);
    let is_stopped = stop.is_some() || model.run().is_none_or(|run| run.summary.obstacle.is_some());
    let has_run = summary.changed || (pass.enabled && !is_skipped && !is_stopped);
    let stop = stop.filter(|stop| stop.pass == index);
    let tag = match info {
        _ if let Some(text) = pass.rules() => rules_tag(text, model),
        Some(_) if is_skipped => Some("bad argument"),
        None if is_skipped => Some("unknown"),
        _ if let Some(stop) = stop => {
            Some(if stop.is_accident { stop.verb.as_str() } else { "fails" })
        }
        Some(info) if info.is_broken => Some("wrong on purpose"),
        Some(info) if info.changes_behaviour => Some("changes behaviour"),
        _ => None,
    };
    let delta = match summary.delta {
        _ if !pass.enabled => "off".to_owned(),
        _ if stop.is_some() => String::new(),
        _ if !has_run => "not run".to_owned(),
        _ if !summary.changed => "idle".to_owned(),
        0 => "same size".to_owned(),
        ..0 => format!("−{}", -summary.delta),
        delta => format!("+{delta}"),
    };
    // A toggle leaves the selection alone, so that its effect on another step can be watched.
    let toggle = on_own_click(send, move || Action::Toggle(index));
    html! {
        <li
            key={index}
            class={classes!("step", (!pass.enabled).then_some("off"), is_folded.then_some("folded"))}
            data-testid="pass"
            data-engine={is_editable.then(|| pass.engine().name())}
            data-index={index.to_string()}
            draggable={is_editable.to_string()}
            data-changed={summary.changed.to_string()}
            title={if is_folded { Some(pass.label().to_owned()) } else { info.map(|info| info.summary.clone()) }}
            onclick={on(send, move || Command::SelectStep(step))}
        >
            <input
                type="checkbox"
                aria-label={format!("Run {}", pass.label())}
                tabindex="-1"
                checked={pass.enabled}
                disabled={!is_editable}
                onclick={toggle}
                onkeydown={keep_space}
            />
            {name_button(html! {
                <>
                    {pass.label()}
                    if pass.engine() != model.engine() && is_editable { {" "}<span class="badge">{pass.engine().name()}</span> }
                    if let Some(tag) = tag { {" "}<span class="badge warn">{tag}</span> }
                    if let Some(loss) = model.debug_loss(index) { {" "}<span class="badge" title={loss.to_owned()}>{"loses debug info"}</span> }
                </>
            }, model.session.view.step == step)}
            <span class={classes!("delta", (summary.delta > 0).then_some("grew"))} title="Change in the number of instructions">{delta}</span>
            if pane.is_editing && is_editable {
                {row_controls(send, index, pass, catalog.filter(|_| pass.rules().is_none()).and_then(|it| it.argument_of(pass)))}
            } else {
                <span class="time">{(has_run && is_editable).then(|| duration(summary.milliseconds))}</span>
                {marks(model, send, step)}
            }
        </li>
    }
}

/// The gravest verdict on a visitor's own rules, unless all are proved.
fn rules_tag(text: &str, model: &Model) -> Option<&'static str> {
    let findings = model.get(&CheckRules { text: text.into() })?.ok()?;
    let tags = [
        (None, "error"),
        (Some(VerdictKind::Different), "wrong"),
        (Some(VerdictKind::Inconclusive), "not proved"),
    ];
    tags.into_iter().find(|(kind, _)| findings.iter().any(|it| it.verdict == *kind)).map(|it| it.1)
}

/// Space on a focused checkbox is for that checkbox, and not for the current row.
fn keep_space(event: KeyboardEvent) {
    if event.key() == " " {
        event.stop_propagation();
    }
}
