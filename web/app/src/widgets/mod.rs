//! Small parts that several panes use.

pub mod check_mark;
pub mod dialog;
pub mod hooks;
pub mod icons;
pub mod line;
pub mod pictures;
pub mod steps;
pub mod text_field;
pub mod verdicts;

use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use crate::model::{Area, Command, Model};
use crate::state::Action;

pub type Sender = Callback<Action>;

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

/// `www/files.ts` reads the chosen files, and knows their purpose by the id.
pub fn file_button(id: &'static str, label: Html) -> Html {
    html! { <label class="button">{label}<input type="file" {id} data-testid={id} multiple={id != "pin-file"} class="unseen" /></label> }
}

/// Opens a file of the site's `licenses` folder.
pub fn licence(name: &str) -> Html {
    html! { <a class="licence" href={format!("licenses/{name}.txt")} target="_blank">{"Licence"}</a> }
}

pub fn caution(text: &str, remedy: Option<Html>, dismiss: Callback<MouseEvent>) -> Html {
    html! {
        <div class="alert mild" role="alert">
            <p>{prose(text)}</p>
            {remedy}
            {icon_button(icons::CROSS, "Dismiss", dismiss)}
        </div>
    }
}

pub fn obstacle(text: &str) -> Html {
    html! { <p class="obstacle">{prose(text)}</p> }
}

pub fn checkbox(label: &str, checked: bool, onchange: Callback<Event>) -> Html {
    html! { <label class="check"><input type="checkbox" {checked} {onchange} />{label}</label> }
}

pub fn note(text: &str) -> Html {
    html! { <span class="note">{text}</span> }
}

/// The text of the field that an event comes from.
pub fn typed(event: &Event) -> String {
    event.target_unchecked_into::<HtmlInputElement>().value()
}

/// A listener that sends an action and ignores its event.
pub fn on<E: 'static, A: Into<Action>>(
    send: &Sender,
    action: impl Fn() -> A + 'static,
) -> Callback<E> {
    with(send, move |_| action())
}

/// A listener that makes an action of its event.
pub fn with<E: 'static, A: Into<Action>>(
    send: &Sender,
    action: impl Fn(E) -> A + 'static,
) -> Callback<E> {
    // Boxed, so that the rest is compiled once for each kind of event, and not for each listener.
    let action: Box<dyn Fn(E) -> Action> = Box::new(move |event| action(event).into());
    send.reform(action)
}

/// A listener whose click is not also one on the row that it is in.
pub fn on_own_click<A: Into<Action>>(
    send: &Sender,
    action: impl Fn() -> A + 'static,
) -> Callback<MouseEvent> {
    with(send, move |event: MouseEvent| {
        event.stop_propagation();
        action()
    })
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
pub fn segments<T: Clone + PartialEq + 'static>(
    label: &'static str,
    choices: &[(T, &'static str)],
    current: T,
    choose: Callback<T>,
) -> Html {
    html! {
        <div class="segments" role="group" aria-label={label}>
            for (value, text) in choices.iter().cloned() {
                <button aria-pressed={(value == current).to_string()} onclick={choose.reform(move |_| value.clone())}>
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
    #[prop_or_default]
    pub testid: Option<AttrValue>,
    pub choose: Callback<usize>,
}

#[component]
pub fn Menu(props: &MenuProps) -> Html {
    let select = use_node_ref();
    let first = usize::from(!props.placeholder.is_empty());
    // Once the visitor has chosen, browsers ignore the options' `selected` attributes.
    use_effect({
        let (select, index) = (select.clone(), props.current.map_or(0, |index| index + first));
        move || {
            if let Some(select) = select.cast::<HtmlSelectElement>() {
                select.set_selected_index(index as i32);
            }
        }
    });
    let onchange = props.choose.reform(move |event: Event| {
        event.target_unchecked_into::<HtmlSelectElement>().selected_index() as usize - first
    });
    html! {
        <select ref={select} aria-label={props.label} title={props.label} data-testid={&props.testid} disabled={props.disabled} {onchange}>
            if first > 0 { <option disabled=true hidden=true>{&props.placeholder}</option> }
            for option in &props.options {
                <option value={option.clone()}>{option}</option>
            }
        </select>
    }
}

pub fn maximize_button(model: &Model, send: &Sender, area: Area) -> Html {
    let button = match model.maximized == Some(area) {
        true => icon_button(icons::RESTORE, "Show all panes", on(send, || Command::Maximize(None))),
        false => {
            let maximize = on(send, move || Command::Maximize(Some(area)));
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

pub fn grouped(number: impl TryInto<u64>) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// Browsers round their clocks to a tenth of a millisecond.
pub fn duration(milliseconds: f64) -> String {
    match (milliseconds * 10.0).round() as u32 {
        0 => "<0.1 ms".to_owned(),
        tenths @ ..100 => format!("{}.{} ms", tenths / 10, tenths % 10),
        tenths => format!("{} ms", tenths / 10),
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
