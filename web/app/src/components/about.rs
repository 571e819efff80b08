//! The words above the listing: what the selected step is, and what the checks say of it.

use spvlab_protocol::{Step, Tab};
use yew::prelude::*;

use super::Sender;
use super::size_bars::size_bars;
use super::verdicts::findings;
use super::widgets::{counted, grouped, link, on, prose};
use crate::state::{Action, Export, Run, State};

pub fn about(state: &State, send: &Sender) -> Html {
    if let Some(reduction) = state.replayed() {
        return super::reduction::about(reduction);
    }
    let Some(run) = &state.run else {
        return html! { if state.is_stale() { <p>{"A result appears here once the input is a module."}</p> } };
    };
    let view = &state.session.view;
    if view.tab == Tab::Compare {
        return super::comparison::comparison(state, send);
    }
    let (title, text) = words(state, run);
    html! {
        <>
            <h2>{title}</h2>
            <p>{text}</p>
            if let Some(log) = state.log().filter(|_| !matches!(view.step, Step::Pass(_))) {
                <p>
                    {"Imported from a log: these passes are another optimizer's, and the diffs and checks are spvlab's. "}
                    {link("Run spvlab on its input", on(send, || Action::Export(Export::AdoptInput)))}
                </p>
                {log.warning.as_deref().map(obstacle)}
            }
            if view.step == Step::Output && view.tab == Tab::Diff {
                {size_bars(run, send)}
            }
            {findings(state, send)}
            {run.summary.obstacle.as_ref().map(|why| obstacle(&format!("The passes cannot run on this module: {why}.")))}
        </>
    }
}

pub fn obstacle(text: &str) -> Html {
    html! { <p class="obstacle">{prose(text)}</p> }
}

fn words<'a>(state: &'a State, run: &Run) -> (&'a str, Html) {
    let view = &state.session.view;
    let (input, output) = (run.summary.input, run.summary.output);
    let (count, bytes) = (counted(input.instructions, "instruction"), counted(input.bytes, "byte"));
    match view.step {
        Step::Input => ("Input", format!("The module before any pass: {count} in {bytes}.").into()),
        Step::Pass(index) if let Some(pass) = state.passes().get(index) => {
            let info = state.catalog.as_ref().and_then(|catalog| catalog.pass(&pass.name));
            let text = match (run.summary.why_skipped(index), info) {
                _ if state.log().is_some() => "An imported pass. Its log gives no reasons.".into(),
                (Some(why), _) => prose(&format!("This pass is skipped: {why}")),
                (None, Some(info)) => {
                    html! { <><b>{prose(&info.summary)}</b>{" "}{prose(&info.explanation)}</> }
                }
                (None, None) => Html::default(),
            };
            (&pass.name, text)
        }
        _ => {
            let (new_count, new_bytes) = (grouped(output.instructions), grouped(output.bytes));
            let text = format!(
                "All passes together turn {count} into {new_count}, and {bytes} into {new_bytes}."
            );
            let is_diff = matches!(view.tab, Tab::Diff | Tab::Run);
            (if is_diff { "Input against output" } else { "Output" }, text.into())
        }
    }
}
