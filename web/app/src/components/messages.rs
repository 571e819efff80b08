//! The alerts above the panes, and the status bar below them.

use yew::prelude::*;

use super::Sender;
use super::widgets::{button, grouped, icon_button, icons, link, on, prose};
use crate::state::{Action, CHAT_CHARACTERS, Failure, Sharing, State};

const UNSTORED: &str = "The browser's storage is full or blocked, so closing or reloading this \
    tab would lose work. Save it as a file or, to make room, remove documents under Recent.";

pub fn alerts(state: &State, send: &Sender) -> Html {
    let save_session =
        || Some(button("", "Save session", on(send, || Action::Share(Sharing::File))));
    let dismiss = || on(send, || Action::DismissCaution);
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
            if state.is_unstored {
                {caution(UNSTORED, save_session(), on(send, || Action::DismissUnstored))}
            }
            {state.download_warning().map(|text| caution(&text, None, dismiss()))}
            {state.caution.as_deref().map(|text| caution(text, None, dismiss()))}
            if let Some(length) = state.share.long_link {
                {caution(&too_long(length), save_session(), dismiss())}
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

fn caution(text: &str, remedy: Option<Html>, dismiss: Callback<MouseEvent>) -> Html {
    html! {
        <div class="alert mild" role="alert">
            <p>{prose(text)}</p>
            {remedy}
            {icon_button(icons::CROSS, "Dismiss", dismiss)}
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

pub fn status_bar(state: &State, send: &Sender) -> Html {
    let whole_page = format!("{}{}", state.share.address, state.share.location);
    html! {
        <footer class="status">
            <span role="status" class="notice">{state.notice.clone()}</span>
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
