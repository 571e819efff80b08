//! The alerts above the panes, and the status bar below them.

use yew::prelude::*;

use super::Sender;
use super::widgets::{icon_button, icons, on};
use crate::state::{Action, Failure, State};

pub fn alerts(state: &State, send: &Sender) -> Html {
    html! {
        <>
            if let Some(Failure { message, is_total }) = &state.failure {
                <div class="alert" role="alert">
                    <p>
                        <strong>{"The engine failed: "}</strong>{message.trim_end_matches('.')}
                        {if *is_total { ". Your input is safe." } else { ". Your input is safe, and is shown without passes." }}
                    </p>
                    <button onclick={on(send, || Action::Retry)}>{"Try again"}</button>
                </div>
            }
            if let Some(alert) = &state.alert {
                <div class="alert" role="alert">
                    <p>{alert}</p>
                    {icon_button(icons::CROSS, "Dismiss", on(send, || Action::DismissAlert))}
                </div>
            }
        </>
    }
}

pub fn status_bar(state: &State, send: &Sender) -> Html {
    let version = state.catalog.as_ref().map_or("", |catalog| &catalog.version);
    html! {
        <footer class="status">
            <span role="status" class="notice">{state.notice.clone()}</span>
            if let Some(replaced) = &state.replaced {
                <button class="link" onclick={on(send, || Action::RestoreReplaced)}>
                    {format!("Back to your work on {}", replaced.name)}
                </button>
            }
            <span class="spacer" />
            <span class="wide-only">{"Runs in your browser. Nothing is uploaded."}</span>
            <span>{format!("spvlab {version}")}</span>
        </footer>
    }
}
