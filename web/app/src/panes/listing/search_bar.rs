//! The search bar.

use spvlab_protocol::SourcePlace;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::Action;
use super::search::Search;
use crate::model::{Direction, Model};
use crate::widgets::{Sender, grouped, icon_button, icons, link, note, on, typed, with};

pub fn search_bar(search: &Search, model: &Model, send: &Sender) -> Option<Html> {
    let field = match (search.line, &model.session.view.search) {
        (Some(SourcePlace { line, .. }), _) => {
            html! { <strong>{format!("From source line {line}")}</strong> }
        }
        (None, text) => {
            html! { <Field text={text.clone()?} summons={search.summons} send={send.clone()} /> }
        }
    };
    let found = search.found.as_ref();
    let count = found.map(|found| {
        let total = grouped(found.matches.insts.len() + found.matches.omitted);
        match search.current_match(model) {
            Some(index) => format!("{} of {total}", grouped(index + 1)),
            None if found.matches.insts.is_empty() => "None in this step".to_owned(),
            None => format!("{total} found"),
        }
    });
    let pass =
        |&index: &usize| link(model.pass_name(index), on(send, move || Action::SearchPass(index)));
    let next = |path, label, direction| {
        icon_button(path, label, on(send, move || Action::MoveMatch(direction)))
    };
    Some(html! {
        <div class="search" role="search">
            <div>
                {field}
                <span class="note" role="status">{count}</span>
                {next(icons::UP, "Previous match", Direction::Back)}
                {next(icons::DOWN, "Next match", Direction::Forward)}
                {icon_button(icons::CROSS, "Close the search", on(send, || Action::Search(None)))}
            </div>
            if let Some(found) = found.filter(|found| !found.passes.is_empty()) {
                <div class="in-passes">{note("In passes:")}{for found.passes.iter().map(pass)}</div>
            }
        </div>
    })
}

#[derive(PartialEq, Properties)]
struct FieldProps {
    text: String,
    summons: u32,
    send: Sender,
}

#[component]
fn Field(FieldProps { text, summons, send }: &FieldProps) -> Html {
    let field = use_node_ref();
    // A link or a lesson that opens with a search must not take the focus.
    use_effect_with((field.clone(), *summons), |(field, summons)| {
        if let Some(field) = field.cast::<HtmlInputElement>().filter(|_| *summons > 0) {
            _ = field.focus();
            field.select();
        }
    });
    let keys = send.filter_reform(|event: KeyboardEvent| match event.key().as_str() {
        "Enter" if event.shift_key() => Some(Action::MoveMatch(Direction::Back).into()),
        "Enter" => Some(Action::MoveMatch(Direction::Forward).into()),
        "Escape" => Some(Action::Search(None).into()),
        _ => None,
    });
    html! {
        <input
            ref={field}
            aria-label="Search instructions, reasons and passes"
            placeholder="An opcode, an id, a pass…"
            value={text.clone()}
            oninput={with(send, |event: InputEvent| Action::Search(Some(typed(&event))))}
            onkeydown={move |event| _ = keys.emit(event)}
        />
    }
}
