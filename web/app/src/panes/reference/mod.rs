//! The reference of all passes, from which any can be added to the pipeline.

mod theirs;

use spvlab_protocol::query::GetReference;
use spvlab_protocol::{Engine, PassChoice, PassExample, PassInfo, PassReference};
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, HtmlInputElement};
use yew::prelude::*;

use super::{Pane, passes};
use crate::examples::pass_example;
use crate::model::Model;
use crate::ports::Origin;
use crate::shared::Shared;
use crate::widgets::dialog::Modal;
use crate::widgets::{Sender, button, counted, on, prose, typed, with};

#[derive(Debug)]
pub enum Action {
    /// Lists the passes that have this in their words. A flag stands for its own pass alone.
    Open(String),
    Close,
    OpenExample(PassExample),
}

#[derive(Default)]
pub struct ReferencePane {
    /// Present while it is open.
    filter: Option<String>,
    pub references: Option<Shared<Vec<PassReference>>>,
}

impl ReferencePane {
    pub fn update(&mut self, action: Action, model: &mut Model) {
        match action {
            Action::Open(filter) => self.filter = Some(filter),
            Action::Close => self.filter = None,
            Action::OpenExample(example) => {
                model.start_work(pass_example(&example), Origin::Example)
            }
        }
    }
}

impl Pane for ReferencePane {
    fn fetch(&mut self, model: &mut Model) {
        model.refresh(&mut self.references, self.filter.as_ref().map(|_| GetReference {}));
    }

    fn view(&self, model: &Model, send: &Sender) -> Html {
        let Some((filter, catalog)) = self.filter.as_ref().zip(model.catalog.as_ref()) else {
            return Html::default();
        };
        let wanted = filter.trim().to_ascii_lowercase();
        let flagged = wanted.strip_prefix("--").and_then(|name| catalog.pass(name));
        let matches = |(_, pass): &(usize, &PassInfo)| {
            let mut texts = pass.names.iter().chain([&pass.summary, &pass.explanation]);
            let has_it =
                |text: &String| text.to_ascii_lowercase().contains(wanted.trim_start_matches('-'));
            flagged.map_or_else(|| texts.any(has_it), |flagged| flagged.names == pass.names)
        };
        let entry = |(index, pass): (usize, &PassInfo)| {
            let reference = self.references.as_ref().map(|all| all[index].clone());
            html! { <Entry key={index} pass={pass.clone()} {reference} is_alone={flagged.is_some()} send={send.clone()} /> }
        };
        let oninput = with(send, |event: InputEvent| Action::Open(typed(&event)));
        let tools = html! { <input aria-label="Search the passes" placeholder="Search" value={filter.clone()} {oninput} /> };
        let theirs = theirs::spirv_opt_passes(catalog, wanted.trim_start_matches('-'), send);
        let are_theirs_first = model.engine() == Engine::SpirvOpt;
        html! {
            <Modal title="All passes" {tools} onclose={on(send, || Action::Close)}>
                {theirs.clone().filter(|_| are_theirs_first).unwrap_or_default()}
                <ul class="reference">{for catalog.passes.iter().enumerate().filter(matches).map(entry)}</ul>
                {theirs.filter(|_| !are_theirs_first).unwrap_or_default()}
            </Modal>
        }
    }
}

#[derive(PartialEq, Properties)]
struct EntryProps {
    pass: PassInfo,
    /// It comes later than the rest.
    reference: Option<PassReference>,
    is_alone: bool,
    send: Sender,
}

#[component]
fn Entry(EntryProps { pass, reference, is_alone, send }: &EntryProps) -> Html {
    let (name, argument) = (&pass.names[0], use_node_ref());
    let onclick = with(send, {
        let (name, argument) = (name.clone(), argument.clone());
        move |_| {
            let argument = argument.cast::<HtmlInputElement>().map(|input| input.value());
            passes::Action::Add(PassChoice::spelled(&name, &argument.unwrap_or_default()))
        }
    });
    html! {
        <li>
            <div class="heading">
                <h3>{name}</h3>
                <span class="spacer" />
                if let Some((form, _)) = &pass.argument {
                    <input ref={argument} aria-label={format!("Argument of {name}")} placeholder={form.clone()} onkeydown={add_on_enter} />
                }
                <button class="closes" aria-label={format!("Add {name}")} title="Run it after the selected step" {onclick}>{"Add"}</button>
            </div>
            <p><b>{prose(&pass.summary)}</b>{" "}{prose(&pass.explanation)}</p>
            if let Some((_, help)) = &pass.argument {
                <p>{"Argument: "}{prose(help)}</p>
            }
            <details class="example" open={*is_alone}>
                <summary>{"Example"}</summary>
                {reference.as_ref().and_then(|it| it.example.as_ref()).map(|it| before_and_after(it, send))}
            </details>
            <details>
                <summary>{reference.as_ref().map_or("Rules".into(), |it| counted(it.rules.len(), "rule"))}</summary>
                for (rule, reason) in reference.iter().flat_map(|it| &it.rules) {
                    <p><span class="badge">{rule}</span>{" "}{prose(reason)}</p>
                }
            </details>
        </li>
    }
}

/// Enter in an argument presses the button beside it.
fn add_on_enter(event: KeyboardEvent) {
    let row = event.target_unchecked_into::<HtmlElement>().parent_element();
    let button = row.and_then(|row| row.query_selector("button").ok()?);
    if let Some(button) = button.filter(|_| event.key() == "Enter") {
        // The key would go on to press the button that gets the focus back.
        event.prevent_default();
        button.unchecked_into::<HtmlElement>().click();
    }
}

fn before_and_after(example: &PassExample, send: &Sender) -> Html {
    let side = |title: &str, lines: &str| {
        html! { <figure><figcaption>{title}</figcaption><pre tabindex="0">{lines}</pre></figure> }
    };
    let opened = example.clone();
    html! {
        <>
            <div>{side("Before", &example.before)}{side("After", &example.after)}</div>
            {button("closes", "Open this example", on(send, move || Action::OpenExample(opened.clone())))}
        </>
    }
}
