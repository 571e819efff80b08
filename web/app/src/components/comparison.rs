//! The Compare view's figures: the pinned work beside the visitor's.

use spvlab_protocol::{Aspect, Comparison, Finding, Parting, Pinned, Size, Step, Tab};
use yew::prelude::*;

use super::Sender;
use super::about::obstacle;
use super::verdicts::verdict_line;
use super::widgets::{button, file_button, grouped, link, on, prose};
use crate::state::{Action, Export, State, Verdict};

pub fn comparison(state: &State, send: &Sender) -> Html {
    let pin = if state.log().is_some() { "Pin this log" } else { "Pin this pipeline" };
    let body = match (&state.session.pinned, &state.comparison.figures) {
        (None, _) => html! {
            <p>{"Pin this pipeline, then change it, to see where the two part and how their outputs differ. Or compare with any other module: its ids need not match."}</p>
        },
        (Some(pinned), Some(Ok(figures))) => figures_view(state, send, pinned, figures),
        (_, Some(Err(why))) => obstacle(&format!("Could not compare: {why}.")),
        (_, None) => Html::default(),
    };
    html! {
        <div class="comparison">
            {body}
            <div class="actions">
                {button("", pin, on(send, || Action::Pin))}
                if state.log().is_some() {
                    {button("", "Run spvlab on its input", on(send, || Action::Export(Export::AdoptInput)))}
                }
                {file_button("pin-file", "Compare with a file…".into())}
                if state.session.pinned.is_some() {
                    {button("", "Unpin", on(send, || Action::Unpin))}
                }
            </div>
        </div>
    }
}

fn figures_view(state: &State, send: &Sender, pinned: &Pinned, figures: &Comparison) -> Html {
    let flags = |flags: &str| if flags.is_empty() { "no passes" } else { flags }.to_owned();
    let theirs = if pinned.source.is_some() { pinned.name.clone() } else { flags(&figures.flags) };
    let ours = match state.session.view.step {
        Step::Input => "the input".to_owned(),
        Step::Pass(index) => format!("after {}", state.pass_name(index)),
        Step::Output if let Some(toggles) = toggles(state, pinned) => {
            format!("the same, {toggles}")
        }
        Step::Output => flags(state.run.as_ref().map_or("", |run| &run.summary.flags)),
    };
    let row = |side: &str, what: String, size: Size| {
        html! {
            <tr>
                <th scope="row">{side}</th>
                <td><code title={what.clone()}>{what}</code></td>
                {for [size.instructions, size.bytes].map(|it| html! { <td>{grouped(it)}</td> })}
            </tr>
        }
    };
    let finding = state.pinned_behaviour();
    let words = finding.map_or("Checking behaviour…".into(), finding_words);
    html! {
        <>
            <table>
                <tr>{for ["Side", "Made by", "Instructions", "Bytes"].map(|it| html! { <th scope="col">{it}</th> })}</tr>
                {row("− Pinned", theirs, figures.pinned)}
                {row("+ Yours", ours, figures.current)}
            </table>
            <p data-testid="parting">
                {figures.parting.as_ref().map(|parting| parting_words(state, send, parting))}
                if figures.is_same { <b>{" The two modules are the same."}</b> }
                if let Some(versions) = &figures.versions { <b>{" "}{versions}</b> }
            </p>
            <div class="verdicts">
                {verdict_line(Aspect::Behaviour, finding.map_or(Verdict::Pending, Verdict::Found), words, None)}
            </div>
        </>
    }
}

fn finding_words(finding: &Finding) -> Html {
    html! {
        <>
            {prose(&finding.summary)}
            if let Some(inputs) = &finding.inputs {
                <details>
                    <summary>{prose("Inputs that show it, for `spvlab run --inputs`")}</summary>
                    <pre tabindex="0">{inputs}</pre>
                </details>
            }
        </>
    }
}

/// How the visitor's pipeline differs, if only in which passes are on.
fn toggles(state: &State, pinned: &Pinned) -> Option<String> {
    let (theirs, ours) = (&pinned.plan.passes, state.passes());
    let is_alike = pinned.plan.options == state.session.options
        && theirs.iter().map(|pass| &pass.name).eq(ours.iter().map(|pass| &pass.name));
    let toggled = ours.iter().zip(theirs).filter(|(our, their)| our.enabled != their.enabled);
    let words = toggled
        .map(|(our, _)| format!("{} {}", if our.enabled { "with" } else { "without" }, our.name));
    Some(Vec::from_iter(words).join(", ")).filter(|words| is_alike && !words.is_empty())
}

fn parting_words(state: &State, send: &Sender, parting: &Parting) -> Html {
    let start = match parting.agreed {
        Step::Pass(index) => format!("after `{}`,", state.pass_name(index)),
        _ => "at the start,".to_owned(),
    };
    let pass_link = |index| {
        let show = send.clone();
        let onclick = Callback::from(move |_| {
            show.emit(Action::ShowTab(Tab::Diff));
            show.emit(Action::SelectStep(Step::Pass(index)));
        });
        link(state.pass_name(index), onclick)
    };
    let theirs =
        parting.pinned.as_ref().map_or("changes nothing more".into(), |it| format!("runs `{it}`"));
    let (lead, end) = match parting.current {
        Some(index) if parting.pinned.as_deref() == Some(state.pass_name(index)) => {
            ("both run ".to_owned(), ", with different results.")
        }
        Some(_) => (format!("the pinned pipeline {theirs}, and yours runs "), "."),
        None => (format!("the pinned pipeline {theirs}, and yours changes nothing more"), "."),
    };
    html! { <>{prose(&format!("First difference: {start} {lead}"))}{parting.current.map(pass_link)}{end}</> }
}
