//! The pipeline: the input, a row for each pass, and the output.

use spvlab_protocol::{PassChoice, Size, Step};
use web_sys::{HtmlElement, wasm_bindgen::JsCast};
use yew::prelude::*;

use super::Sender;
use super::pipeline::{edit, flags_form, key_action, options_line, row_controls};
use super::verdicts::{first_failure, marks};
use super::widgets::{button, counted, note, on, on_key};
use crate::state::{Action, Dialog, PipelineAction, State};

pub fn passes(state: &State, send: &Sender) -> Html {
    let (passes, current) = (state.passes(), state.session.view.step);
    let summary = state.run.as_ref().map(|run| &run.summary);
    let active =
        summary.map_or(0, |summary| summary.passes.iter().filter(|pass| pass.changed).count());
    let is_editing = state.pipeline.is_editing && state.log().is_none();
    html! {
        <section class="pane passes" aria-label="Passes">
            <header>
                <h2>{"Passes"}</h2>
                {note(&format!("{active} made changes"))}
                <span class="spacer" />
                if state.log().is_some() {
                    <span class="badge warn">{"imported"}</span>
                } else {
                    {button("quiet", "All on", edit(send, || PipelineAction::EnableAll(true)))}
                    {button("quiet", "All off", edit(send, || PipelineAction::EnableAll(false)))}
                    {button("quiet", "Add…", on(send, || Action::ShowDialog(Some(Dialog::Reference))))}
                    <button class="quiet" title="Reorder and remove passes, set arguments, or type flags" aria-pressed={is_editing.to_string()} onclick={edit(send, || PipelineAction::ToggleEditing)}>{"Edit"}</button>
                }
            </header>
            <Steps {current} count={passes.len()} onkeydown={keys(current, send)}>
                {end_row(state, send, Step::Input, summary.map(|summary| summary.input))}
                {for passes.iter().enumerate().map(|(index, pass)| pass_row(state, send, index, pass))}
                {end_row(state, send, Step::Output, summary.map(|summary| summary.output))}
            </Steps>
            {first_failure(state, send).unwrap_or_default()}
            {if is_editing { flags_form(state, send) } else { options_line(state).unwrap_or_default() }}
        </section>
    }
}

#[derive(PartialEq, Properties)]
pub struct StepsProps {
    pub current: Step,
    pub count: usize,
    pub onkeydown: Callback<KeyboardEvent>,
    pub children: Html,
}

/// The list, which keeps its current row in view and, if it has the focus, focused.
#[component]
pub fn Steps(props: &StepsProps) -> Html {
    let list = use_node_ref();
    use_effect_with((props.current, props.count, list.clone()), |(.., list)| {
        follow_current(list);
    });
    html! { <ol ref={list} class="steps" tabindex="-1" onkeydown={&props.onkeydown}>{props.children.clone()}</ol> }
}

fn keys(current: Step, send: &Sender) -> Callback<KeyboardEvent> {
    let moves = on_key(send, |key| match key {
        "ArrowDown" | "ArrowUp" => {
            Some(Action::MoveStep { forward: key == "ArrowDown", skip_idle: false })
        }
        "ArrowRight" | "ArrowLeft" => {
            Some(Action::MoveStep { forward: key == "ArrowRight", skip_idle: true })
        }
        "Home" => Some(Action::SelectStep(Step::Input)),
        "End" => Some(Action::SelectStep(Step::Output)),
        "[" | "]" => Some(Action::MoveRewrite { forward: key == "]" }),
        "/" => Some(Action::Search(Some(String::new()))),
        _ => None,
    });
    let send = send.clone();
    Callback::from(move |event: KeyboardEvent| match key_action(&event, current) {
        Some(action) => {
            event.prevent_default();
            send.emit(Action::Pipeline(action));
        }
        None => moves.emit(event),
    })
}

fn follow_current(list: &NodeRef) -> Option<()> {
    let list = list.cast::<HtmlElement>()?;
    let button: HtmlElement = list.query_selector("[aria-current]").ok()??.dyn_into().ok()?;
    // Only the list scrolls. Scrolling the row into view would move a narrow page too.
    let (row, frame) = (button.get_bounding_client_rect(), list.get_bounding_client_rect());
    let margin = 2.0 * row.height();
    let above = (row.top() - margin - frame.top()).min(0.0);
    let below = (row.bottom() + margin - frame.bottom()).max(0.0);
    // The first and last rows are pinned in view, so their places say nothing.
    if button.matches(".first > *").ok()? {
        list.set_scroll_top(0);
    } else if !button.matches(".last > *").ok()? {
        list.scroll_by_with_x_and_y(0.0, above + below);
    }
    if list.matches(":focus-within").ok()? {
        button.focus().ok()?;
    }
    Some(())
}

fn end_row(state: &State, send: &Sender, step: Step, size: Option<Size>) -> Html {
    let (name, class) = if step == Step::Input { ("Input", "first") } else { ("Output", "last") };
    html! {
        <li class={classes!("step", "end", class)} onclick={on(send, move || Action::SelectStep(step))}>
            {name_button(state, step, html! { {name} })}
            if let Some(size) = size {
                <span class="size" title={counted(size.bytes, "byte")}>
                    {counted(size.instructions, "instruction")}
                </span>
            }
            {marks(state, send, step)}
        </li>
    }
}

fn pass_row(state: &State, send: &Sender, index: usize, pass: &PassChoice) -> Html {
    let step = Step::Pass(index);
    let summary = state.pass_summary(index).unwrap_or_default();
    let is_ours = state.log().is_none();
    let info =
        state.catalog.as_ref().filter(|_| is_ours).and_then(|catalog| catalog.pass(&pass.name));
    let is_skipped = state.run.as_ref().is_some_and(|run| run.summary.why_skipped(index).is_some());
    let is_broken = info.is_some_and(|info| info.is_broken);
    let tag = is_skipped
        .then_some(if info.is_some() { "bad argument" } else { "unknown" })
        .or(is_broken.then_some("wrong on purpose"));
    let tag = tag.or(info.filter(|info| info.changes_behaviour).map(|_| "changes behaviour"));
    let is_stopped = state.run.as_ref().is_none_or(|run| run.summary.obstacle.is_some());
    let has_run = summary.changed || (pass.enabled && !is_skipped && !is_stopped);
    let delta = match summary.delta {
        _ if !pass.enabled => "off".to_owned(),
        _ if !has_run => "not run".to_owned(),
        _ if !summary.changed => "idle".to_owned(),
        0 => "±0".to_owned(),
        ..0 => format!("−{}", -summary.delta),
        delta => format!("+{delta}"),
    };
    // A toggle leaves the selection alone, so that its effect on another step can be watched.
    let toggle = edit(send, move || PipelineAction::Toggle(index));
    html! {
        <li
            class={classes!("step", (!pass.enabled).then_some("off"))}
            data-testid="pass"
            data-index={index.to_string()}
            draggable={is_ours.to_string()}
            data-changed={summary.changed.to_string()}
            title={info.map(|info| info.summary.clone())}
            onclick={on(send, move || Action::SelectStep(step))}
        >
            <input
                type="checkbox"
                aria-label={format!("Run {}", pass.name)}
                tabindex="-1"
                checked={pass.enabled}
                disabled={!is_ours}
                onclick={toggle}
                onkeydown={keep_space}
            />
            {name_button(state, step, html! {
                <>{&pass.name} if let Some(tag) = tag { {" "}<span class="badge warn">{tag}</span> }</>
            })}
            <span class={classes!("delta", (summary.delta > 0).then_some("grew"))} title="Change in the number of instructions">{delta}</span>
            if state.pipeline.is_editing && is_ours {
                {row_controls(send, index, pass, info)}
            } else {
                <span class="time">{(has_run && is_ours).then(|| duration(summary.milliseconds))}</span>
                {marks(state, send, step)}
            }
        </li>
    }
}

/// Space on a focused checkbox is for that checkbox, and not for the current row.
fn keep_space(event: KeyboardEvent) {
    if event.key() == " " {
        event.stop_propagation();
    }
}

fn name_button(state: &State, step: Step, name: Html) -> Html {
    let is_current = state.session.view.step == step;
    html! {
        <button class="name" aria-current={is_current.then_some("step")} tabindex={if is_current { "0" } else { "-1" }}>
            {name}
        </button>
    }
}

/// Browsers round their clocks to a tenth of a millisecond.
fn duration(milliseconds: f64) -> String {
    match (milliseconds * 10.0).round() as u32 {
        0 => "<0.1 ms".to_owned(),
        tenths @ ..100 => format!("{}.{} ms", tenths / 10, tenths % 10),
        tenths => format!("{} ms", tenths / 10),
    }
}
