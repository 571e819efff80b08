//! A labelled box of text, which tells of each key.

use yew::prelude::*;

use super::{Sender, typed};
use crate::state::Action;

#[derive(Clone, Copy, PartialEq)]
pub struct Field {
    pub label: &'static str,
    /// With 1, Enter starts no new line.
    pub rows: u8,
    pub example: &'static str,
}

pub fn text_field(field: Field, text: &str, send: &Sender, edit: fn(String) -> Action) -> Html {
    html! { <TextField {field} text={text.to_owned()} send={send.clone()} edit={Edit(edit)} /> }
}

/// A field's label says what it edits, so this has no say in whether it is drawn again.
#[derive(Clone, Copy)]
struct Edit(fn(String) -> Action);

impl PartialEq for Edit {
    fn eq(&self, _: &Edit) -> bool {
        true
    }
}

#[derive(PartialEq, Properties)]
struct TextFieldProps {
    field: Field,
    text: String,
    send: Sender,
    edit: Edit,
}

/// It is a component, so that an answer which comes between two keys leaves the text alone.
#[component]
fn TextField(TextFieldProps { field, text, send, edit: Edit(edit) }: &TextFieldProps) -> Html {
    let edit = *edit;
    let oninput = send.reform(move |event: InputEvent| edit(typed(&event)));
    html! {
        <label class="text-field">
            <span>{field.label}</span>
            if field.rows == 1 {
                <input value={text.clone()} placeholder={field.example} maxlength="200" {oninput} />
            } else {
                <textarea rows={field.rows.to_string()} value={text.clone()} placeholder={field.example} maxlength="20000" spellcheck="false" autocapitalize="off" {oninput} />
            }
        </label>
    }
}
