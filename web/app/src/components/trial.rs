//! The Run view: pictures, inputs to edit, and outputs before and after.

use spvlab_protocol::{Execution, Field, InputEdit, Output, Step, Value};
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::Sender;
use super::pictures::pictures;
use super::widgets::{counted, on, prose, typed};
use crate::shared::Shared;
use crate::state::{Action, State};

pub fn trial(state: &State, send: &Sender) -> Html {
    let view = &state.session.view;
    html! {
        <div class="trial" data-testid="run" role="group" aria-label="Run" tabindex="0">
            if let Some(execution) = &state.trial.execution {
                <Report
                    execution={execution.clone()}
                    is_pair={view.step != Step::Input}
                    is_edited={view.inputs.is_some()}
                    complaint={state.trial.complaint.clone()}
                    send={send.clone()}
                />
            } else if state.is_checking() {
                <p class="note">{"Running…"}</p>
            }
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct ReportProps {
    execution: Shared<Execution>,
    /// The input has no before and after.
    is_pair: bool,
    is_edited: bool,
    complaint: Option<String>,
    send: Sender,
}

#[component]
fn Report(props: &ReportProps) -> Html {
    let ReportProps { execution, is_pair, send, .. } = props;
    html! {
        <>
            if let Some((name, stage)) = &execution.entry_point {
                <p class="note">{"This runs the "}{stage}{" entry point "}<code>{name}</code>{". The inputs as JSON can name another."}</p>
            }
            {pictures(execution, *is_pair)}
            <section aria-label="Inputs">
                <header>
                    <h3>{"Inputs"}</h3>
                    <span class="spacer" />
                    if props.is_edited {
                        <button class="quiet" onclick={on(send, || Action::ResetInputs)}>{"Reset"}</button>
                    }
                    <button class="quiet" onclick={on(send, || Action::EditInputs(InputEdit::Shuffle))}>{"Generate others"}</button>
                </header>
                <Inputs execution={execution.clone()} send={send.clone()} />
                if let Some(complaint) = &props.complaint {
                    <p class="complaint" role="alert">{prose(complaint)}</p>
                }
            </section>
            <section aria-label="Outputs">
                <header><h3>{"Outputs"}</h3></header>
                {outputs(execution, *is_pair)}
            </section>
        </>
    }
}

#[derive(PartialEq, Properties)]
struct InputsProps {
    execution: Shared<Execution>,
    send: Sender,
}

#[component]
fn Inputs(InputsProps { execution, send }: &InputsProps) -> Html {
    let edit_json = send.reform(|event: Event| {
        Action::EditInputs(InputEdit::Json(
            event.target_unchecked_into::<HtmlTextAreaElement>().value(),
        ))
    });
    html! {
        <>
            <div class="fields">
                for (index, field) in execution.fields.iter().enumerate() {
                    <InputField {index} field={field.clone()} send={send.clone()} />
                }
            </div>
            if execution.fields.is_empty() {
                <p class="note">{"The run read no inputs."}</p>
            }
            {omitted(execution.omitted[0], "more input")}
            <details>
                <summary>{"As JSON, with the entry point and workgroups"}</summary>
                <textarea aria-label="Inputs as JSON" rows="5" spellcheck="false" value={execution.inputs.clone()} onchange={edit_json} />
            </details>
        </>
    }
}

#[derive(PartialEq, Properties)]
struct InputFieldProps {
    index: usize,
    field: Field,
    send: Sender,
}

/// A component, so that the answer to one field's edit leaves the typing in another alone.
#[component]
fn InputField(&InputFieldProps { index, ref field, ref send }: &InputFieldProps) -> Html {
    let onchange =
        send.reform(move |event: Event| Action::EditInputs(InputEdit::Field(index, typed(&event))));
    html! {
        <label><span>{&field.label}</span><input spellcheck="false" value={field.text.clone()} {onchange} /></label>
    }
}

fn outputs(execution: &Execution, is_pair: bool) -> Html {
    let [before, after] = &execution.endings;
    html! {
        <>
            <table>
                if is_pair {
                    <thead><tr><td /><th scope="col">{"Before"}</th><th scope="col">{"After"}</th></tr></thead>
                }
                <tbody>
                    <tr class="ending"><th scope="row">{"run"}</th><td>{before}</td> if is_pair { <td>{after}</td> }</tr>
                    {for execution.outputs.iter().map(|output| output_row(output, is_pair))}
                </tbody>
            </table>
            {omitted(execution.omitted[1], "more row")}
        </>
    }
}

fn output_row(output: &Output, is_pair: bool) -> Html {
    let cell = |tag: &'static str, text: fn(&Value) -> &String| {
        html! {
            <td>
                for value in &output.values {
                    <@{if value.differs { tag } else { "span" }}>{text(value)}</@>{" "}
                }
            </td>
        }
    };
    let differs = output.values.iter().any(|value| value.differs);
    html! {
        <tr class={classes!(differs.then_some("differs"))}>
            <th scope="row">{&output.label}</th>
            {cell("del", |value| &value.before)}
            if is_pair { {cell("ins", |value| &value.after)} }
        </tr>
    }
}

fn omitted(count: usize, noun: &str) -> Html {
    html! { if count > 0 { <p class="note">{format!("{} not shown.", counted(count, noun))}</p> } }
}
