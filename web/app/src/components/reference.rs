//! The reference of all passes, from which any can be added to the pipeline.

use spvlab_protocol::PassInfo;
use web_sys::{HtmlDialogElement, HtmlInputElement};
use yew::prelude::*;

use super::Sender;
use super::widgets::{counted, icon_button, icons, prose};
use crate::state::{Action, State};

pub fn reference(state: &State, send: &Sender) -> Option<Html> {
    let passes = state.catalog.as_ref().filter(|_| state.shows_reference)?.passes.clone();
    Some(html! { <Reference {passes} send={send.clone()} /> })
}

#[derive(PartialEq, Properties)]
struct ReferenceProps {
    passes: Vec<PassInfo>,
    send: Sender,
}

#[component]
fn Reference(ReferenceProps { passes, send }: &ReferenceProps) -> Html {
    let dialog = use_node_ref();
    let filter = use_state(String::new);
    use_effect_with(dialog.clone(), |dialog| {
        dialog.cast::<HtmlDialogElement>().map(|dialog| dialog.show_modal());
    });
    // Closing the dialog, and not just removing it, gives the focus back.
    let close = Callback::from({
        let dialog = dialog.clone();
        move |()| _ = dialog.cast::<HtmlDialogElement>().map(|dialog| dialog.close())
    });
    let add = Callback::from({
        let (close, send) = (close.clone(), send.clone());
        move |name| {
            close.emit(());
            send.emit(Action::AddPass(name));
        }
    });

    let wanted = filter.to_ascii_lowercase();
    let matches = |pass: &&PassInfo| {
        let mut texts = pass.names.iter().chain([&pass.summary, &pass.explanation]);
        texts.any(|text| text.to_ascii_lowercase().contains(wanted.trim()))
    };
    let oninput = move |event: InputEvent| {
        filter.set(event.target_unchecked_into::<HtmlInputElement>().value())
    };
    html! {
        <dialog ref={dialog} class="reference" aria-label="All passes" onclose={send.reform(|_| Action::ShowReference(false))}>
            <header>
                <h2>{"All passes"}</h2>
                <input aria-label="Search the passes" placeholder="Search" {oninput} />
                {icon_button(icons::CROSS, "Close", close.reform(|_| ()))}
            </header>
            <ul>
                for pass in passes.iter().filter(matches) {
                    <Entry key={pass.names[0].clone()} pass={pass.clone()} add={add.clone()} />
                }
            </ul>
        </dialog>
    }
}

#[derive(PartialEq, Properties)]
struct EntryProps {
    pass: PassInfo,
    add: Callback<String>,
}

#[component]
fn Entry(EntryProps { pass, add }: &EntryProps) -> Html {
    let (name, argument) = (&pass.names[0], use_node_ref());
    let onclick = add.reform({
        let (name, argument) = (name.clone(), argument.clone());
        move |_| match argument.cast::<HtmlInputElement>().map(|input| input.value()) {
            Some(argument) if !argument.trim().is_empty() => format!("{name}={}", argument.trim()),
            _ => name.clone(),
        }
    });
    html! {
        <li>
            <div class="heading">
                <h3>{name}</h3>
                <span class="spacer" />
                if let Some((form, _)) = &pass.argument {
                    <input ref={argument} aria-label={format!("Argument of {name}")} placeholder={form.clone()} />
                }
                <button aria-label={format!("Add {name}")} title="Run it after the selected step" {onclick}>{"Add"}</button>
            </div>
            <p><b>{prose(&pass.summary)}</b>{" "}{prose(&pass.explanation)}</p>
            if let Some((_, help)) = &pass.argument {
                <p>{"Argument: "}{prose(help)}</p>
            }
            <details>
                <summary>{counted(pass.rules.len(), "rule")}</summary>
                for (rule, reason) in &pass.rules {
                    <p><span class="badge">{rule}</span>{" "}{reason}</p>
                }
            </details>
        </li>
    }
}
