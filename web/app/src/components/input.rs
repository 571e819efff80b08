//! The pane around the editor, which `www/editor.ts` mounts.

use spvlab_protocol::Diagnostic;
use yew::prelude::*;

use super::Sender;
use super::widgets::{counted, maximize_button, on, prose};
use crate::state::{Action, Pane, State};

pub fn input(state: &State, send: &Sender) -> Html {
    let errors = state.marks();
    html! {
        <section class="pane input" aria-label="Input">
            <header>
                <h2>{"Input"}</h2>
                <span class="file-name">{&state.session.name}</span>
                <span class="spacer" />
                <span role="status">
                    if !errors.is_empty() {
                        <span class="badge bad">{counted(errors.len(), "error")}</span>
                    }
                </span>
                {maximize_button(state, send, Pane::Input)}
            </header>
            <div id="editor" />
            if !errors.is_empty() {
                <ul class="errors" aria-label="Errors">
                    {for errors.iter().map(|error| error_row(error, send))}
                </ul>
            }
        </section>
    }
}

fn error_row(error: &Diagnostic, send: &Sender) -> Html {
    let &Diagnostic { line, column, .. } = error;
    html! {
        <li>
            <button onclick={on(send, move || Action::GoToSource { line, column })}>
                <span class="place">{format!("{line}:{column}")}</span>
                <span>{prose(&error.message)}</span>
            </button>
        </li>
    }
}
