//! The controls that change the pipeline: each row's, and the flags.
//!
//! The fields are components, so that other changes to the page leave half-typed text alone.

use spvlab_protocol::{PassChoice, Step};
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::{Action, PassesPane};
use crate::model::{Direction, Model};
use crate::widgets::{Sender, icon_button, icons, on, on_key, on_own_click, prose, typed, with};

fn moved(from: usize, direction: Direction) -> Action {
    let to = if direction == Direction::Forward { from + 1 } else { from.wrapping_sub(1) };
    Action::Move { from, to }
}

/// The keys that change the pipeline at the current step.
pub fn key_action(event: &KeyboardEvent, current: Step) -> Option<Action> {
    if event.key() == "z" && (event.ctrl_key() || event.meta_key()) {
        return Some(Action::UndoRemoval);
    }
    let Step::Pass(index) = current else { return None };
    match (event.key().as_str(), event.alt_key()) {
        (" ", false) => Some(Action::Toggle(index)),
        ("Delete", false) => Some(Action::Remove(index)),
        (key @ ("ArrowUp" | "ArrowDown"), true) => Some(moved(index, Direction::of_key(key))),
        _ => None,
    }
}

pub fn row_controls(
    send: &Sender,
    index: usize,
    pass: &PassChoice,
    argument: Option<(String, String)>,
) -> Html {
    html! {
        <span class="controls" onkeydown={keep_key}>
            if let Some(argument) = argument {
                <Argument {index} pass={pass.clone()} {argument} send={send.clone()} />
            }
            {icon_button(icons::UP, "Move up", on_own_click(send, move || moved(index, Direction::Back)))}
            {icon_button(icons::DOWN, "Move down", on_own_click(send, move || moved(index, Direction::Forward)))}
            {icon_button(icons::CROSS, "Remove", on_own_click(send, move || Action::Remove(index)))}
        </span>
    }
}

#[derive(PartialEq, Properties)]
struct ArgumentProps {
    index: usize,
    pass: PassChoice,
    /// Its form, and its help.
    argument: (String, String),
    send: Sender,
}

#[component]
fn Argument(ArgumentProps { index, pass, argument: (form, help), send }: &ArgumentProps) -> Html {
    let (index, (name, value)) = (*index, pass.parts());
    html! {
        <input
            aria-label={format!("Argument of {name}")}
            title={help.clone()}
            placeholder={form.clone()}
            value={value.to_owned()}
            onchange={with(send, move |event| Action::SetArgument(index, typed(&event)))}
            onclick={|event: MouseEvent| event.stop_propagation()}
        />
    }
}

/// Keys in a control are for that control, and not for the list.
fn keep_key(event: KeyboardEvent) {
    event.stop_propagation();
}

pub fn flags_form(pane: &PassesPane, model: &Model, send: &Sender) -> Html {
    let typed = pane.typed_flags.as_ref();
    let applied = model.run().map(|run| &run.summary.flags);
    let flags = typed.map(|typed| &typed.line).or(applied).cloned().unwrap_or_default();
    html! {
        <div class="flags">
            <Flags {flags} send={send.clone()} />
            <p class="complaint" role="alert">{typed.and_then(|typed| typed.complaint.as_deref()).map(prose)}</p>
        </div>
    }
}

/// The flags that have no row. They outlast a change of recipe, so they stay in sight.
pub fn options_line(model: &Model) -> Option<Html> {
    let options = &model.session.options;
    let line = String::from_iter(options.iter().flat_map(|option| ["--", option, " "]));
    (!options.is_empty()).then(|| html! { <p class="flags"><code>{line}</code></p> })
}

#[derive(PartialEq, Properties)]
struct FlagsProps {
    flags: String,
    send: Sender,
}

#[component]
fn Flags(FlagsProps { flags, send }: &FlagsProps) -> Html {
    let apply = || Action::ApplyFlags;
    let onkeydown = on_key(send, move |key| (key == "Enter").then(|| apply().into()));
    let oninput = with(send, |event: InputEvent| {
        let line = event.target_unchecked_into::<HtmlTextAreaElement>().value();
        Action::EditFlags(line)
    });
    html! {
        <label>
            {"Flags, as for spirv-opt. Enter, or leaving the box, applies them."}
            <textarea rows="3" spellcheck="false" value={flags.clone()} {oninput} {onkeydown} onblur={on(send, apply)} />
        </label>
    }
}
