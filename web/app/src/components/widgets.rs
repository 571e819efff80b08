//! Small parts that several panes use.

use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::Sender;
use crate::state::{Action, Pane, State};

/// Paths on a 16 by 16 grid, to be stroked.
pub mod icons {
    pub const OPEN: &str = "M2 12.5v-9h4l1.5 2H14v7z";
    pub const CLOCK: &str = "M8 5v3.2l2 1.3M13.5 8a5.5 5.5 0 1 1-11 0 5.5 5.5 0 0 1 11 0";
    pub const LINK: &str =
        "M6.5 9.5l3-3M7 4.5l1-1a3.2 3.2 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3.2 3.2 0 0 1 3.5 8l1-1";
    pub const DOWNLOAD: &str = "M8 2v8M4.5 7L8 10.5 11.5 7M3 13.5h10";
    pub const MAXIMIZE: &str = "M9.5 3H13v3.5M13 3L9.5 6.5M6.5 13H3V9.5M3 13l3.5-3.5";
    pub const RESTORE: &str = "M13 6.5H9.5V3M9.5 6.5l4-4M3 9.5h3.5V13M6.5 9.5l-4 4";
    pub const UP: &str = "M4 10l4-4 4 4";
    pub const DOWN: &str = "M4 6l4 4 4-4";
    pub const LEFT: &str = "M10 4L6 8l4 4";
    pub const RIGHT: &str = "M6 4l4 4-4 4";
    pub const SEARCH: &str = "M10.3 10.3l3.2 3.2M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0";
    pub const BOOK: &str = "M8 4.5c-1.5-1.3-3.5-1.5-6-1.2v9c2.5-.3 4.5-.1 6 1.2 1.5-1.3 3.5-1.5 6-1.2v-9c-2.5-.3-4.5-.1-6 1.2v9";
    pub const MORE: &str = "M3 8h.6M7.7 8h.6M12.4 8h.6";
    pub const PLUS: &str = "M3.5 8h9M8 3.5v9";
    pub const MINUS: &str = "M3.5 8h9";
    pub const FIT: &str = "M3 6V3h3M10 3h3v3M13 10v3h-3M6 13H3v-3";
    pub const CHECK: &str = "M3.5 8.5l3 3 6-7";
    pub const EQUAL: &str = "M4 6h8M4 10h8";
    pub const UNEQUAL: &str = "M3.5 6h9M3.5 10h9M10 3L6 13";
    pub const QUESTION: &str = "M5.5 5.5a2.5 2.5 0 1 1 3.5 2.3c-.7.3-1 .8-1 1.7M8 12.5v.1";
    pub const ABOUT: &str = "M3 6.5c3-4 7 3 10-1M3 10.5c3-4 7 3 10-1";
    pub const DOT: &str = "M8 8v.1";
    pub const CROSS: &str = "M4 4l8 8M12 4l-8 8";
}

pub fn icon(path: &'static str) -> Html {
    html! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={path} /></svg> }
}

pub fn icon_button(path: &'static str, label: &'static str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button class="quiet" title={label} aria-label={label} {onclick}>{icon(path)}</button> }
}

pub fn button(class: &'static str, label: &str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button {class} {onclick}>{label}</button> }
}

pub fn link(label: &str, onclick: Callback<MouseEvent>) -> Html {
    button("link", label, onclick)
}

/// `www/files.ts` reads the chosen file, and knows its purpose by the id.
pub fn file_button(id: &'static str, label: Html) -> Html {
    html! { <label class="button">{label}<input type="file" {id} data-testid={id} class="unseen" /></label> }
}

pub fn note(text: &str) -> Html {
    html! { <span class="note">{text}</span> }
}

/// The text of the field that an event comes from.
pub fn typed(event: &Event) -> String {
    event.target_unchecked_into::<HtmlInputElement>().value()
}

/// A listener that sends an action and ignores its event.
pub fn on<E: 'static>(send: &Sender, action: impl Fn() -> Action + 'static) -> Callback<E> {
    send.reform(move |_| action())
}

/// A listener for plain key presses. Keys that `action` knows lose their usual meaning.
pub fn on_key<T: 'static>(
    send: &Callback<T>,
    action: impl Fn(&str) -> Option<T> + 'static,
) -> Callback<KeyboardEvent> {
    let send = send.clone();
    Callback::from(move |event: KeyboardEvent| {
        let is_plain = !(event.ctrl_key() || event.meta_key() || event.alt_key());
        if let Some(action) = action(&event.key()).filter(|_| is_plain) {
            event.prevent_default();
            send.emit(action);
        }
    })
}

/// A row of buttons, of which one is pressed.
pub fn segments<T: Copy + PartialEq + 'static>(
    label: &'static str,
    choices: &[(T, &'static str)],
    current: T,
    choose: Callback<T>,
) -> Html {
    html! {
        <div class="segments" role="group" aria-label={label}>
            for &(value, text) in choices {
                <button aria-pressed={(value == current).to_string()} onclick={choose.reform(move |_| value)}>
                    {text}
                </button>
            }
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub struct MenuProps {
    pub label: &'static str,
    pub options: Vec<String>,
    pub current: Option<usize>,
    /// What the menu shows while no option is current.
    #[prop_or_default]
    pub placeholder: String,
    #[prop_or_default]
    pub disabled: bool,
    pub choose: Callback<usize>,
}

#[component]
pub fn Menu(props: &MenuProps) -> Html {
    let select = use_node_ref();
    // Once the visitor has chosen, browsers ignore the options' `selected` attributes.
    use_effect({
        let (select, index) = (select.clone(), props.current.map_or(0, |index| index + 1));
        move || {
            if let Some(select) = select.cast::<HtmlSelectElement>() {
                select.set_selected_index(index as i32);
            }
        }
    });
    let onchange = props.choose.reform(|event: Event| {
        event.target_unchecked_into::<HtmlSelectElement>().selected_index() as usize - 1
    });
    html! {
        <select ref={select} aria-label={props.label} title={props.label} disabled={props.disabled} {onchange}>
            <option disabled=true hidden=true>{&props.placeholder}</option>
            for option in &props.options {
                <option>{option}</option>
            }
        </select>
    }
}

pub fn maximize_button(state: &State, send: &Sender, pane: Pane) -> Html {
    let button = match state.maximized == Some(pane) {
        true => icon_button(icons::RESTORE, "Show all panes", on(send, || Action::Maximize(None))),
        false => {
            let maximize = on(send, move || Action::Maximize(Some(pane)));
            icon_button(icons::MAXIMIZE, "Enlarge this pane", maximize)
        }
    };
    html! { <span class="wide-only">{button}</span> }
}

/// "1 error", "12,345 errors".
pub fn counted(count: usize, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", grouped(count))
}

pub fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// Prose in which `backticks` mark code.
pub fn prose(text: &str) -> Html {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => html! { {part} },
        _ => html! { <code>{part}</code> },
    };
    text.split('`').enumerate().map(part).collect()
}
