//! The alerts above the panes, and the status bar below them.

use yew::prelude::*;

use super::Sender;
use super::widgets::{button, grouped, icon_button, icons, link, on};
use crate::state::{Action, CHAT_CHARACTERS, Failure, Sharing, State};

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
            {state.caution.as_deref().map(|text| caution(send, text, None))}
            if let Some(length) = state.share.long_link {
                {caution(send, &too_long(length), Some(button("", "Save session", on(send, || Action::Share(Sharing::File)))))}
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

fn caution(send: &Sender, text: &str, remedy: Option<Html>) -> Html {
    html! {
        <div class="alert mild" role="status">
            <p>{text}</p>
            {remedy}
            {icon_button(icons::CROSS, "Dismiss", on(send, || Action::DismissCaution))}
        </div>
    }
}

fn too_long(length: usize) -> String {
    format!(
        "This link has {} characters. Chats may cut it at {}, and issue trackers at about 65,000. \
        A saved session opens here just as the link does.",
        grouped(length),
        grouped(CHAT_CHARACTERS),
    )
}

fn way_back(name: &str) -> String {
    format!("Back to your work{}{name}", if name.is_empty() { "" } else { " on " })
}

pub fn status_bar(state: &State, send: &Sender) -> Html {
    let whole_page = format!("{}{}", state.share.address, state.share.location);
    html! {
        <footer class="status">
            <span role="status" class="notice">{state.notice.clone()}</span>
            if let Some(replaced) = state.aside.next() {
                {link(&way_back(&replaced.name), on(send, || Action::RestoreReplaced))}
            }
            if state.has_new_release {
                {link("A new release is ready. Reload", on(send, || Action::Reload))}
            }
            <span class="spacer" />
            <span class="wide-only">{"Runs in your browser. Nothing is uploaded."}</span>
            <a class="embed-only" href={whole_page} target="_blank">{"Open in spvlab"}</a>
            <span>{format!("spvlab {}", state.version())}</span>
        </footer>
    }
}
