//! The alerts above the panes, and the status bar below them.

use yew::prelude::*;

use crate::examples::EXAMPLES;
use crate::model::{Command, Failure, Model};
use crate::panes::share::{SharePane, save_button};
use crate::widgets::{Sender, caution, icon_button, icons, link, on};

const UNSTORED: &str = "The browser's storage is full or blocked, so closing or reloading this \
    tab would lose work. Save it as a file or, to make room, remove documents under Recent.";

pub fn alerts(model: &Model, send: &Sender) -> Html {
    html! {
        <>
            if let Some(Failure { heading, message, is_total }) = &model.build.failure {
                <div class="alert" role="alert">
                    <p>
                        <strong>{*heading}</strong>{message.trim_end_matches('.')}
                        {if *is_total { ". Your input is safe." } else { ". Your input is safe, and is shown without passes." }}
                    </p>
                    <button onclick={on(send, || Command::Retry)}>{"Try again"}</button>
                </div>
            }
            if model.messages.is_unstored {
                {caution(UNSTORED, Some(save_button(send)), on(send, || Command::DismissUnstored))}
            }
            {model.messages.caution.as_deref().map(|text| caution(text, None, on(send, || Command::DismissCautions)))}
            if let Some(alert) = &model.messages.alert {
                <div class="alert" role="alert">
                    <p>{alert}</p>
                    {icon_button(icons::CROSS, "Dismiss", on(send, || Command::DismissAlert))}
                </div>
            }
        </>
    }
}

pub fn welcome(model: &Model) -> Option<Html> {
    (model.session.name == EXAMPLES[0].file).then(|| html! {
        <p class="welcome" data-testid="welcome">
            <b>{"See what each SPIR-V optimization pass does to a shader, and what it still costs."}</b>
            {" Drop or open yours: GLSL, HLSL, WGSL or SPIR-V."}
        </p>
    })
}

pub fn status_bar(share: &SharePane, model: &Model, send: &Sender) -> Html {
    let whole_page = share.whole_page(model);
    html! {
        <footer class="status">
            <span role="status" class="notice">{model.messages.notice.clone()}</span>
            if model.messages.has_new_release {
                {link("A new release is ready. Reload", on(send, || Command::Reload))}
            }
            <span class="spacer" />
            <span class="wide-only">{"Runs in your browser. Nothing is uploaded."}</span>
            <a class="embed-only" href={whole_page} target="_blank">{"Open in spvlab"}</a>
            <span>{format!("spvlab {}", model.version())}</span>
        </footer>
    }
}
