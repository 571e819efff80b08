//! The Compare view's figures: the pinned work beside the visitor's.

use spvlab_protocol::{
    Aspect, Comparison, Engine, Finding, ModuleSize, Parting, Pictures, Pinned, Step, Tab,
};
use yew::prelude::*;

use super::{Action, ComparePane, behaviour};
use crate::model::{CheckState, Command, Model};
use crate::panes::cost::{change, cost_table};
use crate::panes::download;
use crate::queries::Answer;
use crate::widgets::pictures::pictures;
use crate::widgets::verdicts::verdict_line;
use crate::widgets::{Sender, button, duration, file_button, grouped, link, obstacle, on, prose};

pub fn comparison(pane: &ComparePane, model: &Model, send: &Sender) -> Html {
    let pin = if model.log().is_some() { "Pin this log" } else { "Pin this pipeline" };
    let body = match (&model.session.pinned, pane.figures.as_ref().map(Result::as_deref)) {
        (None, _) => html! {
            <p>{"Pin this version and edit the source, or pin this pipeline and change it, to see what that does to the cost, the behaviour and the code. Or compare with any other shader: its ids need not match."}</p>
        },
        (Some(pinned), Some(Ok(Some(figures)))) => html! {
            <>
                {figures_view(model, send, pinned, figures)}
                {pane.pictures.as_ref().map(|drawn| pictures_view(drawn, model))}
            </>
        },
        (_, Some(Err(error))) => obstacle(&format!("Could not compare: {}.", error.cause)),
        _ => Html::default(),
    };
    html! {
        <div class="comparison">
            {body}
            <div class="actions">
                if model.log().is_none() {
                    {button("", "Pin this version", on(send, || Action::PinVersion))}
                }
                {button("", pin, on(send, || Action::Pin))}
                if model.log().is_some() {
                    {button("", "Run spvlab on its input", on(send, || download::Action::AdoptInput(Engine::Spvlab)))}
                }
                {file_button("pin-file", "Compare with a file…".into())}
                if model.session.pinned.is_some() {
                    {button("", "Unpin", on(send, || Action::Unpin))}
                }
            </div>
        </div>
    }
}

fn figures_view(model: &Model, send: &Sender, pinned: &Pinned, figures: &Comparison) -> Html {
    let flags = |flags: &str| if flags.is_empty() { "no passes" } else { flags }.to_owned();
    let theirs = if pinned.source.is_some() { pinned.name.clone() } else { flags(&figures.flags) };
    let ours = match model.session.view.step {
        Step::Input => "the input".to_owned(),
        Step::Pass(index) => format!("after {}", model.pass_name(index)),
        Step::Output if let Some(toggles) = toggles(model, pinned) => {
            format!("the same, {toggles}")
        }
        Step::Output => flags(model.run().map_or("", |run| &run.summary.flags)),
    };
    // Whose flags they are goes without saying only where spirv-opt has no part.
    let engines = [&pinned.plan.passes, &model.session.passes].map(|passes| Engine::of(passes));
    let by = |engine: Engine, what: String| match engines.contains(&Engine::SpirvOpt) {
        true => format!("{} {what}", engine.name()),
        false => what,
    };
    let theirs = if pinned.source.is_some() { theirs } else { by(engines[0], theirs) };
    let ours = if model.session.view.step == Step::Output && toggles(model, pinned).is_none() {
        by(engines[1], ours)
    } else {
        ours
    };
    let has_times = pinned.source.is_none() && model.log().is_none();
    let row = |side: &str, what: String, size: ModuleSize, milliseconds: f64| {
        html! {
            <tr>
                <th scope="row">{side}</th>
                <td><code title={what.clone()}>{what}</code></td>
                {for [size.instructions, size.bytes].map(|it| html! { <td>{grouped(it)}</td> })}
                if has_times { <td>{duration(milliseconds)}</td> }
            </tr>
        }
    };
    let check = behaviour(model);
    let words = match &check {
        CheckState::Found(finding) => finding_words(finding),
        _ => "Checking behaviour…".into(),
    };
    html! {
        <>
            <table>
                <tr>{for ["Side", "Made by", "Instructions", "Bytes"].map(|it| html! { <th scope="col">{it}</th> })}if has_times { <th scope="col" title="Of the passes alone, as wasm, in one run">{"Time"}</th> }</tr>
                {row("− Pinned", theirs, figures.pinned, figures.milliseconds[0])}
                {row("+ Yours", ours, figures.current, figures.milliseconds[1])}
            </table>
            <p data-testid="parting">
                {figures.parting.as_ref().map(|parting| parting_words(model, send, parting))}
                if figures.is_same { <b>{" The two modules are the same."}</b> }
                if let Some(versions) = &figures.versions { <b>{" "}{versions}</b> }
            </p>
            if let Some([theirs, ours]) = figures.costs {
                <details data-testid="cost-change">
                    <summary>{format!("Estimated cost: {} pinned, {} yours. Change: ", grouped(theirs.work.score()), grouped(ours.work.score()))}{change(theirs.work.score(), ours.work.score())}</summary>
                    {cost_table(&[("Pinned", theirs), ("Yours", ours)])}
                </details>
            }
            <div class="verdicts">
                {verdict_line(Aspect::Behaviour, check, words, None)}
            </div>
        </>
    }
}

fn pictures_view(drawn: &Answer<Pictures>, model: &Model) -> Html {
    match drawn {
        Ok(drawn) => pictures(drawn, ["Pinned", "Yours"], true, behaviour(model).is_different()),
        Err(error) => obstacle(&format!("There are no pictures: {}.", error.cause)),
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
fn toggles(model: &Model, pinned: &Pinned) -> Option<String> {
    let (theirs, ours) = (&pinned.plan.passes, model.passes());
    let is_alike = pinned.source.is_none()
        && pinned.plan.options == model.session.options
        && theirs.iter().map(|pass| &pass.name).eq(ours.iter().map(|pass| &pass.name));
    let toggled = ours.iter().zip(theirs).filter(|(our, their)| our.enabled != their.enabled);
    let words = toggled.map(|(our, _)| {
        format!("{} {}", if our.enabled { "with" } else { "without" }, our.label())
    });
    Some(Vec::from_iter(words).join(", ")).filter(|words| is_alike && !words.is_empty())
}

fn parting_words(model: &Model, send: &Sender, parting: &Parting) -> Html {
    let start = match parting.agreed {
        Step::Pass(index) => format!("after `{}`,", model.pass_name(index)),
        _ => "at the start,".to_owned(),
    };
    let pass_link = |index| {
        let show = send.clone();
        let onclick = Callback::from(move |_| {
            show.emit(Command::ShowTab(Tab::DIFF).into());
            show.emit(Command::SelectStep(Step::Pass(index)).into());
        });
        link(model.pass_name(index), onclick)
    };
    let theirs =
        parting.pinned.as_ref().map_or("changes nothing more".into(), |it| format!("runs `{it}`"));
    let (lead, end) = match parting.current {
        Some(index) if parting.pinned.as_deref() == Some(model.pass_name(index)) => {
            ("both run ".to_owned(), ", with different results.")
        }
        Some(_) => (format!("the pinned pipeline {theirs}, and yours runs "), "."),
        None => (format!("the pinned pipeline {theirs}, and yours changes nothing more"), "."),
    };
    html! { <>{prose(&format!("First difference: {start} {lead}"))}{parting.current.map(pass_link)}{end}</> }
}
