//! The pane around the editor, which `www/editor.ts` mounts.

use spvlab_protocol::{Diagnostic, Language, STAGES};
use yew::prelude::*;

use super::Sender;
use super::widgets::{Menu, button, counted, maximize_button, note, on, prose};
use crate::state::{Action, Pane, State};

pub fn input(state: &State, send: &Sender) -> Html {
    let errors = state.marks();
    html! {
        <section class="pane input" aria-label="Input">
            <header>
                <h2>{"Input"}</h2>
                <span class="file-name">{&state.session.name}</span>
                <span class="spacer" />
                {state.source.compiler.as_deref().map(note)}
                if state.session.language == Some(Language::Glsl) {
                    <Menu
                        label="Stage"
                        placeholder="Stage"
                        options={STAGES.map(|(stage, _)| stage.to_owned()).to_vec()}
                        current={STAGES.iter().position(|(stage, _)| state.session.stage.as_deref() == Some(stage))}
                        choose={send.reform(|index: usize| Action::SetStage(STAGES[index].0))}
                    />
                }
                <span role="status">
                    if !errors.is_empty() {
                        <span class="badge bad">{counted(errors.len(), "error")}</span>
                    }
                </span>
                {maximize_button(state, send, Pane::Input)}
            </header>
            <div class="question" role="status">
                if state.needs_stage() {
                    <p>{"Which stage is this GLSL for?"}</p>
                    {for STAGES.map(|(stage, _)| button("", stage, on(send, move || Action::SetStage(stage))))}
                }
            </div>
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
