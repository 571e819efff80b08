//! The words above the listing: what the selected step is, and what the checks say of it.

use spvlab_protocol::{Engine, PassChoice, Step, Tab};
use yew::prelude::*;

use crate::model::{Command, Model, Run};
use crate::panes::{cost, download, player, reference};
use crate::widgets::pictures::thumbnail;
use crate::widgets::verdicts::findings;
use crate::widgets::{Sender, counted, grouped, licence, link, obstacle, on, prose};

pub fn about(model: &Model, send: &Sender) -> Html {
    let Some(run) = model.run() else {
        return html! { if model.is_stale() { <p>{"A result appears here once the input is a module."}</p> } };
    };
    let view = &model.session.view;
    let (title, text) = words(model, run, send);
    html! {
        <>
            if let Some(preview) = &model.preview {
                <button class="preview" data-testid="preview" title="The input, drawn on sample inputs. Run lets you change them." onclick={on(send, || Command::ShowTab(Tab::RUN))}>
                    {thumbnail(preview, true)}
                </button>
            }
            <h2>{title}</h2>
            <div class="words">{text}</div>
            if let Some(log) = model.log().filter(|_| !matches!(view.step, Step::Pass(_))) {
                <p>
                    {"Imported from a log: these passes are another optimizer's, and the diffs and checks are spvlab's. "}
                    {link("Run spvlab on its input", on(send, || download::Action::AdoptInput(Engine::Spvlab)))}
                    {" or "}
                    {link("run its passes again in spirv-opt", on(send, || download::Action::AdoptInput(Engine::SpirvOpt)))}
                </p>
                {log.warning.as_deref().map(obstacle)}
            }
            {cost::summary(model, send).filter(|_| view.tab != Tab::COST).unwrap_or_default()}
            if let Step::Pass(index) = view.step {
                {model.debug_loss(index).map(obstacle)}
            }
            {findings(model, send)}
            {run.summary.obstacle.as_ref().map(|why| obstacle(&format!("The passes cannot run on this module: {why}.")))}
        </>
    }
}

fn words<'a>(model: &'a Model, run: &Run, send: &Sender) -> (&'a str, Html) {
    let view = &model.session.view;
    let (input, output) = (run.summary.input, run.summary.output);
    let (count, bytes) = (counted(input.instructions, "instruction"), counted(input.bytes, "byte"));
    match view.step {
        Step::Input => ("Input", format!("The module before any pass: {count} in {bytes}.").into()),
        Step::Pass(index) if let Some(pass) = model.passes().get(index) => {
            let info = model.catalog.as_ref().and_then(|catalog| catalog.pass(&pass.name));
            let text = match (run.summary.why_skipped(index), info) {
                _ if model.log().is_some() => "An imported pass. Its log gives no reasons.".into(),
                (Some(why), _) => prose(&format!("This pass is skipped: {why}")),
                _ if pass.engine() == Engine::SpirvOpt => their_pass(pass, model),
                (None, Some(info)) => {
                    let name = info.names[0].clone();
                    let show = on(send, move || reference::Action::Open(format!("--{name}")));
                    let watch = (info.is_recorded && pass.enabled)
                        .then(|| link("Watch it work", on(send, || player::Action::WatchPass)));
                    html! { <details><summary><b>{prose(&info.summary)}</b></summary>{prose(&info.explanation)}{" "}{link("See an example", show)}{" "}{watch}</details> }
                }
                (None, None) => Html::default(),
            };
            (pass.label(), text)
        }
        _ => {
            let (new_count, new_bytes) = (grouped(output.instructions), grouped(output.bytes));
            let text = format!(
                "All passes together turn {count} into {new_count}, and {bytes} into {new_bytes}."
            );
            let is_diff = [Tab::DIFF, Tab::RUN].contains(&view.tab);
            (if is_diff { "Input against output" } else { "Output" }, text.into())
        }
    }
}

fn their_pass(pass: &PassChoice, model: &Model) -> Html {
    let Some(catalog) = &model.catalog else { return Html::default() };
    let namesake =
        catalog.pass(pass.flag()).map(|it| format!("Ours of that name: {} ", it.summary));
    let words =
        format!("A pass of spirv-opt {}, which gives no reasons. ", catalog.spirv_opt.version);
    html! { <><b>{words}</b>{namesake.as_deref().map(prose)}{licence("spirv-tools")}</> }
}
