//! The Run view: pictures, inputs to edit, and outputs before and after.

use spvlab_protocol::{
    Aspect, Execution, Field, InputEdit, Output, Pictures, SLIDER_END, Step, Value,
};
use web_sys::HtmlElement;
use yew::prelude::*;

use super::scene::scene;
use super::{Action, ExecutionPane};
use crate::model::Model;
use crate::panes::{listing, player};
use crate::shared::Shared;
use crate::widgets::pictures::pictures;
use crate::widgets::{Sender, button, on, prose, typed, with};

pub fn execution(pane: &ExecutionPane, model: &Model, send: &Sender) -> Html {
    let view = &model.session.view;
    let class = classes!("execution", pane.is_outdated.then_some("outdated"));
    html! {
        <div {class} data-testid="run" role="group" aria-label="Run" tabindex="0">
            {listing::rewrite_stepper(model, send).unwrap_or_default()}
            if let Some(execution) = &pane.execution {
                <Report
                    execution={execution.clone()}
                    pictures={pane.pictures.clone()}
                    is_different={model.check_state(view.step, Aspect::Behaviour).is_different() && model.shown_rewrite().is_none()}
                    slide={pane.slide.clone()}
                    is_pair={view.step != Step::Input}
                    is_edited={view.inputs.is_some()}
                    can_restore={pane.dropped.is_some() && view.inputs.is_none()}
                    search={pane.search.clone()}
                    refusal={pane.refusal.clone()}
                    send={send.clone()}
                />
            } else if model.is_checking() {
                <p class="note">{"Running…"}</p>
            }
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct ReportProps {
    execution: Shared<Execution>,
    pictures: Option<Shared<Pictures>>,
    /// By the step's check.
    is_different: bool,
    /// The last edit, if it moved a slider.
    slide: Option<InputEdit>,
    /// The input has no before and after.
    is_pair: bool,
    is_edited: bool,
    can_restore: bool,
    search: String,
    /// The last edit and what is wrong with it, if it was refused.
    refusal: Option<(InputEdit, String)>,
    send: Sender,
}

#[component]
fn Report(props: &ReportProps) -> Html {
    let ReportProps { execution, is_pair, search, refusal, send, .. } = props;
    let text_box = |label: &str, text: &str, hint: &str, edit: Edit, refused: Option<&String>| {
        let (label, hint, send) = (label.to_owned(), hint.to_owned(), send.clone());
        let text = refused.map_or(text, String::as_str).to_owned();
        let complaint = refused.and(refusal.as_ref()).map(|it| it.1.clone());
        html! { <TextBox {label} {text} {hint} {edit} {complaint} {send} /> }
    };
    let field = |field @ Field { heading, label, text, hint, target, .. }: &Field| {
        let refused = match refusal {
            Some((InputEdit::Field { target: its, text }, _)) if its == target => Some(text),
            _ => None,
        };
        html! {
            <>
                if !heading.is_empty() { <h4>{heading}</h4> }
                {text_box(label, text, hint, Edit::Field(target.clone()), refused)}
                {controls(field, props.slide.as_ref(), send)}
            </>
        }
    };
    let refused_json = match refusal {
        Some((InputEdit::Json(text), _)) => Some(text),
        _ => None,
    };
    let notes = |is_empty: bool, is_cut: bool| {
        let note = match (is_empty, is_cut) {
            (_, true) => "Not all are shown. Find a name to see more, such as `x[500]`.",
            (true, _) if search.is_empty() => "None.",
            (true, _) => "None has that name.",
            _ => return Html::default(),
        };
        html! { <p class="note">{prose(note)}</p> }
    };
    html! {
        <>
            if let Some((name, stage)) = &execution.entry_point {
                <p class="note">{"This runs the "}{stage}{" entry point "}<code>{name}</code>{". The inputs as JSON can name another."}</p>
            }
            if let Some(drawn) = &execution.pictures {
                <section aria-label="Pictures" onclick={with(send, |event| player::Action::DebugPixel(player::pixel_at(&event)))}>
                    if let Err(cause) = drawn {
                        <p class="note">{format!("No picture: {cause}.")}</p>
                    } else if let Some(drawn) = &props.pictures {
                        {pictures(drawn, ["Before", if *is_pair { "After" } else { "Input" }], *is_pair, props.is_different)}
                    }
                    {scene(execution.scene.as_ref(), send)}
                    <p class="note">{"Click a pixel to step through it. The tables are of one quad of fragments, with stage inputs and texels of its own."}</p>
                </section>
            }
            <section aria-label="Inputs">
                <header>
                    <h3>{"Inputs"}</h3>
                    {text_box("Find inputs and outputs", search, "Find a name", Edit::Search, None)}
                    if !execution.specialization.is_empty() {
                        {button("quiet", "Specialize", on(send, || Action::Specialize))}
                    }
                    if props.can_restore {
                        {button("quiet", "Back to yours", on(send, || Action::Restore))}
                    }
                    if props.is_edited {
                        {button("quiet", "Reset", on(send, || Action::Reset))}
                    }
                    {button("quiet", "Generate others", on(send, || Action::Edit(InputEdit::Shuffle)))}
                </header>
                <div class="fields">{for execution.fields.iter().map(field)}</div>
                {notes(execution.fields.is_empty(), execution.is_cut[0])}
                <details>
                    <summary>{"As JSON, with the entry point and workgroups"}</summary>
                    {text_box("Inputs as JSON", &execution.inputs, "", Edit::Json, refused_json)}
                </details>
            </section>
            <section aria-label="Outputs">
                <header><h3>{"Outputs"}</h3></header>
                {outputs(execution, *is_pair)}
                {notes(execution.outputs.is_empty(), execution.is_cut[1])}
            </section>
        </>
    }
}

/// A slider for each float of a field, or a checkbox for its bool. Tab goes from one text to the next.
fn controls(field: &Field, slide: Option<&InputEdit>, send: &Sender) -> Html {
    let slider = |(component, &position): (usize, &u16)| {
        let position = match slide {
            Some(InputEdit::Slide { target, component: its, position })
                if (target, *its) == (&field.target, component) =>
            {
                *position
            }
            _ => position,
        };
        let target = field.target.clone();
        let oninput = with(send, move |event: InputEvent| {
            let position = typed(&event).parse().unwrap_or(position);
            Action::Edit(InputEdit::Slide { target: target.clone(), component, position })
        });
        let label = format!("{}, slider {}", field.label, component + 1);
        let value = field.text.split(' ').nth(component).map(str::to_owned);
        html! {
            <input type="range" tabindex="-1" max={SLIDER_END.to_string()} value={position.to_string()} aria-label={label} aria-valuetext={value} {oninput} />
        }
    };
    let control = if field.label.ends_with(": bool") && !field.text.is_empty() {
        let (target, checked) = (field.target.clone(), field.text == "true");
        let onchange = on(send, move || {
            Action::Edit(InputEdit::Field { target: target.clone(), text: (!checked).to_string() })
        });
        html! { <input type="checkbox" tabindex="-1" {checked} aria-label={format!("{}, switch", field.label)} {onchange} /> }
    } else if field.sliders.is_empty() {
        return Html::default();
    } else {
        field.sliders.iter().enumerate().map(slider).collect()
    };
    html! { <div class="sliders">{control}</div> }
}

/// What a text is for.
#[derive(Clone, PartialEq)]
enum Edit {
    /// With its target.
    Field(String),
    Json,
    Search,
}

#[derive(PartialEq, Properties)]
struct TextBoxProps {
    label: String,
    text: String,
    hint: String,
    edit: Edit,
    complaint: Option<String>,
    send: Sender,
}

/// A component, so that the answer to one field's edit leaves the typing in another alone.
#[component]
fn TextBox(TextBoxProps { label, text, hint, edit, complaint, send }: &TextBoxProps) -> Html {
    let (is_field, is_json) = (matches!(edit, Edit::Field(_)), *edit == Edit::Json);
    let rows = if is_json { 5 } else { text.split('\n').count().min(16) };
    let edit = edit.clone();
    let onchange = with(send, move |event: Event| match (edit.clone(), typed(&event)) {
        (Edit::Field(target), text) => Action::Edit(InputEdit::Field { target, text }),
        (Edit::Json, text) => Action::Edit(InputEdit::Json(text)),
        (Edit::Search, text) => Action::FindFields(text),
    });
    // A text area reports a change only when it is left.
    let onkeydown = move |event: KeyboardEvent| {
        if event.key() == "Enter" && !event.shift_key() && !is_json {
            event.prevent_default();
            let area = event.target_unchecked_into::<HtmlElement>();
            _ = area.blur().and(area.focus());
        }
    };
    html! {
        <>
            <label>
                if is_field { <span>{label}</span> }
                <textarea
                    aria-label={label.clone()}
                    rows={rows.to_string()}
                    spellcheck="false"
                    value={text.clone()}
                    placeholder={hint.clone()}
                    aria-invalid={complaint.as_ref().map(|_| "true")}
                    {onchange}
                    {onkeydown}
                />
            </label>
            if let Some(complaint) = complaint {
                <p class="complaint" role="alert">{prose(complaint)}</p>
            }
        </>
    }
}

fn outputs(execution: &Execution, is_pair: bool) -> Html {
    let [before, after] = &execution.endings;
    html! {
        <table>
            if is_pair {
                <thead><tr><td /><th scope="col">{"Before"}</th><th scope="col">{"After"}</th></tr></thead>
            }
            <tbody>
                <tr class="ending"><th scope="row">{"run"}</th><td>{before}</td> if is_pair { <td>{after}</td> }</tr>
                {for execution.outputs.iter().map(|output| output_row(output, is_pair))}
            </tbody>
        </table>
    }
}

fn output_row(output: &Output, is_pair: bool) -> Html {
    let cell = |tag: &'static str, text: fn(&Value) -> &String| {
        let value = |(value, count): (&Value, usize)| {
            let ends_column = count.is_multiple_of(output.rows) && count < output.values.len();
            let gap = if ends_column { ",\n" } else { " " };
            html! { <><@{if value.differs { tag } else { "span" }}>{text(value)}</@>{gap}</> }
        };
        html! { <td>{for output.values.iter().zip(1..).map(value)}</td> }
    };
    let differs = output.values.iter().any(|value| value.differs);
    html! {
        <>
            if !output.heading.is_empty() {
                <tr><th colspan="3" class="heading">{&output.heading}</th></tr>
            }
            <tr class={classes!(differs.then_some("differs"))}>
                <th scope="row">{&output.label}</th>
                {cell("del", |value| &value.before)}
                if is_pair { {cell("ins", |value| &value.after)} }
            </tr>
        </>
    }
}
